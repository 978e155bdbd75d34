"""What this season's reported stages say of a small grain."""

from dataclasses import dataclass
from datetime import date, timedelta

from forecaster.crops import BARLEY, HARVESTED, CropField, StageReport, WheatType
from forecaster.diseases.head_blight.wheat import wheat_field
from forecaster.diseases.reported import as_reported, current_stages, not_used, unused_stage_notes
from forecaster.models.stage_scales import (
    FLAG_LEAF,
    FLOWERING_BEGINS,
    HEADED,
    JOINTING,
    PAST_FLOWERING,
)

# Before the flag leaf, flowering is further off than this even in hot weather.
_YOUNG_FOR = timedelta(10)


@dataclass(frozen=True, slots=True)
class Sightings:
    reports: tuple[StageReport, ...] = ()
    """In order, and never going back in stage."""
    winter: bool = False
    notes: tuple[str, ...] = ()

    @property
    def last(self) -> StageReport | None:
        return self.reports[-1] if self.reports else None

    @property
    def dating(self) -> list[StageReport]:
        """Those that say when it flowers. A winter crop may rest for months before it joints."""
        first = JOINTING if self.winter else 0
        return [report for report in self.reports if first <= report.stage.first < HARVESTED]

    @property
    def date_it_alone(self) -> bool:
        """From jointing, a winter crop's pace depends too much on its climate."""
        return any(r.stage.last >= FLAG_LEAF or not self.winter for r in self.dating)

    @property
    def too_young(self) -> bool:
        return self.last is not None and self.last.stage.last < FLAG_LEAF

    @property
    def past_flowering(self) -> StageReport | None:
        """The first that shows it."""
        return next((r for r in self.reports if r.stage.first >= PAST_FLOWERING), None)

    def contradict(self, day: date) -> bool:
        """It was seen in flower before that day, or not yet in flower after it."""
        for report in self.reports:
            stage = report.stage
            begins = HEADED if stage.crop == BARLEY else FLOWERING_BEGINS
            if stage.last < begins and report.day > day:
                return True
            if stage.first >= begins and report.day < day:
                return True
        return False

    def why_off_season(self, today: date, dated: bool) -> str:
        if (last := self.last) is None:
            return ""
        if last.stage.first == HARVESTED:
            return f"{as_reported(last)}."
        if self.too_young and not dated and today - last.day < _YOUNG_FOR:
            return f"{as_reported(last)}, too young for head blight."
        return ""


NO_SIGHTINGS = Sightings()


def sightings_of(field: CropField, today: date) -> Sightings:
    """Where a crop seems to go back a stage, the later report is taken for a correction."""
    if not field.stages:
        return NO_SIGHTINGS
    wheat = wheat_field(field)
    notes = unused_stage_notes(field, wheat.crop, today)
    kept: list[StageReport] = []
    for report in current_stages(field, wheat.crop, today):
        further = [earlier for earlier in kept if earlier.stage.first > report.stage.last]
        # People go on calling a crop headed long after it has flowered.
        if further and report.stage.name == "headed" and further[-1].day < report.day:
            notes += (not_used(report, f"it was at {further[-1].stage.name} before that"),)
            continue
        notes += tuple(not_used(r, f"a later one says {report.stage.name}") for r in further)
        kept = [*(earlier for earlier in kept if earlier not in further), report]
    return Sightings(tuple(kept), wheat.wheat_type is WheatType.WINTER, notes)
