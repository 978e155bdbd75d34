"""Where a crop stands today: its flowering date, its spray window, and whether it is scored."""

from datetime import date, timedelta
from typing import NamedTuple

from forecaster.crops import CropField, StageReport
from forecaster.diseases.head_blight import words
from forecaster.diseases.head_blight.facts import FloweringBasis, WheatField
from forecaster.diseases.head_blight.flowering import Flowering
from forecaster.diseases.head_blight.parameters import Parameters, Span
from forecaster.diseases.head_blight.spraying import spray_advice
from forecaster.diseases.head_blight.wheat import SCORED_AFTER_FLOWERING, is_near_flowering
from forecaster.diseases.reported import coming_spray_notes
from forecaster.diseases.risk import Settled, SprayWindow
from forecaster.models import month_day

TABLE_STARTS_BEFORE_TODAY = timedelta(7)
# An estimated date's early tail is cut off here.
EARLIEST_SCORED = SCORED_AFTER_FLOWERING + timedelta(14)


class Standing(NamedTuple):
    """What any result says of the crop. It stays the same for days on end."""

    flowering: date | None
    basis: FloweringBasis
    flowering_range: tuple[date, date] | None
    last_report: StageReport | None
    window: SprayWindow | None
    settled: Settled | None
    notes: tuple[str, ...]
    why_off_season: str
    """Empty in season."""


class Timing(NamedTuple):
    standing: Standing
    flowering: Flowering
    today: date
    outlook_season: bool

    @property
    def target(self) -> date:
        return self.flowering.day or self.today

    @property
    def first_date(self) -> date:
        """The earliest flowering date that its result or its table uses."""
        table_starts = self.today - TABLE_STARTS_BEFORE_TODAY
        if self.standing.why_off_season:
            return table_starts
        own = self.flowering.estimate.first_date if self.flowering.estimate else self.target
        return min(max(own, self.today - EARLIEST_SCORED), table_starts)


def timing_of(
    field: CropField,
    wheat: WheatField,
    flowering: Flowering,
    parameters: Parameters,
    season: Span,
    today: date,
) -> Timing:
    day, estimate, seen = flowering.day, flowering.estimate, flowering.seen
    outlook_season = month_day.is_within(today, *season)
    in_season = is_near_flowering(day, today) if day else flowering.awaited or outlook_season
    why = seen.why_off_season(today, dated=day is not None)
    if not (why or in_season):
        why = words.off_season(flowering, wheat, today, season)
    window, settled, notes = spray_advice(field, wheat, flowering, parameters, today)
    spread = (estimate.earliest, estimate.latest) if estimate else None
    notes = flowering.notes + notes
    if field.sprays and not why:
        notes += coming_spray_notes(field, "fhb", today)
    standing = Standing(day, flowering.basis, spread, seen.last, window, settled, notes, why)
    return Timing(standing, flowering, today, outlook_season)
