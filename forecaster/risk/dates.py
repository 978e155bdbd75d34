"""Which of a site's dates belong to this season."""

from datetime import date, datetime, timedelta

from forecaster.crops import WheatType
from forecaster.settings.sites import WHEAT, Site
from forecaster.words import full_date

LAST_SEASON_AFTER = timedelta(200)
# Winter wheat's expected flowering may be entered when it is sown, some nine months ahead.
LATER_SEASON_AFTER = timedelta(300)


def local_today(site: Site, now: datetime) -> date:
    return now.astimezone(site.zone).date()


def this_season(day: date | None, today: date) -> date | None:
    """A date left over from last season, or meant for a later one, counts as empty."""
    return day if day and -LAST_SEASON_AFTER <= day - today <= LATER_SEASON_AFTER else None


def spring_wheat_planting(site: Site) -> date | None:
    """The wheat's planting date, unless it is winter wheat's or falls in autumn."""
    planting = site.planting_of(WHEAT)
    if planting is None or site.wheat_type is WheatType.WINTER:
        return None
    northern_month = planting.month if site.latitude >= 0 else (planting.month + 5) % 12 + 1
    return planting if 2 <= northern_month <= 6 else None


def last_season_note(column: str, day: date | None, today: date) -> tuple[str, ...]:
    """A note if the date was set aside, else none."""
    if day is None or this_season(day, today):
        return ()
    season = "last season's" if day < today else "a later season's"
    return (f"The {column} date, {full_date(day)}, is {season} and was not used.",)


def last_season_notes(site: Site, today: date) -> tuple[str, ...]:
    """Winter wheat is sown some 250 days before it flowers, so its planting date is left alone."""
    planting = spring_wheat_planting(site) if site.crop == WHEAT else site.planting
    return last_season_note("flowering", site.flowering, today) + last_season_note(
        "planting", planting, today
    )
