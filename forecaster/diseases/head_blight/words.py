"""The sentences that go with an FHB result."""

from datetime import date

from forecaster.diseases.head_blight.facts import HEAD_EMERGENCE, WheatField
from forecaster.diseases.head_blight.flowering import Flowering
from forecaster.diseases.head_blight.parameters import Span
from forecaster.diseases.head_blight.wheat import (
    SCORED_AFTER_FLOWERING,
    SCORED_BEFORE_FLOWERING,
)
from forecaster.models import month_day
from forecaster.models.fhb import FhbModel
from forecaster.models.horizon import Horizon
from forecaster.words import day_and_month, full_date

CUT_SHORT = "Too much weather is missing after flowering to use it, so this is less certain."


def scored(flowering: date | None, wheat: WheatField, day: date, horizon: Horizon) -> str:
    through = f"{horizon.days} days after it" if horizon.days else "that day"
    doing = "heading" if wheat.stage == HEAD_EMERGENCE else "flowering"
    basis = f"{wheat.crop} {doing} on {day_and_month(day)}, from weather through {through}."
    if flowering is None:
        return f"Outlook for {basis} This site has no {wheat.stage} date of its own."
    if day != flowering:
        own = day_and_month(flowering)
        return f"Outlook for {basis} The weather does not yet reach this site's date, {own}."
    return f"For {basis}" + (" It is too late to act on." if horizon.retrospective else "")


def off_season(flowering: Flowering, wheat: WheatField, today: date, season: Span) -> str:
    if flowering.day is None:
        span = month_day.span_in_words(*season)
        return f"With no {wheat.stage} date, an outlook is given from {span}."
    when = f"{'about' if flowering.estimate else 'on'} {full_date(flowering.day)}"
    if flowering.day > today:
        start = day_and_month(flowering.day - SCORED_BEFORE_FLOWERING)
        return f"{wheat.stage.capitalize()} is expected {when}; risk is shown from {start}."
    did = "headed" if wheat.stage == HEAD_EMERGENCE else "flowered"
    return f"The {wheat.crop} {did} {when}, more than {SCORED_AFTER_FLOWERING.days} days ago."


def assumption_note(field: WheatField) -> tuple[str, ...]:
    if not field.assumed:
        return ()
    words = {
        "wheat_type": field.name,
        "resistance": f"a {field.resistance.description} cultivar",
        "corn_residue": "no corn residue",
    }
    return (f"Assumed: {', '.join(words[name] for name in field.assumed)}.",)


def beyond_the_trials_note(model: FhbModel, day: date) -> tuple[str, ...]:
    if month_day.is_within(day, *model.season):
        return ()
    season = month_day.span_in_words(*model.season)
    return (f"The model's trials flowered from {season}; this date is outside that.",)
