"""Whether crops are at a disease's stages, by the warmth that they have had since planting."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from forecaster.models.flowering.degree_days import unknown_days_sd
from forecaster.models.flowering.temperatures import DailyTemperatures, project_places
from forecaster.models.horizon import HALF_WIDTH_IN_SDS
from forecaster.models.season import DegreeDays
from forecaster.weather.arrays import Bools, Floats

SINCE_PLANTING = "degree-days (F) since planting"


class Planted(NamedTuple):
    day: date
    row: int
    latitude: int


def outside_stages(
    span: DegreeDays, crops: Sequence[Planted], first: date, days: int, weather: DailyTemperatures
) -> tuple[Floats, Bools]:
    """As (crop, date from `first`): the degree-days before it, and whether they miss the span."""
    places: dict[tuple[int, int], int] = {}
    own = [places.setdefault(crop[1:], len(places)) for crop in crops]
    planted = np.array([crop.day.toordinal() for crop in crops])
    start = min(date.fromordinal(planted.min() + 1), first - timedelta(1))
    length = (first - start).days + days - 1
    rows, latitudes = zip(*places, strict=True)
    past = project_places(weather, rows, latitudes, start, length)
    growing = np.arange(length) + start.toordinal() > planted[:, None]
    totals, unknown = (
        (daily[own] * growing).cumsum(axis=1)[:, -days:]
        for daily in (span.by_day(past.extremes_c), ~past.known)
    )
    # Days with no weather are the usual ones, and must not put a crop out of season.
    margins = HALF_WIDTH_IN_SDS * unknown_days_sd(unknown)
    return totals, (totals < span.first - margins) | (totals > span.last + margins)


def why_outside(
    span: DegreeDays, crops: Sequence[Planted], today: date, weather: DailyTemperatures
) -> list[str]:
    """For each crop, why it is too young or too old; else empty."""
    totals, outside = (array[:, 0] for array in outside_stages(span, crops, today, 1, weather))
    columns = outside, totals < span.first, totals.round(-1)
    found = zip(*(column.tolist() for column in columns), strict=True)
    limits = span.first, span.last
    return [_reason(young, total, *limits) if out else "" for out, young, total in found]


@lru_cache(maxsize=2048)
def _reason(too_young: bool, total: float, first: float, last: float) -> str:
    return (
        f"The crop is {'too young' if too_young else 'past the susceptible stages'}: it has had "
        f"about {total:,.0f} {SINCE_PLANTING}, and is scored from {first:,.0f} to {last:,.0f}."
    )
