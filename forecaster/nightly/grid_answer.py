"""A disease in any of the grid's cells, for any kind of field, from stored data alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np

from forecaster.crops import CropField
from forecaster.diseases.dates import this_season
from forecaster.diseases.protocol import Disease
from forecaster.errors import InputError
from forecaster.nightly.grid_tiles import Scoring, score_tiles
from forecaster.risk.cells import CellGroups, LayerPlan
from forecaster.settings.config import Config
from forecaster.settings.stated import stated_field
from forecaster.store.grid_codes import CellRisks, code_type
from forecaster.store.grid_risk import GridRisk, GridRun, Layers, stored_runs
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.arrays import Ints


@dataclass(frozen=True, eq=False)
class CellAnswer:
    dates: list[date]
    risks: CellRisks
    """As (date, cell)."""
    as_of: datetime
    model_version: str
    field: CropField
    """What every cell was taken to be. It has no place."""
    store: GridWeather


def risk_in_cells(
    config: Config,
    data_dir: Path,
    disease: Disease,
    settings: Mapping[str, object],
    cells: Ints | None = None,
    first: date | None = None,
    last: date | None = None,
) -> CellAnswer:
    """As of the last run or, for dates that it lacks, of the last backfill that has them.

    `settings` are columns of the sites file. Where a stored layer is for such a field it is read.
    Otherwise the cells are scored from the stored weather, with the same result as a layer would
    have. A date of the stage `About.dated_by` is the only date given. No `cells` means all.
    """
    if not config.grid:
        raise InputError("The config has no [grid].")
    store, about = GridWeather.of(data_dir, config.grid), disease.about
    field = _field(disease, settings)
    stage_date = getattr(field, about.dated_by) if about.dated_by else None
    if stage_date and (first or last):
        raise InputError(f"{about.dated_by} is the date to give, so leave out --from and --to")
    stored = _run_with(store, data_dir, first or stage_date, last or stage_date, bool(stage_date))
    run = stored.run
    if stage_date and not (
        this_season(stage_date, run.as_of.date()) or _days_held(run, stage_date, stage_date)
    ):
        raise InputError(f"{about.dated_by}: {stage_date} is not of the season that was scored")
    first = stage_date or max(first or date.min, run.first_date)
    last = stage_date or min(last or date.max, run.last_date)
    dates = [first + timedelta(day) for day in range((last - first).days + 1)]

    layers = stored.layers.get(about.key)
    if layers and (variant := _variant_for(disease, layers, settings)) is not None:
        start = (first - layers.first_date).days
        codes = stored.layers_of(about.key, variant)[start : start + len(dates)]
        risks = CellRisks(codes if cells is None else codes[:, cells])
        return CellAnswer(dates, risks, run.as_of, layers.model_version, field, store)
    # The answer for a few cells must not wait on a cluster.
    numbers, cluster = (np.arange(run.cells), config.cluster) if cells is None else (cells, None)
    risks = _score(store, run, disease, field, numbers, dates, cluster)
    return CellAnswer(dates, risks, run.as_of, about.version, field, store)


def _field(disease: Disease, settings: Mapping[str, object]) -> CropField:
    return stated_field(settings, disease.about.crop, placed=False)


def _variant_for(disease: Disease, layers: Layers, settings: Mapping[str, object]) -> int | None:
    """The stored one that is just such a field, once the usual one has filled what is not said."""
    field = _field(disease, settings)
    usual = _field(disease, layers.variants[layers.usual])
    names = layers.variants[layers.usual].keys()
    for number, variant in enumerate(layers.variants):
        own = _field(disease, variant)
        said = {name: value for name, value in variant.items() if getattr(field, name)}
        assumed = (getattr(own, name) == getattr(usual, name) for name in names - said.keys())
        if _field(disease, said) == field and all(assumed):
            return number
    return None


def _run_with(
    store: GridWeather, data_dir: Path, first: date | None, last: date | None, or_latest: bool
) -> GridRisk:
    """The one with most of these dates; of several, the night's or else the latest."""
    runs = [run for run in stored_runs(data_dir) if store.exists and run.run.cells_key == store.key]
    if not runs:
        raise InputError(f"{data_dir}: this grid has no results here; has `forecaster run` run?")
    if not (first or last):
        return runs[0]

    best = max(runs, key=lambda stored: _days_held(stored.run, first, last))
    if not (_days_held(best.run, first, last) or or_latest):
        held = ", and ".join(f"{each.run.first_date} to {each.run.last_date}" for each in runs)
        raise InputError(f"The grid has none of those days, but {held}. `backfill` adds others.")
    return best


def _days_held(run: GridRun, first: date | None, last: date | None) -> int:
    start, end = max(first or date.min, run.first_date), min(last or date.max, run.last_date)
    return max((end - start).days + 1, 0)


def _score(
    store: GridWeather,
    run: GridRun,
    disease: Disease,
    field: CropField,
    cells: Ints,
    dates: list[date],
    cluster: str | None,
) -> CellRisks:
    codes = np.zeros((len(dates), len(cells)), code_type(disease.about.measure))
    if len(cells):
        groups = CellGroups.of(store.cells, cells, [disease])
        plan = LayerPlan.of(disease, groups, dates[0], dates[-1], field)
        scoring = Scoring(store, [plan], run.as_of, run.forecast_days)
        for tile, scored in score_tiles(scoring, cells, groups.group, cluster):
            codes[:, tile.start : tile.start + len(tile.cells)] = scored.risks[0].codes[0]
    return CellRisks(codes)
