"""What the sections of a bulletin say alike."""

from collections.abc import Sequence
from datetime import date

from forecaster.publish.alerts.wording import level_word
from forecaster.publish.bulletin.published import Entry
from forecaster.publish.mail.text import one_line
from forecaster.words import day_and_month

DONE = "sprayed or too late"
STATES = "high", "moderate", "low", "no data", DONE
"""What a site is counted as, in the order in which they are shown."""
NAME_LENGTH = 60


def weekday_and_date(day: date) -> str:
    return f"{day:%A} {day_and_month(day)}"


def place_of(entry: Entry) -> str:
    site = entry.site
    region = f" ({one_line('; '.join(site.regions), NAME_LENGTH)})" if site.region else ""
    return one_line(site.name or site.id, NAME_LENGTH) + region


def risk_of(entry: Entry) -> str:
    """The level, with all that must go beside it."""
    outlook = [f"outlook for {day_and_month(entry.outlook_for)}"] if entry.outlook_for else []
    beside = "; ".join((*outlook, *entry.caveats))
    return level_word(entry.level) + f" ({beside})" * bool(beside)


def and_more(entries: Sequence[Entry], shown: int) -> list[str]:
    return [f"And {len(entries) - shown:,} more."] * (len(entries) > shown)
