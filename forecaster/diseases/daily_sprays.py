"""For how long a spray ends a daily disease's advice."""

from collections.abc import Callable
from datetime import date, timedelta

from forecaster.crops import CropField
from forecaster.diseases.reported import spray_caveat
from forecaster.diseases.risk import Risk, Settled
from forecaster.models.levels import Level
from forecaster.words import day_and_month

# A fungicide lasts about this long. One that goes on early in a disease's season does not see the
# crop through it, and a later one is the season's spray.
PROTECTS_FOR = timedelta(21)
# For a season with no end, as in the tropics.
_SAME_CROP_FOR = timedelta(90)


def after_sprays(
    risk: Risk, field: CropField, today: date, why_off_season: Callable[[date], str]
) -> Risk:
    """For a field that is in season. Its level stays that of a field with no spray."""
    sprays = [s for s in field.sprays if today - _SAME_CROP_FOR <= s.day <= today]
    # Where a site stands for two crops, a spray that names no disease may be the other crop's.
    own = [s.day for s in sprays if risk.disease in s.against or (field.crop and not s.against)]
    if not own:
        unnamed = [s.day for s in sprays if not s.against and today - s.day < PROTECTS_FOR]
        notes = [f"The spray of {day_and_month(day)} names no disease." for day in unnamed[-1:]]
        return risk._replace(notes=(*risk.notes, *notes)) if notes else risk

    day, repeat_days = max(own), risk.about.advice.remind_days
    sprayed, until = f"Sprayed on {day_and_month(day)}", "this season"
    if repeat_days or why_off_season(day - PROTECTS_FOR):
        worn_off = day + (timedelta(repeat_days) if repeat_days else PROTECTS_FOR)
        if today >= worn_off:
            return risk._replace(notes=(*risk.notes, f"{sprayed}, which may have worn off."))
        until = f"until {day_and_month(worn_off)}"
    settled = Settled(day, True, f"{sprayed}, so there are no more alerts {until}. Keep scouting.")
    caveats = risk.caveats + spray_caveat(settled) * (risk.level > Level.NO_DATA)
    return risk._replace(settled=settled, caveats=caveats)
