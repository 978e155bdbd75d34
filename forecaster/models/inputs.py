"""A statistic of the weather over the last days, as a disease's file asks for it."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from forecaster.disk.toml_file import FileTable
from forecaster.models.local_days import CALENDAR, NOON_TO_NOON
from forecaster.models.measures import Condition, Measure, Predictor, Statistic
from forecaster.weather.variables import DEW_POINT_DEPRESSION, VARIABLES, VPD, Variable

MAX_DAYS = 90
_VARIABLES = VARIABLES | {v.name: v for v in (DEW_POINT_DEPRESSION, VPD)}
_STATISTICS = {statistic.name.lower(): statistic for statistic in Statistic}
_COUNTS = {
    Statistic.HOURS: "hours with",
    Statistic.DAILY_HOURS: "mean hours a day with",
    Statistic.DAYS: "days with a mean",
    Statistic.LONGEST_RUN: "longest run of hours with",
}
_NOTHING_TO_TEST = (
    Statistic.DAILY_MINIMUM,
    Statistic.DAILY_MAXIMUM,
    Statistic.DAILY_RANGE,
    Statistic.DAILY_SD,
    # It would have no value wherever no hour passed.
    Statistic.MEAN,
)
_LIMITS: dict[str, tuple[Literal["<", "<=", ">", ">="], str]] = {
    "at_least": (">=", "at least"),
    "above": (">", "above"),
    "at_most": ("<=", "at most"),
    "below": ("<", "below"),
}
Hour = Annotated[int, Field(ge=0, le=23)]


class Input(FileTable):
    """Over the `days` calendar days that end with each date."""

    statistic: str
    of: str
    days: int = Field(ge=1, le=MAX_DAYS)
    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None
    below: float | None = None
    hours: tuple[Hour, Hour] | None = None
    """The first and last reading that count, by the clock. A night bears its morning's date."""

    @field_validator("statistic")
    @classmethod
    def _is_a_statistic(cls, name: str) -> str:
        if name not in _STATISTICS:
            raise ValueError(f"{name!r} is not one of {', '.join(_STATISTICS)}")
        return name

    @field_validator("of")
    @classmethod
    def _is_a_variable(cls, name: str) -> str:
        if name not in _VARIABLES:
            raise ValueError(f"{name!r} is not one of {', '.join(_VARIABLES)}")
        return name

    @model_validator(mode="after")
    def _can_be_worked_out(self) -> Self:
        statistic, variable, limits = _STATISTICS[self.statistic], self.variable, self._limits
        if statistic in _COUNTS and not limits:
            raise ValueError(f"{self.statistic} needs one of {', '.join(_LIMITS)}")
        if statistic in _NOTHING_TO_TEST and limits:
            raise ValueError(f"{self.statistic} takes no limit such as {next(iter(limits))}")
        for key, limit in limits.items():
            is_fraction = variable.unit == "%" and limit <= 1
            if is_fraction or not variable.lowest <= limit <= variable.highest:
                raise ValueError(f"{key}: {limit:g} is no {variable.label} in {variable.unit}")
        lows = [limits[key] for key in ("at_least", "above") if key in limits]
        highs = [limits[key] for key in ("at_most", "below") if key in limits]
        if lows and highs and max(lows) > min(highs):
            raise ValueError("no hour can lie within these limits")
        return self

    @property
    def variable(self) -> Variable:
        return _VARIABLES[self.of]

    @property
    def reads(self) -> set[str]:
        """The names of the stored variables that it is worked out from."""
        derived = {DEW_POINT_DEPRESSION: {"temp_c", "dew_point_c"}, VPD: {"temp_c", "rh_pct"}}
        return derived.get(self.variable, {self.of})

    @property
    def day_ends(self) -> int:
        first, last = self.hours or (0, CALENDAR)
        if first <= last:
            return CALENDAR
        return NOON_TO_NOON if last <= NOON_TO_NOON < first else last

    @cached_property
    def predictor(self) -> Predictor:
        limits = self._limits.items()
        conditions = tuple(Condition(self.variable, _LIMITS[k][0], limit) for k, limit in limits)
        measure = Measure(_STATISTICS[self.statistic], self.variable, conditions, self.hours)
        return measure.over_last(self.days)

    @property
    def unit(self) -> str:
        statistic = _STATISTICS[self.statistic]
        if statistic in _COUNTS:
            return "days" if statistic is Statistic.DAYS else "h"
        return _symbol(self.variable)

    @property
    def is_a_temperature(self) -> bool:
        """And not a difference between two."""
        is_spread = self.statistic in ("daily_range", "daily_sd") or "total" in self.statistic
        return self.unit == "°C" and not is_spread and self.variable != DEW_POINT_DEPRESSION

    @property
    def description(self) -> str:
        """As in "mean daily maximum temperature". It leaves out the days."""
        statistic, label = _STATISTICS[self.statistic], self.variable.label
        tests = " and ".join(
            f"{_LIMITS[key][1]} {amount(limit, _symbol(self.variable))}"
            for key, limit in self._limits.items()
        )
        if statistic in _COUNTS:
            text = f"{_COUNTS[statistic]} {label} {tests}"
        else:
            text = f"{statistic} {label}" + f" in hours {tests}" * bool(tests)
        return text + (" from {:02}:00 to {:02}:00".format(*self.hours) if self.hours else "")

    @property
    def _limits(self) -> dict[str, float]:
        return {key: limit for key in _LIMITS if (limit := getattr(self, key)) is not None}


def amount(number: float, unit: str) -> str:
    return f"{number:g}{' ' * (unit not in ('%', ''))}{unit}"


def _symbol(variable: Variable) -> str:
    return {"C": "°C", "1 or 0": ""}.get(variable.unit, variable.unit)
