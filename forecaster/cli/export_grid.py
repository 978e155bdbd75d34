"""`export grid`."""

import logging
from datetime import UTC, date, datetime
from pathlib import Path

from forecaster.errors import InputError
from forecaster.models.levels import Level
from forecaster.settings.config import load_config
from forecaster.settings.diseases import chosen_diseases, load_diseases
from forecaster.tables import parse_column_options

log = logging.getLogger(__name__)


def export_grid(
    config_path: Path,
    data_dir: Path | None,
    key: str | None,
    stated: list[str] | None,
    out: Path | None,
    first: date | None,
    last: date | None,
) -> None:
    config, problems = load_config(config_path), list[str]()
    if not config.grid:
        raise InputError(f"{config_path} has no [grid], so there is none to export.")
    known = load_diseases(config_path, config, problems)
    chosen = chosen_diseases(config_path, config, known, problems)
    diseases = {disease.about.key: disease for disease in (*known, *chosen)}
    if key not in diseases:
        problems.append(f"--disease: give one of {', '.join(diseases)}")
    if out is None or out.suffix.lower() != ".nc":
        problems.append("--out: give a file that ends in .nc")
    elif config.grid.pattern and out.resolve().match(
        _whole(config.grid.folder, config.grid.pattern)
    ):
        problems.append(f"--out: {out} would be taken for the grid's own weather")
    if first and last and first > last:
        problems.append(f"--from {first} is after --to {last}")
    if problems or key is None or out is None:
        raise InputError(*problems)

    # These need the grid's libraries, which a config with a grid is known to have.
    from forecaster.export.grid import write_grid
    from forecaster.nightly.grid_answer import risk_in_cells
    from forecaster.store.folder import DataFolder
    from forecaster.store.grid_risk import CURRENT_FOR, stored_runs
    from forecaster.store.runs import RunKind

    settings, disease = parse_column_options(stated, "--set"), diseases[key]
    folder = data_dir or config.data_dir
    if not (data_dir or stored_runs(folder)) and stored_runs(config.replay_dir):
        log.warning(
            "%s has no grid results, so this is the replay in %s.", folder, config.replay_dir
        )
        folder = config.replay_dir
    answer = risk_in_cells(config, folder, disease, settings, None, first, last)
    attributes = {"settings": " ".join(f"{name}={value}" for name, value in settings.items())}
    if config.simulated or config.grid.kind == "simulated":
        attributes["weather"] = "SIMULATED: not for decisions"
    write_grid(out, disease, answer, attributes)
    start, end = answer.dates[0], answer.dates[-1]
    log.info(
        "Wrote %s cells, %s to %s, to %s.", f"{answer.risks.codes.shape[1]:,}", start, end, out
    )
    night = next((stored.run for stored in answer.sources if not stored.is_backfill), None)
    is_live = DataFolder.of(config, folder).kind is RunKind.LIVE
    if night and is_live and (age := datetime.now(UTC) - night.as_of) > CURRENT_FOR:
        log.warning(
            "These results are out of date: the grid was last scored %d hours ago, on %s.",
            age.total_seconds() // 3600,
            night.as_of.date(),
        )
    if (best := answer.risks.codes.max()) == Level.OFF_SEASON:
        log.warning("Every cell is out of season or region for %s.", disease.about.name)
    elif best == Level.NO_DATA:
        log.warning("No cell has a value: the stored weather lacks the days that they need.")


def _whole(folder: Path, pattern: str) -> str:
    return str((folder / pattern).resolve())
