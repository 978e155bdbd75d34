"""How dates are put in sentences."""

from datetime import date


def day_and_month(day: date) -> str:
    """As in "7 June": no reader can take the day for the month."""
    return f"{day.day} {day:%B}"


def full_date(day: date) -> str:
    return f"{day_and_month(day)} {day.year}"
