"""Which of a field's dates belong to this season."""

from collections.abc import Sequence
from datetime import date, timedelta

from forecaster.crops import WHEAT, CropField, WheatType
from forecaster.diseases.protocol import Disease
from forecaster.words import full_date

LAST_SEASON_AFTER = timedelta(200)
# Winter wheat's expected flowering may be entered when it is sown, some nine months ahead.
LATER_SEASON_AFTER = timedelta(300)


def this_season(
    day: date | None, today: date, kept_for: timedelta = LAST_SEASON_AFTER
) -> date | None:
    """A date left over from last season, or meant for a later one, counts as empty."""
    return day if day and -kept_for <= day - today <= LATER_SEASON_AFTER else None


def spring_wheat_planting(field: CropField) -> date | None:
    """A small grain's planting date, unless it is of a winter type or falls in autumn."""
    planting = field.planting_of(field.small_grain or WHEAT)
    if planting is None or field.wheat_type is WheatType.WINTER:
        return None
    northern_month = planting.month if field.latitude >= 0 else (planting.month + 5) % 12 + 1
    return planting if 2 <= northern_month <= 6 else None


def last_season_note(
    column: str, day: date | None, today: date, kept_for: timedelta = LAST_SEASON_AFTER
) -> tuple[str, ...]:
    """A note if the date was set aside, else none."""
    if day is None or this_season(day, today, kept_for):
        return ()
    season = "last season's" if day < today else "a later season's"
    return (f"The {column} date, {full_date(day)}, is {season} and was not used.",)


def last_season_notes(
    field: CropField, today: date, diseases: Sequence[Disease]
) -> tuple[str, ...]:
    """For the dates that are too old for every disease that reads them."""
    notes = last_season_note("flowering", field.flowering, today)
    if field.planting is None or this_season(field.planting, today):
        return notes
    if spans := [span for disease in diseases if (span := disease.planting_kept_for(field))]:
        notes += last_season_note("planting", field.planting, today, max(spans))
    return notes
