"""`export grid`."""

import logging
from datetime import date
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

    settings, disease = parse_column_options(stated, "--set"), diseases[key]
    answer = risk_in_cells(
        config, data_dir or config.data_dir, disease, settings, None, first, last
    )
    attributes = {"settings": " ".join(f"{name}={value}" for name, value in settings.items())}
    if config.simulated or config.grid.kind == "simulated":
        attributes["weather"] = "SIMULATED: not for decisions"
    write_grid(out, disease, answer, attributes)
    start, end = answer.dates[0], answer.dates[-1]
    log.info(
        "Wrote %s cells, %s to %s, to %s.", f"{answer.risks.codes.shape[1]:,}", start, end, out
    )
    if (best := answer.risks.codes.max()) == Level.OFF_SEASON:
        log.warning("Every cell is out of season or region for %s.", disease.about.name)
    elif best == Level.NO_DATA:
        log.warning("No cell has a value: the stored weather lacks the days that they need.")


def _whole(folder: Path, pattern: str) -> str:
    return str((folder / pattern).resolve())
