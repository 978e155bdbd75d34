"""Whether the spray window that a person was given still holds."""

from collections.abc import Sequence

from forecaster.publish.alerts.watch import EARLY_DAYS, GIVEN, Watch
from forecaster.store.alerts import News, Told

# An estimated date wobbles from night to night. A deadline that is too late wastes a spray, and
# one that is a little early does not, so an estimate has less room to move earlier.
MAY_MOVE_EARLIER = 1
MAY_MOVE_LATER = 2
LOOSE_DATE_MAY_MOVE = 4
"""Either way, while she has no last day to spray and the reminder is yet to give the date."""


def held_window(standing: Sequence[Told]) -> Told | None:
    """The last spray window that she was given, unless it has been withdrawn."""
    for told in reversed(standing):
        if told.deadline:
            return told
        if told.news == News.WITHDRAWN:
            break
    return None


def window_news(watch: Watch, held: Told, actionable: bool) -> News | None:
    """What has become of a window, if she must hear of it tonight."""
    if held.deadline < watch.today or held.news == News.CLOSED:
        # The reader was told that it is over, so only a window that is open after all is news.
        reopened = actionable and watch.deadline
        if reopened and (held.news == News.CLOSED or not _still_holds(watch, held)):
            return News.MOVED
        return None
    if not watch.deadline:
        return News.WITHDRAWN
    if watch.is_closed:
        return News.CLOSED
    return None if _still_holds(watch, held) else News.MOVED


def has_shifted(watch: Watch, held: Told) -> bool:
    return (watch.opens, watch.deadline) != (held.opens, held.deadline)


def _still_holds(watch: Watch, held: Told) -> bool:
    shift = watch.opens - held.opens
    same_length = watch.deadline - held.deadline == shift
    same_estimate = same_length and held.basis in (watch.basis, "")
    if watch.basis == GIVEN or not (same_estimate or held.opening_only):
        return not has_shifted(watch, held)
    days_off, spray = min(watch.opens, held.opens) - watch.today, watch.risk.about.spray
    # So far ahead an estimate is loose, and nobody acts on it yet.
    if spray and days_off > spray.notice_days:
        return True
    if held.opening_only and days_off > EARLY_DAYS:
        return abs(shift) <= LOOSE_DATE_MAY_MOVE
    if held.day < held.opens <= watch.today < watch.opens - 1:
        # Her applicator may be booked for today, and tomorrow would be too soon as well.
        return False
    return -MAY_MOVE_EARLIER <= shift <= MAY_MOVE_LATER
