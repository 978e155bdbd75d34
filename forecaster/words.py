"""How dates, percentages and lists are put in sentences."""

from collections.abc import Sequence
from datetime import date

_MONTHS = tuple(f"{date(2000, month, 1):%B}" for month in range(1, 13))


def day_and_month(day: date) -> str:
    """As in "7 June": no reader can take the day for the month."""
    return f"{day.day} {_MONTHS[day.month - 1]}"


def full_date(day: date) -> str:
    return f"{day_and_month(day)} {day.year}"


def percent(share: float, digits: int = 0) -> str:
    """With "<1%" and ">99%" at the ends, since 0% and 100% would claim certainty."""
    text, step = f"{share:.{digits}%}", 10.0 ** -(digits + 2)
    ends = {0.0: f"<{step:.{digits}%}", 100.0: f">{1 - step:.{digits}%}"}
    return ends.get(float(text.removesuffix("%")), text)


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the rest alone, so "RH" and "Fusarium" survive."""
    return text[:1].upper() + text[1:]


def counted(number: int, noun: str, plural: str = "") -> str:
    """As in "1,200 sites". `plural` is for a noun that does not just add an s."""
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def some_of(names: Sequence[str], most: int = 5) -> str:
    """As in "a, b and 3 more"."""
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def size_in_words(size: float) -> str:
    """Of so many bytes, to two figures."""
    rounded = float(f"{size:.2g}")
    return f"{rounded / 1e9:g} GB" if rounded >= 1e9 else f"{max(rounded / 1e6, 0.1):g} MB"
