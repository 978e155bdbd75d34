"""Which of a field's reports are of the crop that stands in it today."""

from datetime import date, timedelta

from forecaster.crops import SMALL_GRAINS, CropField, StageReport, crop_named
from forecaster.diseases.risk import Settled
from forecaster.words import day_and_month, full_date

# Longer than any disease's season, and shorter than the time to the next year's.
STAGE_HOLDS_FOR = timedelta(150)
_NOT_YET = "that day has not come"


def current_stages(field: CropField, crop: str, today: date) -> list[StageReport]:
    """In order of date. Of two on one day, the later in the list counts as the later."""
    if not field.stages:
        return []
    planting = field.planting_of(crop) or date.min
    since = max(today - STAGE_HOLDS_FOR, planting if planting <= today else date.min)
    # A report from a phone keeps its crop when the sheet moves on to the next.
    alike = SMALL_GRAINS if field.crop in SMALL_GRAINS else field.crops
    own = (report for report in _of_crop(field, crop) if report.stage.crop in alike)
    current = (report for report in own if since <= report.day <= today)
    return sorted(current, key=lambda report: report.day)


def unused_stage_notes(field: CropField, crop: str, today: date) -> tuple[str, ...]:
    """For the next report that is still to come; else for the last, if none is of this crop."""
    if not field.stages or not (reports := _of_crop(field, crop)):
        return ()
    if ahead := [report for report in reports if report.day > today]:
        return (not_used(min(ahead, key=lambda report: report.day), _NOT_YET),)
    if current_stages(field, crop, today):
        return ()
    return (not_used(max(reports, key=lambda report: report.day), "it is of an earlier crop"),)


def coming_spray_notes(field: CropField, disease: str, today: date) -> tuple[str, ...]:
    """A mistyped date, or a plan, must not pass for a spray that counts."""
    ahead = [day for day in field.sprayed_against(disease) if day > today][:1]
    return tuple(f"The spray of {full_date(day)} is not counted: {_NOT_YET}." for day in ahead)


def not_used(report: StageReport, why: str) -> str:
    return f"The report of {report.stage.name} on {full_date(report.day)} is not used: {why}."


def as_reported(report: StageReport) -> str:
    """The start of a sentence."""
    stage = report.stage
    state = stage.name if stage.name in ("harvested", "planted") else f"at {stage.name}"
    return f"The {stage.crop} was reported {state} on {day_and_month(report.day)}"


def spray_caveat(settled: Settled | None) -> tuple[str, ...]:
    """The level is still that of a field with no spray."""
    return ("sprayed",) if settled and settled.by_spray else ()


def _of_crop(field: CropField, crop: str) -> list[StageReport]:
    return [
        report for report in field.stages if field.crop or report.stage.crop == crop_named(crop)
    ]
