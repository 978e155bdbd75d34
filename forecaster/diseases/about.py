"""What a disease says of itself. The store, the feed, the mail and the map know no more of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from forecaster.crops import CropField
from forecaster.diseases.display import Display
from forecaster.diseases.feed_types import Amount, Share
from forecaster.models.disease_file import AdviceTable, Guide
from forecaster.models.levels import CutPoints, Level, LevelName
from forecaster.models.region import Region
from forecaster.weather.countries import country_at
from forecaster.weather.record import HUMIDITY
from forecaster.words import capitalised, percent


@dataclass(frozen=True)
class Measure:
    """The number that a model gives, and how it is written."""

    key: str
    """Its name in the feed, as in `fhb_probability`."""
    phrase: str
    """With {} where the number goes, as in "{} chance of an epidemic"."""
    top: float
    percent: bool = False
    digits: int = 1
    capped: bool = True
    """False where `top` only scales a chart, and a value may pass it."""
    noun: str = ""
    """Its `name`, where that cannot be taken from the phrase."""

    @property
    def name(self) -> str:
        """The phrase without its number."""
        words = " ".join(self.phrase.format("").split())
        return self.noun or words[:1].lower() + words[1:]

    @property
    def type(self) -> Any:
        return Share if self.percent else Amount

    def text(self, value: float) -> str:
        return percent(value, self.digits) if self.percent else f"{value:.{self.digits}f}"

    def limit(self, cut_point: float) -> str:
        """An office's own may have more decimals than its values show."""
        fits = self.percent or round(cut_point, self.digits) == cut_point
        return self.text(cut_point) if fits else f"{cut_point:g}"

    def shown(self, value: float, cut_points: CutPoints | None) -> str:
        """With one more digit where rounding up would seem to reach a higher level."""
        text = self.text(value)
        cuts = (cut_points.moderate, cut_points.high) if cut_points else ()
        if not any(value < cut and self.text(cut) == text for cut in cuts):
            return text
        finer = replace(self, digits=self.digits + 1)
        return finer.text(int(value * self._finer_steps + 1e-6) / self._finer_steps)

    def finer_ranges(self, cuts: CutPoints, decimals: int) -> list[tuple[float, float, int, str]]:
        """The start, stop, level and text wherever `shown` is not `text`, for rounded values."""
        steps, limits = self._finer_steps, (cuts.moderate, cuts.high)
        # Either text changes only at a step of the extra digit, or just past one that is a tie.
        near = [(int(cut * steps) - back) / steps for cut in limits for back in range(11)]
        edges = {round(at + past, decimals) for at in near for past in (0, 10**-decimals)}
        return [
            (start, stop, cuts.levels(np.array(start)).item(), text)
            for start, stop in pairwise(sorted({*edges, *limits}))
            if (text := self.shown(start, cuts)) != self.text(start)
        ]

    def level_ranges(self, cut_points: CutPoints) -> list[str]:
        """For high, moderate and low."""
        moderate, high = self.limit(cut_points.moderate), self.limit(cut_points.high)
        between = f"{moderate} to {high}" if cut_points.moderate < cut_points.high else "not used"
        return [f"{high} or more", between, f"under {moderate}"]

    @property
    def _finer_steps(self) -> float:
        return 10.0 ** (self.digits + 1 + 2 * self.percent)


@dataclass(frozen=True)
class Scale:
    """The levels of the results that have one `Risk.horizon` and `Risk.case`."""

    cut_points: CutPoints
    horizon: int | None = None
    record: Mapping[LevelName, tuple[str, str]] = field(default_factory=dict)
    """How often a level was right: a figure, and the words after it."""
    case: str = ""
    """The kind of field that it is for, where that differs."""


@dataclass(frozen=True)
class Spray:
    """A treatment that works only from a crop stage until a deadline."""

    stage: str
    """As in "flowering"."""
    days: int
    """How long after the stage begins it still works."""
    against: str
    """As in "too late to spray for head blight"."""
    when: str
    """As in "only if the wheat is starting to flower"."""
    notice_days: int
    """How long before the stage people begin to act on its date."""
    weighed_against: str = "the crop's value and the coming weather"
    """What decides whether to spray at moderate risk."""
    stages: Mapping[str, str] = field(default_factory=dict)
    """How to tell its stage in the field, and that of any crop that is timed otherwise."""

    @property
    def explanation(self) -> str:
        span = f"From the start of {self.stage} until {self.days} days after it."
        return f"{span} Follow the label and local advice."


@dataclass(frozen=True)
class Advice:
    """What to do at each level, where there is no spray window to give."""

    by_level: Mapping[Level, str]
    brief: str
    """For a subject or a list, at moderate and high."""
    mailed: bool = True
    """False for a model whose level calls for no action."""
    remind_days: int | None = None

    @classmethod
    def of(cls, table: AdviceTable) -> "Advice":
        scored = {Level.LOW: table.low, Level.MODERATE: table.moderate, Level.HIGH: table.high}
        by_level = {Level.NO_DATA: "Scout the field.", **scored}
        return cls(by_level, table.brief, table.mail, table.remind_days)


@dataclass(frozen=True, eq=False)
class About:
    key: str
    name: str
    crop: str
    measure: Measure
    version: str
    """A hash of the model."""
    days_read: int
    """How many days of weather before a date its value rests on."""
    course_path: tuple[str, ...]
    """Where its day-by-day values go in a site's file."""
    source: str = ""
    region: Region = field(default_factory=Region)
    record: str = "Not tested against disease in the field."
    season: str = ""
    """When it is scored, in words."""
    caveat: str = ""
    """A few words that go beside every level."""
    advice: Advice = field(default_factory=lambda: Advice.of(AdviceTable()))
    guide: Guide = field(default_factory=Guide)
    variables: frozenset[str] = frozenset({"temp_c", *HUMIDITY, "rain_mm"})
    """The weather that it reads."""
    spray: Spray | None = None
    dated_by: str | None = None
    """The crop stage whose date each value is for, unless it is simply for a day."""
    figures: Mapping[str, Any] = field(default_factory=dict)
    """Its cut-points and record, as the feed's header gives them."""
    properties: type | None = None
    """A `TypedDict` of what its `Facts` add to a site's properties."""
    scales: tuple[Scale, ...] = ()
    display: Display = field(default_factory=Display)
    terms: Mapping[str, str] = field(default_factory=dict)
    """Words in its results that a grower may not know, and what they mean."""
    other_crops: tuple[str, ...] = ()
    """Those that borrow its model."""

    def is_of(self, place: CropField) -> bool:
        return place.grows(self.crop) or place.crop in self.other_crops

    def fits(self, place: CropField) -> bool:
        """Whether a field gets this disease, by its crop and its country."""
        if not self.is_of(place):
            return False
        region = self.region
        return region.is_everywhere or region.takes(country_at(place.latitude, place.longitude))

    @property
    def heading(self) -> str:
        return self.display.heading or self.measure.key.replace("_", " ").capitalize()

    @property
    def title(self) -> str:
        return capitalised(self.name)
