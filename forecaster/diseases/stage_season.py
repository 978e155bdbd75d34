"""What a crop's last reported stage says of a daily disease's season."""

from datetime import date
from typing import NamedTuple

from forecaster.crops import HARVESTED, Stage, StageReport
from forecaster.diseases.reported import as_reported
from forecaster.models.disease_file import Stages
from forecaster.models.stage_scales import CODES, FIRST_LEAF, MOST_LEAVES

# A crop goes on growing unseen, so "too young" holds for less time than it could take to grow up.
_YOUNG_FOR_DAYS, _DAYS_PER_LEAF = 7, 2
_OPEN_FOR_AT_LEAST_DAYS = 14


class StageVerdict(NamedTuple):
    why_not: str = ""
    """Empty if the crop is susceptible."""


def stage_verdict(
    stages: Stages | None, crop: str, report: StageReport, today: date
) -> StageVerdict | None:
    """None where the report says nothing of today, and the usual rule decides."""
    stage, age = report.stage, (today - report.day).days
    if stage.first == HARVESTED:
        return StageVerdict(f"{as_reported(report)}.")
    if stages is None:
        return None
    first, last = stages.of(crop)
    scored = f"it is scored from {first.name} to {last.name}."
    if stage.first > last.last:
        return StageVerdict(f"{as_reported(report)}, past the susceptible stages: {scored}")
    if stage.last < first.first:
        is_young = age < _days_too_young(stage, first)
        return StageVerdict(f"{as_reported(report)}, too young: {scored}") if is_young else None
    share_left = min((last.last + 1 - stage.first) / (last.last + 1 - first.first), 1)
    return StageVerdict() if age <= max(stages.days * share_left, _OPEN_FOR_AT_LEAST_DAYS) else None


def _days_too_young(stage: Stage, first: Stage) -> int:
    counts_leaves = stage.crop in CODES and FIRST_LEAF < first.first <= FIRST_LEAF + MOST_LEAVES
    return _DAYS_PER_LEAF * (first.first - stage.last) if counts_leaves else _YOUNG_FOR_DAYS
