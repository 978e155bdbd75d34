"""The words that every part of an alert uses."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from forecaster.diseases.risk import Risk
from forecaster.models.levels import Level
from forecaster.publish.alerts.watch import Watch
from forecaster.words import day_and_month


def level_word(level: int) -> str:
    return Level(level).label.replace("_", " ")


def caveats(risks: Iterable[Risk]) -> str:
    """What goes straight after a level, as in " (no forecast)"."""
    words = ", ".join(dict.fromkeys(caveat for risk in risks for caveat in risk.caveats))
    return words and f" ({words})"


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def high_from(risk: Risk, today: date) -> date | None:
    """The day on which a lower risk is forecast to be high.

    Where levels are by the date of a crop stage, later ones are not this field's future.
    """
    may_rise = Level.LOW <= risk.level < Level.HIGH and not (risk.about.dated_by or risk.settled)
    if not may_rise or Level.HIGH not in risk.ahead:
        return None
    return today + timedelta(1 + risk.ahead.index(Level.HIGH))


def hedge(watch: Watch) -> str:
    """What goes before a date of its spray window."""
    return "about " if watch.risk.window and watch.risk.window.estimated_from else ""


def day_text(ordinal: int) -> str:
    return day_and_month(date.fromordinal(ordinal))


def weekday_text(ordinal: int) -> str:
    return f"{date.fromordinal(ordinal):%A} {day_text(ordinal)}"
