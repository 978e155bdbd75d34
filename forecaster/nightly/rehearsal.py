"""A night on a scratch copy of the store, to see what it would mail."""

import logging
import shutil
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from forecaster.faults import Fault
from forecaster.nightly.pipeline import run_night
from forecaster.settings.grid import GridSettings
from forecaster.settings.setup import Setup
from forecaster.store.alerts import forget_unmailed
from forecaster.store.backup import back_up
from forecaster.store.folder import DataFolder
from forecaster.store.grid_weather import GridWeather
from forecaster.store.runs import RunKind

log = logging.getLogger(__name__)

# A few states' season. The temporary folder may be small, or held in memory.
MOST_GRID_BYTES = 10**9


def rehearse(
    setup: Setup, folder: DataFolder, kind: RunKind, now: datetime
) -> tuple[dict[str, bytes], list[Fault]]:
    """The real run's .eml files by name, and its faults."""
    config = setup.config.model_copy(update=dict.fromkeys(("mail", "database_url", "cluster")))
    with TemporaryDirectory(prefix="forecaster-preview-") as scratch:
        copy = DataFolder.of(config, Path(scratch))
        if folder.has_database:
            with folder.reading(migrate=False) as engine:
                back_up(engine, Path(copy.database_url.database or ""))
            if setup.config.mail and kind is RunKind.LIVE:
                with copy.writing() as engine, engine.begin() as connection:
                    forget_unmailed(connection)
        with_grid = config.grid is not None and _copy_grid(config.grid, folder.path, copy.path)
        outcome = run_night(replace(setup, config=config), copy, kind, now, with_grid=with_grid)
        files = {path.name: path.read_bytes() for path in sorted(copy.mail.glob("*.eml"))}
    return files, list(outcome.faults)


def _copy_grid(settings: GridSettings, data_dir: Path, scratch: Path) -> bool:
    """Whether its weather was copied. Fetching it anew could take hours."""
    store = GridWeather.of(data_dir, settings)
    if not store.exists:
        cause = "no run has stored its weather yet"
    elif sum(file.stat().st_size for file in store.path.rglob("*")) > MOST_GRID_BYTES:
        cause = "its weather is too large to copy"
    else:
        shutil.copytree(store.path, GridWeather.of(scratch, settings).path)
        return True
    log.warning(
        "The grid is left out, as %s. So the real mail will differ for sites that take weather "
        "from the grid, and in the bulletin.",
        cause,
    )
    return False
