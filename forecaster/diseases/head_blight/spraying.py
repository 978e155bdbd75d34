"""A field's spray window, and the reports that end its advice."""

from datetime import date, timedelta
from typing import NamedTuple

from forecaster.crops import CropField
from forecaster.diseases.head_blight.facts import HEAD_EMERGENCE, FloweringBasis, WheatField
from forecaster.diseases.head_blight.flowering import Flowering
from forecaster.diseases.head_blight.parameters import Parameters
from forecaster.diseases.head_blight.wheat import SCORED_AFTER_FLOWERING
from forecaster.diseases.reported import STAGE_HOLDS_FOR, as_reported
from forecaster.diseases.risk import Settled, SprayWindow
from forecaster.models.stage_scales import HEADING
from forecaster.words import day_and_month

# A spray protects only the heads that are out, and they begin to show about this long before.
_HEADS_OUT_BEFORE = timedelta(5)


class SprayAdvice(NamedTuple):
    window: SprayWindow | None
    settled: Settled | None
    notes: tuple[str, ...]


def spray_advice(
    field: CropField, wheat: WheatField, flowering: Flowering, parameters: Parameters, today: date
) -> SprayAdvice:
    window, past = None, flowering.seen.past_flowering if field.stages else None
    if opens := flowering.day:
        deadline = opens + timedelta(parameters.spray_days)
        if past:
            deadline = min(deadline, past.day - timedelta(1))
        basis = "" if flowering.basis is FloweringBasis.GIVEN else flowering.basis.value
        stage = wheat.stage if wheat.stage == HEAD_EMERGENCE else ""
        window = SprayWindow(min(opens, deadline), deadline, basis, stage)

    if not (field.sprays or past):
        return SprayAdvice(window, None, ())
    # With no date, there is no telling a spray at flowering from one at the flag leaf.
    since = today - (STAGE_HOLDS_FOR if opens or past else SCORED_AFTER_FLOWERING)
    sprays = [day for day in field.sprayed_against("fhb") if since <= day <= today]
    if timely := [day for day in sprays if not _before_heading(day, flowering)]:
        text = f"Sprayed on {day_and_month(timely[0])}, so there is no more spray advice."
        return SprayAdvice(window, Settled(timely[0], True, text), ())
    notes = tuple(
        f"The spray of {day_and_month(day)} came before the heads were out, so it does not count."
        for day in sprays[-1:]
    )
    if past:
        text = f"{as_reported(past)}, so it is too late to spray."
        return SprayAdvice(window, Settled(past.day, False, text), notes)
    return SprayAdvice(window, None, notes)


def _before_heading(day: date, flowering: Flowering) -> bool:
    reports = flowering.seen.reports
    if any(report.day <= day and report.stage.first >= HEADING for report in reports):
        return False
    if any(report.day >= day and report.stage.last < HEADING for report in reports):
        return True
    earliest = flowering.estimate.earliest if flowering.estimate else flowering.day
    return earliest is not None and day < earliest - _HEADS_OUT_BEFORE
