"""A disease in any of the grid's cells, for any kind of field, from stored data alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import groupby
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
from forecaster.store.grid_codes import CODE_TYPE, CellRisks
from forecaster.store.grid_risk import GridRisk, GridRun, Layers, stored_runs
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.arrays import Ints
from forecaster.weather.local_time import each_day

_DAY = timedelta(1)


@dataclass(frozen=True, eq=False)
class CellAnswer:
    dates: list[date]
    risks: CellRisks
    """As (date, cell)."""
    sources: list[GridRisk]
    """The runs that the dates are from."""
    model_version: str
    field: CropField
    """What every cell was taken to be. It has no place."""
    store: GridWeather

    @property
    def as_of(self) -> datetime:
        return max(stored.run.as_of for stored in self.sources)


def risk_in_cells(
    config: Config,
    data_dir: Path,
    disease: Disease,
    settings: Mapping[str, object],
    cells: Ints | None = None,
    first: date | None = None,
    last: date | None = None,
) -> CellAnswer:
    """As of the last run or, given dates, of the runs and backfills that have them.

    `settings` are columns of the sites file. Where a stored layer is for such a field it is read.
    Otherwise the cells are scored from the stored weather, with the same result as a layer would
    have. A date of the stage `About.dated_by` is the only date given. No `cells` means all.
    """
    if not config.grid:
        raise InputError("The config has no [grid].")
    store, about = GridWeather.of(data_dir, config.grid), disease.about
    field = stated_field(settings, about.crop, placed=False, varieties=config.varieties)
    stage_date = getattr(field, about.dated_by) if about.dated_by else None
    if stage_date and (first or last):
        raise InputError(f"{about.dated_by} is the date to give, so leave out --from and --to")
    runs = _runs_by_days_held(store, data_dir, first or stage_date, last or stage_date)
    if stage_date:
        run = runs[0].run
        if not (
            this_season(stage_date, run.as_of.date()) or _days_held(run, stage_date, stage_date)
        ):
            raise InputError(f"{about.dated_by}: {stage_date} is not of the season that was scored")
        source_of = {stage_date: runs[0]}
    else:
        source_of = _source_of_each_day(runs if first or last else runs[:1], first, last)

    # The answer for a few cells must not wait on a cluster.
    cluster = config.cluster if cells is None else None
    parts, versions = [], set()
    for stored, days in groupby(source_of, source_of.__getitem__):
        dates, layers = list(days), stored.layers.get(about.key)
        if layers and (variant := _variant_for(disease, layers, field)) is not None:
            start = (dates[0] - layers.first_date).days
            codes = stored.layers_of(about.key, variant)[start : start + len(dates)]
            parts.append(codes if cells is None else codes[:, cells])
            versions.add(layers.model_version)
        else:
            numbers = np.arange(stored.run.cells) if cells is None else cells
            parts.append(_score(store, stored.run, disease, field, numbers, dates, cluster).codes)
            versions.add(about.version)
    risks = CellRisks(np.concatenate(parts) if len(parts) > 1 else parts[0])
    sources = list(dict.fromkeys(source_of.values()))
    return CellAnswer(list(source_of), risks, sources, ", ".join(sorted(versions)), field, store)


def _field(disease: Disease, settings: Mapping[str, object]) -> CropField:
    return stated_field(settings, disease.about.crop, placed=False)


def _variant_for(disease: Disease, layers: Layers, field: CropField) -> int | None:
    """The stored one that is just such a field, once the usual one has filled what is not said."""
    field = replace(field, variety="")
    usual = _field(disease, layers.variants[layers.usual])
    names = layers.variants[layers.usual].keys()
    for number, variant in enumerate(layers.variants):
        own = _field(disease, variant)
        said = {name: value for name, value in variant.items() if getattr(field, name)}
        assumed = (getattr(own, name) == getattr(usual, name) for name in names - said.keys())
        if _field(disease, said) == field and all(assumed):
            return number
    return None


def _runs_by_days_held(
    store: GridWeather, data_dir: Path, first: date | None, last: date | None
) -> list[GridRisk]:
    """First the one with most of these dates; of several, the night's or else the latest.

    A backfill whose weather had faults comes after any other that has some of the dates.
    """
    runs = [run for run in stored_runs(data_dir) if store.exists and run.run.cells_key == store.key]
    if not runs:
        raise InputError(f"{data_dir}: this grid has no results here; has `forecaster run` run?")
    if first or last:
        held = {stored: _days_held(stored.run, first, last) for stored in runs}
        runs.sort(key=lambda s: (not held[s], s.run.weather_had_faults, -held[s]))
    return runs


def _source_of_each_day(
    runs: list[GridRisk], first: date | None, last: date | None
) -> dict[date, GridRisk]:
    """In order. An end that is not given is as far as the runs reach without a gap."""
    held = {day: stored for stored in runs[::-1] for day in each_day(*stored.run.dates)}
    spans = _spans_in_words(sorted(held))
    if not _days_held(runs[0].run, first, last):
        raise InputError(f"The grid has none of those days, but {spans}. `backfill` adds others.")
    start, end = first or runs[0].run.first_date, last or runs[0].run.last_date
    while not first and start - _DAY in held:
        start -= _DAY
    while not last and end + _DAY in held:
        end += _DAY
    wanted = each_day(start, end)
    if lacking := [day for day in wanted if day not in held]:
        raise InputError(
            f"The grid lacks {_spans_in_words(lacking)}. It has {spans}. `backfill` adds past days."
        )
    return {day: held[day] for day in wanted}


def _spans_in_words(days: list[date]) -> str:
    stretches = groupby(enumerate(days), lambda pair: pair[1].toordinal() - pair[0])
    spans = ([day for _, day in pairs] for _, pairs in stretches)
    return ", and ".join(f"{s[0]} to {s[-1]}" if len(s) > 1 else str(s[0]) for s in spans)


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
    codes = np.zeros((len(dates), len(cells)), CODE_TYPE)
    if len(cells):
        groups = CellGroups.of(store.cells, cells, [disease])
        plan = LayerPlan.of(disease, groups, dates[0], dates[-1], field)
        scoring = Scoring(store, [plan], run.as_of, run.forecast_days)
        for tile, scored in score_tiles(scoring, cells, groups.group, cluster):
            codes[:, tile.start : tile.start + len(tile.cells)] = scored.risks[0].codes[0]
    return CellRisks(codes)
