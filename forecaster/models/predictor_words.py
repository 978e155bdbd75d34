"""What a predictor means, in a grower's words and units."""

from enum import StrEnum
from functools import cache

from forecaster.models.measures import Condition, Measure, Predictor, Statistic
from forecaster.weather.variables import (
    DEW_POINT,
    DEW_POINT_DEPRESSION,
    RAIN,
    TEMPERATURE,
    VPD,
    Variable,
)

_SWINGS = (Statistic.DAILY_RANGE, Statistic.DAILY_SD)
_DRYNESS = (DEW_POINT_DEPRESSION, VPD)
_MM_PER_INCH = 25.4


class Theme(StrEnum):
    MOISTURE = "moisture"
    SWING = "swing"
    TEMPERATURE = "temperature"
    DEW_POINT = "dew point"
    RAIN = "rain"


_MORE_AND_LESS = {
    Theme.MOISTURE: ("humid air", "dry air"),
    Theme.SWING: ("little change from day to night", "big changes from day to night"),
    Theme.TEMPERATURE: ("warm weather", "cool weather"),
    Theme.DEW_POINT: ("humid air", "dry air"),
    Theme.RAIN: ("much rain", "little rain"),
}
_COMPARISONS = {"<": "below {}", "<=": "at or below {}", ">": "above {}", ">=": "at or above {}"}


def theme_of(measure: Measure) -> Theme:
    if measure.statistic in _SWINGS:
        return Theme.SWING
    themes = {TEMPERATURE: Theme.TEMPERATURE, DEW_POINT: Theme.DEW_POINT, RAIN: Theme.RAIN}
    return themes.get(measure.variable, Theme.MOISTURE)


def wetness_sign(measure: Measure) -> int:
    """1 if more of the measure means a wetter canopy, -1 if a drier one, and 0 if neither.

    Large daily swings come with clear skies and dry air.
    """
    if measure.variable == DEW_POINT or theme_of(measure) is Theme.TEMPERATURE:
        return 0
    if measure.statistic in _SWINGS or (measure.variable in _DRYNESS and not measure.conditions):
        return -1
    return 1


def is_familiar(measure: Measure) -> bool:
    """Whether a weather report would give it."""
    return (
        measure.variable not in _DRYNESS
        and not measure.hours_ending
        and measure.statistic in (Statistic.MEAN, Statistic.TOTAL, Statistic.DAILY_TOTAL)
    )


def is_quotable(measure: Measure) -> bool:
    """Whether its figure would mean anything to a grower."""
    return measure.statistic not in _SWINGS and not set(measure.variables) & set(_DRYNESS)


def headline(predictor: Predictor, above_typical: bool) -> str:
    """As in "humid air in the week before flowering"."""
    measure = predictor.measure
    more, less = _MORE_AND_LESS[theme_of(measure)]
    comparisons = [condition.comparison[0] for condition in measure.conditions]
    if theme_of(measure) is Theme.TEMPERATURE and len(comparisons) == 2:
        more, less = "mild weather", "little mild weather"
    falls_with_more = wetness_sign(measure) < 0 or (
        theme_of(measure) is Theme.TEMPERATURE and comparisons == ["<"]
    )
    if len(measure.variables) > 1:
        more, less = "mild, humid air", "little mild, humid air"
    when = f"in the {period(predictor)}".removeprefix("in the spell ")
    return f"{more if above_typical != falls_with_more else less} {when}"


def period(predictor: Predictor) -> str:
    """Reads after "the", as in "the week before flowering"."""
    first, last = predictor.first_day, predictor.last_day
    if last == 0:
        return f"{_span(-first)} before flowering"
    if first == 0:
        return f"{_span(last)} after flowering"
    if last < 0:
        return f"spell {-last} to {-first} days before flowering"
    if first > 0:
        return f"spell {first} to {last} days after flowering"
    return f"{_span(last - first)} around flowering"


def amount(measure: Measure, value: float, us_units: bool, days: int = 0) -> str:
    """The value with its unit. With the `days` that they were counted in, hours are per day."""
    if measure.statistic is Statistic.HOURS and days:
        return f"{value / days:.1f} hours a day"
    if measure.conditions:
        unit = "day" if measure.statistic is Statistic.DAYS else "hour"
        return f"{value:.0f} {unit}{'s' * (round(value) != 1)}"
    text = _in_units(measure.variable, value, us_units)
    return text + " a day" * (measure.statistic is Statistic.DAILY_TOTAL)


def reading(measure: Measure, value: float, us_units: bool, days: int = 0) -> str:
    """The `amount` of a count or of a quotable measure, and what it is of."""
    text = amount(measure, value, us_units, days)
    match measure.statistic:
        case Statistic.HOURS | Statistic.DAYS:
            text = f"{text} with {_conditions(measure.conditions, us_units)}"
        case Statistic.LONGEST_RUN:
            text = f"{text} on end with {_conditions(measure.conditions, us_units)}"
        case Statistic.DAILY_MINIMUM:
            text = f"lows of {text}"
        case Statistic.MEAN:
            text = f"{measure.variable.label.removeprefix('relative ')} averaged {text}"
    return text + " (late in the day and at night)" * bool(measure.hours_ending)


def _span(days: int) -> str:
    return {7: "week", 14: "two weeks"}.get(days, f"{days} days")


@cache
def _conditions(conditions: tuple[Condition, ...], us_units: bool) -> str:
    limits: dict[Variable, list[str]] = {}
    for condition in conditions:
        limit = _in_units(condition.variable, condition.limit, us_units)
        limits.setdefault(condition.variable, []).append(limit)
    wording = {condition.variable: _COMPARISONS[condition.comparison] for condition in conditions}
    return " and ".join(
        f"{variable.label} "
        + ("from {} to {}" if len(texts) == 2 else wording[variable]).format(*texts)
        for variable, texts in limits.items()
    )


def _in_units(variable: Variable, value: float, us_units: bool) -> str:
    match variable.unit:
        case "C":
            difference = variable == DEW_POINT_DEPRESSION
            degrees = value * 1.8 + (0 if difference else 32) if us_units else value
            return f"{degrees:z.{1 if difference else 0}f} °{'F' if us_units else 'C'}"
        case "mm":
            return f"{value / _MM_PER_INCH:.2f} in" if us_units else f"{value:.1f} mm"
        case "%":
            return f"{value:.0f}%"
    return f"{value:.2f} {variable.unit}"
