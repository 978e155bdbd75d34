"""How dates and lists are put in sentences."""

from collections.abc import Sequence
from datetime import date


def day_and_month(day: date) -> str:
    """As in "7 June": no reader can take the day for the month."""
    return f"{day.day} {day:%B}"


def full_date(day: date) -> str:
    return f"{day_and_month(day)} {day.year}"


def some_of(names: Sequence[str], most: int = 5) -> str:
    """As in "a, b and 3 more"."""
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")
