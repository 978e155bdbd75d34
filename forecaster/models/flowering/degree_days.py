"""The flowering date from degree-days. They are in F above 32 F, as their sources give them.

Spring wheat and barley follow the North Dakota Agricultural Weather Network (after Bauer et al.
1984 and 1992), and winter wheat the Kansas Mesonet.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from forecaster.crops import BARLEY, WHEAT, WheatType
from forecaster.models.flowering.estimate import FloweringEstimate
from forecaster.models.flowering.temperatures import DailyTemperatures, project_places
from forecaster.weather.arrays import Bools, Floats, Ints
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


class Growth(NamedTuple):
    """A crop whose warmth is added up from `start`, at a row of the temperatures."""

    station: int
    latitude: float
    start: date
    wheat_type: WheatType
    crop: str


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
    if start is None:
        return None
    growth = Growth(station, latitude, start, wheat_type, crop)
    return flowerings_from_degree_days(temperatures, [growth], today)[0]


def flowerings_from_degree_days(
    temperatures: DailyTemperatures, crops: Sequence[Growth], today: date
) -> list[FloweringEstimate | None]:
    """`flowering_from_degree_days` for many at once."""
    by_rule = defaultdict(list)
    for growth in dict.fromkeys(crops):
        if growth.wheat_type is WheatType.SPRING or growth.latitude >= WINTER_WHEAT_FROM_LATITUDE:
            by_rule[growth.wheat_type, growth.crop].append(growth)
    found: dict[Growth, FloweringEstimate] = {}
    for alike in by_rule.values():
        found |= _estimates(temperatures, alike, today)
    return list(map(found.get, crops))


def _estimates(
    temperatures: DailyTemperatures, crops: Sequence[Growth], today: date
) -> dict[Growth, FloweringEstimate]:
    """For those that have one, among crops of one type."""
    wheat_type, rule = crops[0].wheat_type, spring_rule(crops[0].crop)
    starts = np.array([growth.start.toordinal() for growth in crops])
    extremes, known = _seasons(temperatures, crops, starts)
    if wheat_type is WheatType.WINTER:
        total, target = _winter_total(extremes), FLOWERS_AT[wheat_type]
    else:
        total, target = _spring_total(extremes, rule.seedling_until), rule.flowers_at
    reached, day = _days_under(total, target), np.arange(_LONGEST_SEASON_DAYS)

    past = np.minimum(today.toordinal() - starts, reached + 1).clip(min=0)
    known_past = (known & (day < past[:, None])).sum(axis=1)
    usable = (reached < _LONGEST_SEASON_DAYS) & (known_past >= MIN_COVERAGE * past - 1e-9)
    unknown = (unknown_share(known, past[:, None]) * (day <= reached[:, None])).sum(axis=1)
    sd = np.hypot(FIELD_SD[wheat_type], unknown_days_sd(unknown))[usable, None]
    if not len(total := total[usable]):
        return {}

    # The warmth needed is normal, and a day's chance is the part of it that the day passes through.
    first = _days_under(total, target - _WIDTH_SDS * sd).clip(min=1)
    last = _days_under(total, target + _WIDTH_SDS * sd).clip(max=_LONGEST_SEASON_DAYS - 1)
    days = first[:, None] + np.arange(-1, (last - first).max() + 1)
    edges = np.take_along_axis(total, np.minimum(days, last[:, None]), axis=1)
    middle = (edges[:, 1:] + edges[:, :-1]) / 2
    weights = np.diff(edges) * np.exp(-0.5 * ((middle - target) / sd) ** 2)
    # Days before the first known one, or after the last, follow the latest weather.
    starts, known = starts[usable], known[usable]
    known_beyond = (known & (day > last[:, None])).any(axis=1)
    final = known[:, 0] & known_beyond & (starts + last + 1 < today.toordinal())
    estimates = FloweringEstimate.from_rows((starts + first).tolist(), weights, final.tolist())
    return dict(zip(compress(crops, usable.tolist()), estimates, strict=True))


def _seasons(
    temperatures: DailyTemperatures, crops: Sequence[Growth], starts: Ints
) -> tuple[Floats, Bools]:
    """Each crop's extremes from its own start, and which days are known."""
    stations, latitudes = [crop.station for crop in crops], [crop.latitude for crop in crops]
    later = starts - starts.min()
    first, days = date.fromordinal(starts.min()), int(later.max()) + _LONGEST_SEASON_DAYS
    weather = project_places(temperatures, stations, latitudes, first, days)
    own = np.s_[..., np.arange(len(crops)), later, :]
    extremes = sliding_window_view(weather.extremes_c, _LONGEST_SEASON_DAYS, axis=-1)
    return extremes[own], sliding_window_view(weather.known, _LONGEST_SEASON_DAYS, axis=-1)[own]


def _days_under(total: Floats, warmth: Floats | float) -> Ints:
    return np.asarray(np.count_nonzero(total < warmth, axis=-1))


def unknown_days_sd(days: ArrayLike) -> Floats:
    """The error, in degree-days, of a sum over so many days of unknown weather."""
    return np.asarray(_DAY_SD * np.power(days, _ERROR_GROWTH))


def unknown_share(known: Bools, past: Ints | int) -> Floats:
    """How much of each day counts as unknown. Known days after the first `past` are forecast."""
    return np.where(known, _FORECAST_SHARE * (np.arange(known.shape[-1]) >= past), 1.0)


def daily_warmth(extremes_c: Floats, cap_f: float = _LATER_CAP_F) -> Floats:
    """By the spring rule, in which an extreme below freezing counts as freezing."""
    low, high = np.maximum(extremes_c * _F_PER_C, 0)
    return np.asarray((low + np.minimum(high, cap_f - _BASE_F)) / 2)


def _winter_total(extremes_c: Floats) -> Floats:
    low, high = extremes_c * _F_PER_C
    total: Floats = np.maximum((low + high) / 2, 0).cumsum(axis=-1)
    return total


def _spring_total(extremes_c: Floats, seedling_until: float) -> Floats:
    """Counted from the day after planting."""
    daily = daily_warmth(extremes_c, _SEEDLING_CAP_F)
    daily[:, 0] = 0
    last_as_seedling = _days_under(daily.cumsum(axis=1), seedling_until)
    is_later = np.arange(daily.shape[1]) > last_as_seedling[:, None]
    total: Floats = np.where(is_later, daily_warmth(extremes_c), daily).cumsum(axis=1)
    return total
