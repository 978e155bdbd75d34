"""A wheat field today: the flowering dates it is scored for, and what any result says of it."""

from collections.abc import Callable, Hashable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import TypeVar, cast

from forecaster.diseases.about import About
from forecaster.diseases.head_blight import words
from forecaster.diseases.head_blight.facts import WheatFacts
from forecaster.diseases.head_blight.flowering import find_flowering
from forecaster.diseases.head_blight.parameters import Parameters
from forecaster.diseases.head_blight.record import place_warning
from forecaster.diseases.head_blight.scoring import Crop
from forecaster.diseases.head_blight.spraying import spray_advice
from forecaster.diseases.head_blight.wheat import (
    SCORED_AFTER_FLOWERING,
    is_near_flowering,
    wheat_field,
)
from forecaster.diseases.protocol import Located
from forecaster.diseases.risk import Risk
from forecaster.models import month_day
from forecaster.models.flowering import DailyTemperatures
from forecaster.models.levels import Level

TABLE_STARTS_BEFORE_TODAY = timedelta(7)
# An estimated date's early tail is cut off here.
EARLIEST_SCORED = SCORED_AFTER_FLOWERING + timedelta(14)

Value = TypeVar("Value", bound=Hashable)
_first_seen = lru_cache(maxsize=4096)(lambda value: value)


def shared(value: Value) -> Value:
    """An equal object made earlier. A run keeps every field's result, and many parts recur."""
    return cast(Value, _first_seen(value))


class Case:
    """`row` is the field's in the batch's weather."""

    def __init__(
        self,
        about: About,
        parameters: Parameters,
        located: Located,
        now: datetime,
        temperatures: Callable[[], DailyTemperatures],
    ) -> None:
        field, self.row = located
        self.about, self._season = about, parameters.season_at(field.latitude)
        self.today = today = field.today(now)
        self.wheat = shared(wheat_field(field))
        self.crop = Crop.of(self.row, self.wheat)
        self.place = place_warning(parameters.model, field)
        self.flowering = flowering = find_flowering(
            field, parameters, today, temperatures, self.row
        )
        self.target = flowering.day or today

        self.outlook_season = month_day.is_within(today, *self._season)
        self.in_season = flowering.awaited or self.outlook_season
        if flowering.day:
            self.in_season = is_near_flowering(flowering.day, today)
        self._resting = flowering.seen.why_off_season(today, dated=flowering.day is not None)
        self.in_season &= not self._resting
        window, self.settled, notes = spray_advice(field, self.wheat, flowering, parameters, today)
        self.window, self.notes = shared(window), flowering.notes + notes

        estimate = flowering.estimate
        spread = (estimate.earliest, estimate.latest) if estimate else None
        self.facts = WheatFacts(self.wheat, flowering.basis, spread, flowering.seen.last)
        own = estimate.first_date if estimate else self.target
        own = max(own, today - EARLIEST_SCORED) if self.in_season else today
        self.first_date = min(own, today - TABLE_STARTS_BEFORE_TODAY)
        """The earliest flowering date that its result or its table uses."""

    def unscored(self, level: Level, reason: str) -> Risk:
        return Risk(
            self.about,
            level,
            reason,
            place_caveats=self.place.caveats,
            notes=self.notes,
            window=self.window,
            variant=self.wheat.resistance.rank,
            facts=self.facts,
            settled=self.settled,
            stage=self.wheat.stage,
        )

    def off_season(self) -> Risk:
        reason = self._resting or words.off_season(
            self.flowering, self.wheat, self.today, self._season
        )
        return self.unscored(Level.OFF_SEASON, reason)
