"""The flowering date from degree-days. They are in F above 32 F, as their sources give them.

Spring wheat and barley follow the North Dakota Agricultural Weather Network (after Bauer et al.
1984 and 1992), and winter wheat the Kansas Mesonet.
"""

import math
from datetime import date
from typing import NamedTuple

import numpy as np

from forecaster.crops import BARLEY, WHEAT, WheatType
from forecaster.models.flowering.estimate import FloweringEstimate
from forecaster.models.flowering.temperatures import DailyTemperatures, project
from forecaster.weather.arrays import Bools, Floats
from forecaster.weather.coverage import MIN_COVERAGE

# Kansas gives 1,800 to 2,000 for winter wheat. Trials in the Midwest flowered at the low end.
FLOWERS_AT = {WheatType.SPRING: 1739.0, WheatType.WINTER: 1800.0}

# How fields differ in the warmth that they need, as a standard deviation. Winter wheat's is that
# of the trials. Spring wheat's, about three days, is assumed: the trials have no planting dates.
FIELD_SD = {WheatType.SPRING: 110.0, WheatType.WINTER: 190.0}

# The error of a sum over n days of unknown weather is _DAY_SD * n ** _ERROR_GROWTH degree-days.
# It grows faster than the root of n because warm and cold spells last. A forecast day counts half.
_DAY_SD = 7.0
_ERROR_GROWTH = 0.77
_FORECAST_SHARE = 0.5

_SEEDLING_CAP_F, _LATER_CAP_F, _BASE_F = 70.0, 95.0, 32.0
_F_PER_C = 1.8

# Nearer the equator wheat grows through the winter, so 1 January marks nothing in its life.
WINTER_WHEAT_FROM_LATITUDE = 30.0
_LAST_WINTER_WHEAT_MONTH = 8
_LONGEST_SEASON_DAYS = 240
_WIDTH_SDS = 3.5


class SpringRule(NamedTuple):
    seedling_until: float
    flowers_at: float


def spring_rule(crop: str) -> SpringRule:
    """Barley flowers in the boot, so its date is that of a fully emerged head."""
    return (
        SpringRule(384, 1496) if crop == BARLEY else SpringRule(395, FLOWERS_AT[WheatType.SPRING])
    )


def degree_day_start(wheat_type: WheatType, planting: date | None, today: date) -> date | None:
    """The first day whose weather is needed, or None if there is nothing to count from."""
    if wheat_type is WheatType.WINTER:
        return date(today.year, 1, 1) if today.month <= _LAST_WINTER_WHEAT_MONTH else None
    if planting is None or abs((today - planting).days) > _LONGEST_SEASON_DAYS:
        return None
    return planting


def flowering_from_degree_days(
    temperatures: DailyTemperatures,
    station: int,
    wheat_type: WheatType,
    planting: date | None,
    latitude: float,
    today: date,
    crop: str = WHEAT,
) -> FloweringEstimate | None:
    """None if the model does not apply, or over a tenth of the crop's past days lack weather."""
    start = degree_day_start(wheat_type, planting, today)
    winter = wheat_type is WheatType.WINTER
    if start is None or (winter and latitude < WINTER_WHEAT_FROM_LATITUDE):
        return None
    weather = project(temperatures, station, latitude, start, _LONGEST_SEASON_DAYS)
    extremes, rule = weather.extremes_c, spring_rule(crop)
    total = _winter_total(extremes) if winter else _spring_total(extremes, rule.seedling_until)
    target = FLOWERS_AT[wheat_type] if winter else rule.flowers_at
    day = int(total.searchsorted(target))
    if day == len(total):
        return None

    past = max(min((today - start).days, day + 1), 0)
    known_past = np.count_nonzero(weather.known[:past])
    if known_past < MIN_COVERAGE * past - 1e-9:
        return None
    unknown = unknown_share(weather.known[: day + 1], past).sum()
    sd = math.hypot(FIELD_SD[wheat_type], unknown_days_sd(unknown))

    # The warmth needed is normal, and a day's chance is the part of it that the day passes through.
    first, last = total.searchsorted((target - _WIDTH_SDS * sd, target + _WIDTH_SDS * sd)).tolist()
    edges = total[max(first, 1) - 1 : last + 1]
    middle = (edges[1:] + edges[:-1]) / 2
    weights = (edges[1:] - edges[:-1]) * np.exp(-0.5 * ((middle - target) / sd) ** 2)
    first_date = date.fromordinal(start.toordinal() + max(first, 1))
    return FloweringEstimate.from_weights(first_date, weights)


def unknown_days_sd(days: float) -> float:
    """The error, in degree-days, of a sum over so many days of unknown weather."""
    return float(_DAY_SD * days**_ERROR_GROWTH)


def unknown_share(known: Bools, past: int) -> Floats:
    """How much of each day counts as unknown. Known days after the first `past` are forecast."""
    return np.where(known, _FORECAST_SHARE * (np.arange(len(known)) >= past), 1.0)


def daily_warmth(extremes_c: Floats, cap_f: float = _LATER_CAP_F) -> Floats:
    """By the spring rule, in which an extreme below freezing counts as freezing."""
    low, high = np.maximum(extremes_c * _F_PER_C, 0)
    return np.asarray((low + np.minimum(high, cap_f - _BASE_F)) / 2)


def _winter_total(extremes_c: Floats) -> Floats:
    low, high = extremes_c * _F_PER_C
    total: Floats = np.maximum((low + high) / 2, 0).cumsum()
    return total


def _spring_total(extremes_c: Floats, seedling_until: float) -> Floats:
    """Counted from the day after planting."""
    daily = daily_warmth(extremes_c, _SEEDLING_CAP_F)
    daily[0] = 0
    later = int(daily.cumsum().searchsorted(seedling_until)) + 1
    daily[later:] = daily_warmth(extremes_c[:, later:])
    total: Floats = daily.cumsum()
    return total
