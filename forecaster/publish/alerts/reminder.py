"""The reminder to book an applicator, a few days before a spray window opens."""

from collections.abc import Sequence

from forecaster.models.levels import Level
from forecaster.publish.alerts.watch import BOOKING_DAYS, EARLY_DAYS, Watch
from forecaster.store.alerts import News, Told


def is_reminder_due(watch: Watch, scored: Sequence[Told]) -> bool:
    """For a field at risk. `scored` is each level that she was told of its window."""
    return (
        0 < watch.days_off <= EARLY_DAYS
        and watch.today - scored[-1].day >= EARLY_DAYS
        and not was_told_to_book(watch, scored)
    )


def was_told_to_book(watch: Watch, said: Sequence[Told]) -> bool:
    """A booking still serves a window that has moved, unless it has moved past its old end."""
    return any(
        told.level > Level.LOW
        and told.news != News.CLOSED
        and told.opens - told.day <= BOOKING_DAYS
        and told.deadline >= watch.opens
        for told in said
    )
