"""A user's columns of weather, refused wherever the checks would quietly give a wrong answer."""

from collections.abc import Hashable, Iterable
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forecaster.errors import InputError
from forecaster.sources.files.totals import is_running_total
from forecaster.sources.files.vocabulary import VARIABLE_OF, recognise
from forecaster.sources.readings import HOUR_S, as_times, hour_end, span_problem
from forecaster.weather.arrays import Floats, Times
from forecaster.weather.checks import mostly_disagree
from forecaster.weather.record import HUMIDITY
from forecaster.weather.variables import VARIABLES, Variable

# Rounding parts a station's RH from its dew point's by a point or two; a degree, by five.
_MOST_RH_DISAGREEMENT = 3
_PLACES_SAMPLED = 100
_NUMBERS_AT_ONCE = 100_000

Numbers = NDArray[Any]
"""Floats of either width, in any order in memory."""


def weather_names(columns: Iterable[Hashable]) -> list[str]:
    present = [str(column) for column in columns]
    names = [name for name in VARIABLES if name in present]
    if "temp_c" not in names or not {*HUMIDITY, "wet"}.intersection(names):
        raise InputError(
            f"the weather needs temp_c, and rh_pct or dew_point_c; it has {present[:20]}"
        )
    if twice := [name for name in names if present.count(name) > 1]:
        raise InputError(f"the weather has two columns called {twice[0]}")
    for column in present:
        ours = (label := recognise(column)) and VARIABLE_OF.get(label.role)
        if ours in ("rain_mm", "wet") and ours not in names:
            unit = VARIABLES[ours].unit
            raise InputError(f"{column} would not be read: call it {ours} ({unit}), or drop it")
    return names


def checked_times(times: np.ndarray) -> Times:
    seconds: Times = times.astype("datetime64[s]")
    if not len(seconds) or np.isnat(seconds).any():
        raise InputError("the weather has no rows, or a row without a time")
    if problem := span_problem(seconds.astype(np.int64)):
        raise InputError(f"the weather {problem}")
    steps = np.diff(np.unique(seconds).astype(np.int64)) / HOUR_S
    if len(steps) and (usual := np.median(steps)) >= 2:
        raise InputError(f"the rows are {usual:g} hours apart, and the models need every hour")
    return seconds


def hour_ends(times: Times) -> Times:
    return as_times(hour_end(times.astype(np.int64)))


def first_and_last_hour(times: Times) -> tuple[datetime, datetime]:
    """Empty rows count: their hours are lost, and not still to come."""
    hours = hour_ends(times)
    return hours.min().item().replace(tzinfo=UTC), hours.max().item().replace(tzinfo=UTC)


def checked_values(columns: dict[str, Any], times: Times) -> dict[str, Numbers]:
    """Arrays whose last axis is `times`, as numbers of (place, time). Floats are not copied."""
    values = {name: _as_numbers(name, v).reshape(-1, len(times)) for name, v in columns.items()}
    if not (places := len(values["temp_c"])):
        raise InputError("the weather has no places")
    for name, numbers in values.items():
        _refuse_another_unit(VARIABLES[name], numbers)
    some, order = np.s_[:: -(-places // _PLACES_SAMPLED)], np.argsort(times)

    def sample(name: str) -> Floats:
        return values[name][some, order].astype(np.float64)

    if "rain_mm" in values:
        totals = [is_running_total(rain[~np.isnan(rain)]) for rain in sample("rain_mm")]
        if 2 * sum(totals) > len(totals):
            raise InputError(
                "rain_mm looks like a running total; give what fell since the row before"
            )
    if values.keys() >= set(HUMIDITY) and mostly_disagree(
        sample("temp_c"), sample("rh_pct"), sample("dew_point_c"), _MOST_RH_DISAGREEMENT
    ):
        raise InputError(
            "rh_pct and dew_point_c disagree at these temperatures; drop the one that is wrong"
        )
    return values


def _as_numbers(name: str, values: Any) -> Numbers:
    if isinstance(values, np.ndarray) and values.dtype in (np.float32, np.float64):
        return values
    try:
        return np.asarray(values.astype(float), np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}") from None


def _refuse_another_unit(variable: Variable, numbers: Numbers) -> None:
    # Zero is the same in any unit of rain or wetness, and most hours are dry.
    implausible = stated = 0
    flat = numbers.ravel("K")
    for start in range(0, len(flat), _NUMBERS_AT_ONCE):
        part = flat[start : start + _NUMBERS_AT_ONCE]
        wrong = variable.implausible(part)
        implausible += int(np.count_nonzero(wrong))
        stated += int(np.count_nonzero(wrong | (abs(part) > 0)))
        if 2 * (stated - implausible) >= numbers.size:
            return
    if 2 * implausible > stated:
        raise InputError(
            f"most of {variable.name} lies outside {variable.lowest:g} to {variable.highest:g}; "
            f"its unit must be {variable.unit}, and what is missing must be NaN"
        )
