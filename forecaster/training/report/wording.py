"""Names and figures as the report prints them."""

import json
import math
from pathlib import Path

from forecaster.models import predictor_words
from forecaster.models.measures import Measure, Statistic
from forecaster.models.predictor_table import PREDICTORS
from forecaster.training.comparison import Estimate
from forecaster.words import capitalised

NO_FIGURE = "n/a"
_TRAITS = {
    "resistance": "Cultivar resistance",
    "spring": "Wheat type",
    "corn_residue": "Corn residue",
}


def figure(value: float, style: str = ".3f") -> str:
    return NO_FIGURE if math.isnan(value) else format(value, style)


def with_interval(estimate: Estimate) -> str:
    value, low, high = map(figure, (estimate.value, estimate.low, estimate.high))
    return f"{value} ({low} to {high})"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def config_line(path: Path) -> str:
    """With the whole path, since a config reads a relative one from its own folder."""
    return f"model = {json.dumps(str(path.resolve()), ensure_ascii=False)}"


def describe(name: str) -> str:
    """As in "Mean relative humidity, week before flowering"."""
    if name in _TRAITS:
        return _TRAITS[name]
    return f"{describe_measure(name)}, {predictor_words.period(PREDICTORS[name])}"


def describe_measure(name: str) -> str:
    if name in _TRAITS:
        return _TRAITS[name]
    return capitalised(_measure(PREDICTORS[name].measure))


def unit_of(name: str) -> str:
    measure = PREDICTORS[name].measure
    if measure.conditions:
        return "days" if measure.statistic is Statistic.DAYS else "hours"
    return measure.variable.unit.replace("C", "°C")


def _measure(measure: Measure) -> str:
    if measure.conditions:
        _, _, counted = predictor_words.reading(measure, 0, us_units=False).partition(" ")
        return counted.replace(" (late in the day and at night)", " (12H)")
    of = " of" * (measure.statistic in (Statistic.DAILY_RANGE, Statistic.DAILY_SD))
    hours = " (12H)" if measure.hours_ending else ""
    return f"{measure.statistic}{of} {measure.variable.label}{hours}"
