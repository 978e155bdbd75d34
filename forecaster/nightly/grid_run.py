"""Scoring every cell of the grid for some dates, and storing the result."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np

from forecaster.diseases.risk import NOTABLE_SHARE
from forecaster.models.levels import Level
from forecaster.nightly.grid_tiles import Scoring, score_tiles
from forecaster.risk.cells import GridPlan, LayerPlan
from forecaster.store.grid_codes import CellRisks
from forecaster.store.grid_risk import GridRun, Layers, writing_grid_risk
from forecaster.store.grid_weather import GridWeather
from forecaster.store.runs import CellCounts
from forecaster.weather.arrays import Bools, Ints

# Without a forecast, the last stage date that the weather reaches is up to this long ago.
_OUTLOOK_FROM_DAYS = 2


def score_grid(
    store: GridWeather,
    grid: GridPlan,
    folder: Path,
    cluster: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    weather_had_faults: bool = False,
) -> CellCounts:
    """Into a `risk_folder`. The counts are of today's levels, for the usual variant."""
    scoring, group = Scoring(store, grid.layers, grid.now, grid.forecast_days), grid.groups.group
    layers = tuple(map(_layers_of, scoring.plans))
    span = grid.first_date, grid.last_date
    run = GridRun(scoring.now, len(group), scoring.store.key, layers, span, scoring.forecast_days)
    todays = np.array([(p.today(scoring.now) - grid.first_date).days for p in grid.groups.places])
    todays = todays.clip(0, (grid.last_date - grid.first_date).days)

    counts = np.zeros((len(layers), len(Level)), np.int64)
    rainless = np.zeros(len(layers), np.int64)
    silent, last_column = 0, int(todays.max())
    with writing_grid_risk(folder, run) as writer:
        for tile, scored in score_tiles(scoring, np.arange(len(group)), group, cluster):
            for plan, risks, count in zip(scoring.plans, scored.risks, counts, strict=True):
                writer.write(plan.disease.about.key, tile.start, risks)
                usual = risks[plan.variants.usual]
                count += _count_today(plan, usual, todays[tile.group], scored.silent)
                has_value = (usual.codes > Level.NO_DATA).any(axis=1)
                last_column = int(np.flatnonzero(has_value).max(initial=last_column))
            silent += int(scored.silent.sum())
            rainless += scored.rain_unknown.sum(axis=1)
            progress(tile.start + len(tile.cells), len(group))
        due = np.array([np.asarray(plan.due.any(axis=1))[group].sum() for plan in scoring.plans])
        lacking = (rainless > NOTABLE_SHARE * due).tolist()
        # The forecast may end sooner than was allowed for.
        writer.run = replace(
            run,
            layers=tuple(
                replace(kept, days=last_column + 1, rain_unknown=lacks)
                for kept, lacks in zip(layers, lacking, strict=True)
            ),
            dates=(grid.first_date, grid.first_date + timedelta(last_column)),
            weather_had_faults=weather_had_faults,
        )

    levels: dict[str, Counter[str]] = defaultdict(Counter)
    for kept, count in zip(layers, counts, strict=True):
        count[Level.OFF_SEASON] += len(group) - count.sum()
        levels[kept.key] += {level.label: count.item(level) for level in reversed(Level)}
    return CellCounts(len(group), silent, levels)


def _layers_of(plan: LayerPlan) -> Layers:
    about, variants = plan.disease.about, plan.variants
    return Layers(
        about.key, about.version, plan.first_date, plan.days, variants.settings, variants.usual
    )


def _count_today(plan: LayerPlan, risks: CellRisks, today: Ints, silent: Bools) -> Ints:
    """As at a site, the latest date of a stage that the weather reaches stands in for today."""
    cells = np.arange(len(today))
    level = risks[today, cells].level
    for back in range(1, 1 + _OUTLOOK_FROM_DAYS * bool(plan.disease.about.dated_by)):
        earlier = risks[np.maximum(today - back, 0), cells].level
        stands_in = (level == Level.NO_DATA) & (earlier >= Level.LOW) & ~silent
        level = np.where(stands_in, earlier, level)
    return np.bincount(level, minlength=len(Level))
