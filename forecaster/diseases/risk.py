"""What a disease finds: for one field today, and on arrays for many places and days."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from forecaster.diseases.about import About
from forecaster.models.levels import CutPoints, Level
from forecaster.weather.arrays import Floats, Ints

DECIMALS = 4
NOTABLE_SHARE = 0.1
"""The share of a result's hours from which a weakness in them is worth a note."""


class Shortfall(IntEnum):
    """Why a result rests on less weather than its model would read."""

    NONE = 0
    NO_FORECAST = 1
    WEATHER_MISSING = 2
    """The station is at fault, so the result is never low."""
    BOTH = NO_FORECAST | WEATHER_MISSING

    @property
    def caveats(self) -> tuple[str, ...]:
        first, second = ("no forecast",), ("weather missing",)
        return ((), first, second, first + second)[self]


@dataclass(frozen=True, slots=True)
class SprayWindow:
    opens: date
    deadline: date
    estimated_from: str = ""
    """What its opening was estimated from; empty where the date was given."""
    stage: str = ""
    """The stage that opens it, where this crop's is not that of `About.spray`."""

    def holds(self, day: date) -> bool:
        return self.opens <= day <= self.deadline


@dataclass(frozen=True, slots=True)
class Settled:
    """A report from the field after which nothing is left to decide."""

    day: date
    by_spray: bool
    """Else the crop was seen past the stage for one."""
    text: str
    """A sentence that takes the place of advice."""


class Driver(Protocol):
    """Something that moves a value."""

    @property
    def effect(self) -> float: ...

    def sentence(self, us_units: bool) -> str: ...


class Facts(Protocol):
    """What only one kind of disease knows of a result."""

    def properties(self, risk: "Risk", us_units: bool) -> Mapping[str, Any]:
        """For the feed, with the keys of `About.properties`."""

    def particulars(self, risk: "Risk") -> Mapping[str, str]:
        """The field as it was scored, in words for its page, by heading."""

    def stored(self, risk: "Risk") -> Mapping[str, Any]:
        """For the store. The keys of `Disease.stored_facts` are also exported."""


class Risk(NamedTuple):
    """One disease at one field today. `value` is None unless the level is low or above."""

    about: About
    level: Level
    reason: str
    """A plain sentence: what the level rests on, or why there is none."""
    value: float | None = None
    interval: tuple[float, float] | None = None
    cut_points: CutPoints | None = None
    filled_share: float | None = None
    forecast_share: float | None = None
    caveats: tuple[str, ...] = ()
    """A few words each, such as "no forecast", shown beside the level wherever it appears."""
    place_caveats: tuple[str, ...] = ()
    """Those that hold for any date and variant. With one, the model's record is not quoted."""
    notes: tuple[str, ...] = ()
    """Whatever else a reader should know before trusting it."""
    ahead: tuple[Level, ...] = ()
    """The level for tomorrow, the day after, and so on, as far as the forecast reaches."""
    window: SprayWindow | None = None
    """None without a spray, or where the crop's stage is unknown."""
    scored_for: date | None = None
    outlook: bool = False
    """That is not the field's own date: it has none, or the weather does not reach it."""
    horizon: int | None = None
    """The days of weather after that date which were used."""
    case: str = ""
    """The kind of field that it was scored as, where a model has several."""
    counted_from: date | None = None
    """The first day of a sum that starts again after a spray."""
    remind_days: int | None = None
    """It is news again, if it was last told this long ago."""
    retrospective: bool = False
    """The days of its horizon are too many to act on."""
    variant: int | None = None
    """The field's own, as its position in `WhatIf.variants`."""
    drivers: tuple[Driver, ...] = ()
    facts: Facts | None = None
    settled: Settled | None = None
    stage: str = ""
    """The crop stage that it is timed from, even with no date; if empty, that of `About.spray`."""

    @property
    def disease(self) -> str:
        return self.about.key

    @property
    def shown(self) -> str:
        """The value as people read it."""
        return "" if self.value is None else self.about.measure.shown(self.value, self.cut_points)

    def can_be_acted_on(self, today: date) -> bool:
        if self.settled:
            return False
        too_late = self.retrospective or (self.window is not None and self.window.deadline < today)
        return self.level is not Level.OFF_SEASON and not too_late and self.about.advice.mailed

    def urgency(self, today: date) -> tuple[bool, int, date, float]:
        """The most urgent sorts first: what calls for action, then by `URGENCY`, then the soonest
        spray window, then how far the value is past its cut-point."""
        acted_on = self.can_be_acted_on(today)
        opens = self.window.opens if self.window and acted_on else date.max
        excess = self.value / self.cut_points.high if self.value and self.cut_points else 0
        rank = URGENCY.index(self.level)
        if not self.about.advice.mailed and self.level is not Level.OFF_SEASON:
            # Its level says nothing, so it follows every disease that is in season.
            rank, excess = URGENCY.index(Level.LOW), -1 - rank
        return not (acted_on and self.level > Level.LOW), rank, opens, -excess


# A field that has gone dark matters more than one that is low.
URGENCY = (Level.HIGH, Level.MODERATE, Level.NO_DATA, Level.LOW, Level.OFF_SEASON)


class WhatIfTable(NamedTuple):
    """Kept until the run ends, so its arrays are copies. Two are (variant, date), two by date."""

    first_date: date
    level: NDArray[np.int8]
    value: NDArray[np.float32]
    horizon: NDArray[np.int8]
    shortfall: NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class Course:
    """A field's values on other days. Fields with the same weather and crop share one."""

    published: Mapping[str, Any]
    what_if: WhatIfTable | None = None


class Findings(NamedTuple):
    """One of each for each field."""

    risks: Sequence[Risk]
    courses: Sequence[Course | None]


@dataclass(frozen=True, eq=False)
class DailyRisk:
    """Arrays of (place, day). A value is NaN where there is no data; so is an absent interval."""

    value: Floats
    low: Floats
    high: Floats
    level: Ints
    columns: Mapping[str, Floats] = field(default_factory=dict)
    """Whatever else the model gives for each day."""


class StoredRisk(NamedTuple):
    day: date
    level: Level
    value: float | None
    reason: str
    model_version: str
    facts: Mapping[str, Any]
