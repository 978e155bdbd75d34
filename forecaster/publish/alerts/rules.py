"""What a night holds for one person, and what is remembered of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from forecaster.models.levels import Level
from forecaster.publish.alerts.item import Item, gives_window
from forecaster.publish.alerts.news import CLEARLY_BELOW, news_of
from forecaster.publish.alerts.reminder import was_told_to_book
from forecaster.publish.alerts.settled import overtaken_window
from forecaster.publish.alerts.watch import BOOKING_DAYS, Watch
from forecaster.publish.alerts.windows import has_shifted, held_window
from forecaster.store.alerts import History, News, Told

QUIET_DAYS = 10
"""A spell is over once the site has been below its level for this long."""
DAYS_BETWEEN_DIGESTS = 5
"""A distant early warning is worth an email of its own only this long after her last."""
# Long enough that a window which slips later is still known as the same one.
_WINDOW_REMEMBERED_FOR = 40


@dataclass(frozen=True, slots=True)
class Review:
    items: list[Item]
    unchanged: list[Watch]
    """Above her threshold, and already told."""
    told: History
    telling: History
    """What `items` add to `told`, once they have reached her."""


def review(follows: Mapping[Watch, Level], told: History, forget_before: int) -> Review:
    """A history may hold later days, since a replay can step backwards."""
    told = {
        key: kept
        for key, history in told.items()
        if (kept := tuple([each for each in history if each.until >= forget_before]))
    }
    items, unchanged, riders = [], [], []
    for watch, threshold in follows.items():
        level, today = watch.risk.level, watch.today
        history = told.get(watch.key, ())
        if not history and level < threshold and level is not Level.NO_DATA:
            continue
        actionable = watch.risk.can_be_acted_on(watch.result.today)
        if not history and not actionable:
            continue
        if actionable and (history or level is Level.NO_DATA):
            history = told[watch.key] = _carry_on(watch, _since_last_spray(watch, history))
            if not history:
                del told[watch.key]
        standing = [each for each in history if each.stands_on(today)]
        if watch.risk.settled:
            if overtaken := overtaken_window(watch, standing):
                items.append(Item(watch, News.CLOSED, overtaken, overtaken))
        elif item := news_of(watch, threshold, standing, actionable):
            items.append(_timed(item, standing))
        elif actionable and level >= threshold and level > Level.LOW:
            if rider := _rider(watch, standing):
                riders.append(_timed(rider, standing))
            else:
                unchanged.append(watch)
    items = [] if _can_wait(items, told) else items + riders
    telling = {item.watch.key: _remember(item, follows[item.watch]) for item in items}
    return Review(items, unchanged, told, telling)


def _can_wait(items: Sequence[Item], told: History) -> bool:
    """Whether there is no news, or only early warnings that may go with her next digest."""
    if not items:
        return True
    if not all(
        item.news is News.REACHED and not item.replaces and item.watch.days_off > BOOKING_DAYS
        for item in items
    ):
        return False
    today = items[0].watch.today
    days = (each.day for history in told.values() for each in history if each.news != News.GAP)
    return any(0 <= today - day < DAYS_BETWEEN_DIGESTS for day in days)


def _rider(watch: Watch, standing: Sequence[Told]) -> Item | None:
    """What is not worth an email of its own, but is told in one that goes anyway."""
    if not watch.deadline or not (held := held_window(standing)):
        return None
    shifted = held if has_shifted(watch, held) else None
    if 0 < watch.days_off <= BOOKING_DAYS and not was_told_to_book(watch, standing):
        return Item(watch, News.REMINDER, held, shifted)
    return shifted and Item(watch, News.MOVED, held, held)


def _timed(item: Item, standing: Sequence[Told]) -> Item:
    """The item, with what it says because of how far off its window is."""
    watch = item.watch
    if not watch.days_off:
        return item
    held = held_window(standing)
    due = watch.days_off <= BOOKING_DAYS and watch.risk.level > Level.LOW
    return item._replace(
        opening_only=watch.is_loose and (held is None or held.opening_only),
        books=due and not was_told_to_book(watch, standing),
    )


def _since_last_spray(watch: Watch, history: tuple[Told, ...]) -> tuple[Told, ...]:
    """A sum that starts again is a new spell at once, since the next spray may be due in a week."""
    risk = watch.risk
    if not (risk.counted_from and risk.cut_points and risk.value is not None):
        return history
    # A spray that was reported late may be older than an alert which it has since answered.
    answered = risk.value < CLEARLY_BELOW * risk.cut_points.moderate
    first = watch.today + 1 if answered else min(risk.counted_from.toordinal(), watch.today)
    return tuple(told for told in history if told.day >= first or told.level <= Level.LOW)


def _carry_on(watch: Watch, history: tuple[Told, ...]) -> tuple[Told, ...]:
    """The history, with each spell that lasts tonight made longer, and a gap opened or ended."""
    level, today = watch.risk.level, watch.today
    until = today + QUIET_DAYS
    no_data, in_gap, carried = level is Level.NO_DATA, False, []
    for told in history:
        if told.stands_on(today):
            if told.news == News.GAP:
                if not no_data:
                    continue
                in_gap = True
            if told.until < until and (level == told.level or level > told.level > Level.NO_DATA):
                carried.append(Told(told.day, until, *told[2:]))
                continue
        carried.append(told)
    if no_data and not in_gap:
        carried.append(Told(today, until, News.GAP, level))
    return tuple(carried)


def _remember(item: Item, threshold: Level) -> tuple[Told, ...]:
    watch, news, level = item.watch, item.news, item.watch.risk.level
    today, until = watch.today, watch.today + _WINDOW_REMEMBERED_FOR
    if watch.opens:
        deadline = watch.deadline if gives_window(item) else 0
        window = watch.opens, watch.horizon, deadline, watch.basis, item.opening_only
        return (Told(today, until, news, level, *window),)
    # A spell of high is also one of moderate, which may outlast it and is then no news.
    spells = tuple(
        Told(today, today + QUIET_DAYS, news, each)
        for each in range(min(threshold, level), level + 1)
    )
    # A withdrawal must be remembered for as long as the window is.
    return (Told(today, until, news, Level.OFF_SEASON), *spells) if item.replaces else spells
