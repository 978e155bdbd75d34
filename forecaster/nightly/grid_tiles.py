"""Scoring cells from their stored weather, a tile at a time."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import lru_cache, partial

import numpy as np

from forecaster.errors import ServiceError
from forecaster.gather.grid_load import load_cells_weather
from forecaster.nightly.cores import on_every_core
from forecaster.risk.cells import LayerPlan
from forecaster.store.grid_codes import CellRisks
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.arrays import Ints
from forecaster.weather.cells import TILE_CELLS
from forecaster.weather.station import StationWeather, is_silent

# A tile with a longer record is taken in parts, so that memory does not grow with the season.
_MOST_CELL_DAYS = 160_000
_SHARED_FROM = 0.8


@dataclass(frozen=True)
class Scoring:
    """What is asked of every tile."""

    store: GridWeather
    plans: Sequence[LayerPlan]
    now: datetime
    forecast_days: int

    def weather_from(self, group: Ints | slice = slice(None)) -> date | None:
        return min(filter(None, (plan.weather_from(group) for plan in self.plans)), default=None)


@dataclass(frozen=True, eq=False)
class Tile:
    start: int
    """Its place among the cells that were asked for."""
    cells: Ints
    group: Ints


@dataclass(frozen=True, eq=False)
class ScoredTile:
    risks: Sequence[CellRisks]
    """For each plan, as (variant, date, cell)."""
    silent: np.ndarray
    """By cell: its weather has stopped."""
    rain_unknown: np.ndarray
    """As (plan, cell)."""


def score_tiles(
    scoring: Scoring, cells: Ints, group: Ints, cluster: str | None = None
) -> Iterator[tuple[Tile, ScoredTile]]:
    """In order, and without the tiles that are wholly off season."""
    if not scoring.plans:
        return iter(())
    is_due = np.logical_or.reduce([plan.due.any(axis=1) for plan in scoring.plans])
    spans = (slice(n, n + TILE_CELLS) for n in range(0, len(cells), TILE_CELLS))
    tiles = [Tile(s.start, cells[s], group[s]) for s in spans if is_due[group[s]].any()]
    if len(tiles) < 2 and not cluster:
        return ((tile, _score_tile(scoring, tile)) for tile in tiles)
    sent = replace(scoring, store=GridWeather(scoring.store.path.absolute()))
    work = partial(_score_sent_tile, pickle.dumps(sent))
    if not (cluster and tiles):
        return zip(tiles, on_every_core(work, tiles), strict=True)
    # Each worker imports this module, and has no use for the database that comes with that one.
    from forecaster.nightly.cluster import on_cluster

    return zip(tiles, on_cluster(cluster, work, tiles), strict=True)


# A worker keeps the models from tile to tile, with the tables that they build on first use.
_received = lru_cache(maxsize=1)(pickle.loads)


def _score_sent_tile(scoring: bytes, tile: Tile) -> ScoredTile:
    return _score_tile(_received(scoring), tile)


def _score_tile(scoring: Scoring, tile: Tile) -> ScoredTile:
    if not scoring.store.exists:
        raise ServiceError(
            f"The grid's weather is not at {scoring.store.path}. Each worker of a cluster needs "
            "the data folder, at the same path."
        )
    first_day = scoring.weather_from(tile.group) or scoring.now.date()
    days = max((scoring.now.date() - first_day).days, 0) + 1 + scoring.forecast_days
    count = min(-(-len(tile.cells) * days // _MOST_CELL_DAYS), len(tile.cells))
    parts = [
        _score_part(scoring, tile.cells[part], tile.group[part], first_day)
        for part in np.array_split(np.arange(len(tile.cells)), count)
    ]
    by_plan = zip(*(part.risks for part in parts), strict=True)
    risks = [CellRisks(np.concatenate([r.codes for r in each], axis=-1)) for each in by_plan]
    silent = np.concatenate([part.silent for part in parts])
    return ScoredTile(risks, silent, np.hstack([part.rain_unknown for part in parts]))


def _score_part(scoring: Scoring, cells: Ints, group: Ints, first_day: date) -> ScoredTile:
    store, now = scoring.store, scoring.now
    names = set().union(*(plan.variables for plan in scoring.plans))
    weather = load_cells_weather(store, cells, first_day, now, scoring.forecast_days, names)
    firsts = [plan.weather_from(group) or first_day for plan in scoring.plans]
    spans, risks, rain_unknown = _spans(weather, firsts), [], []
    for plan, first in zip(scoring.plans, firsts, strict=True):
        layers = plan.score(spans[first], group, now)
        measure = plan.disease.about.measure
        codes = CellRisks.of(measure, layers.value, layers.level, layers.shortfall).codes
        rain_unknown.append(layers.rain_unknown[0].any(axis=1))
        risks.append(CellRisks(codes.transpose(0, 2, 1)))
    silent = {hour: is_silent(hour, now) for hour in set(weather.last_known)}
    stopped = np.array([silent[hour] for hour in weather.last_known])
    return ScoredTile(risks, stopped, np.array(rain_unknown))


def _spans(weather: StationWeather, first_days: Sequence[date]) -> dict[date, StationWeather]:
    """The weather from each day on. Nearly equal spans share a record, and so its daily sums."""
    spans = {}
    for day in sorted(first_days):
        shorter = weather.since(day)
        if shorter.record.days < _SHARED_FROM * weather.record.days:
            weather = shorter
        spans[day] = weather
    return spans
