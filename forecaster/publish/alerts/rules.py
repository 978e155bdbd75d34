"""When a risk is news to a person.

A field with a spray window has one decision a year, so a level is told once for that window.
Other risks come in spells, and a level is told once for each spell.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from forecaster.models.levels import Level
from forecaster.publish.alerts.reminder import is_reminder_due, was_told_to_book
from forecaster.publish.alerts.settled import overtaken_window
from forecaster.publish.alerts.watch import BOOKING_DAYS, EARLY_DAYS, Watch
from forecaster.publish.alerts.windows import has_shifted, held_window, window_news
from forecaster.store.alerts import History, News, Told

QUIET_DAYS = 10
"""A spell is over once the site has been below its level for this long."""
CLEARLY_BELOW = 0.75
"""Under this share of its level's cut-point, a risk is not merely hovering there."""
GAP_NIGHTS = 3
"""Where nothing is urgent, a gap is told on this night of it. Shorter ones mend themselves."""
FURTHER_GAP_NIGHTS = 7
"""The same for a further gap of one outage, at a site with no spray window."""
DAYS_BETWEEN_DIGESTS = 5
"""A distant early warning is worth an email of its own only this long after her last."""
# Long enough that a window which slips later is still known as the same one.
_WINDOW_REMEMBERED_FOR = 40
# After these she goes by the level that came with them, not by a higher one told before.
_SUPERSEDING = (News.EASED, News.RESUMED, News.MOVED, News.CLOSED, News.WITHDRAWN)


class Item(NamedTuple):
    """One entry of a digest."""

    watch: Watch
    news: News
    before: Told | None
    """What she last heard of it."""
    replaces: Told | None = None
    """The spray window, or the outlook for a crop with no date, that it takes back."""
    opening_only: bool = False
    """It gives the day on which the window is expected to open, and leaves its end for later."""
    books: bool = False
    """It says to book an applicator."""

    @property
    def corrects(self) -> bool:
        """It takes back the dates of a spray window."""
        return bool(self.replaces and self.replaces.deadline)

    @property
    def changes_deadline(self) -> bool:
        """Those dates included a last day to spray."""
        return bool(self.replaces and self.replaces.deadline and not self.replaces.opening_only)


@dataclass(frozen=True, slots=True)
class Review:
    """What a night holds for one person."""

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
        elif item := _decide(watch, threshold, standing, actionable):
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


def _decide(watch: Watch, threshold: Level, standing: list[Told], actionable: bool) -> Item | None:
    if not standing:
        reached = actionable and watch.risk.level >= threshold
        return Item(watch, News.REACHED, None) if reached else None
    said = [told for told in standing if told.news != News.GAP]
    item = None
    if actionable and watch.risk.level is Level.NO_DATA:
        since = next(told.day for told in standing if told.news == News.GAP)
        if _is_gap_news(watch, said, since):
            item = Item(watch, News.NO_DATA, said[-1] if said else None)
    elif actionable:
        item = _decide_level(watch, threshold, said)

    if not watch.risk.about.spray or not said:
        return item
    if replaced := held_window(said):
        news = window_news(watch, replaced, actionable)
        if item and watch.deadline and has_shifted(watch, replaced):
            news = news or News.MOVED
    else:
        replaced = next((told for told in reversed(said) if told.news != News.NO_DATA), said[-1])
        warned = not replaced.opens and replaced.level > Level.LOW
        gains_date = watch.deadline and (warned or replaced.news == News.WITHDRAWN)
        news = (News.CLOSED if watch.is_closed else News.MOVED) if gains_date else None
    if news is None:
        return item
    if item and news is News.MOVED:
        return item._replace(replaces=replaced)
    return Item(watch, news, said[-1], replaced)


def _is_gap_news(watch: Watch, standing: Sequence[Told], since: int) -> bool:
    """`since` is the first day of this unbroken run of nights without a level."""
    decision_from = watch.opens - EARLY_DAYS
    deciding = bool(watch.opens) and watch.today >= decision_from
    last = standing[-1] if standing else None
    if last and last.level == Level.NO_DATA and last.day >= since:
        return watch.has_opened and last.day <= decision_from

    nights = watch.today - since + 1
    gaps = [told.day for told in standing if told.level == Level.NO_DATA]
    if gaps and not (deciding and gaps[-1] < decision_from):
        return nights >= (GAP_NIGHTS if watch.opens else FURTHER_GAP_NIGHTS)
    at_risk = last is not None and last.level > Level.LOW
    return at_risk or deciding or nights >= GAP_NIGHTS


def _decide_level(watch: Watch, threshold: Level, said: list[Told]) -> Item | None:
    levels = [told for told in said if told.news != News.NO_DATA]
    if watch.opens:
        item = _decide_for_window(watch, threshold, [told for told in levels if told.opens])
    else:
        item = _decide_for_spell(watch, threshold, levels)
    # At any level, since she is waiting for one.
    if item is None and said and said[-1].level == Level.NO_DATA:
        return Item(watch, News.RESUMED, said[-1])
    return item


def _decide_for_spell(watch: Watch, threshold: Level, said: list[Told]) -> Item | None:
    level, warning = watch.risk.level, _warning(said)
    if level < threshold:
        return None
    if warning and level <= warning.level:
        is_due = (days := watch.risk.remind_days) and watch.today - said[-1].day >= days
        return Item(watch, News.RENEWED, said[-1]) if is_due else None
    return Item(watch, News.ROSE if warning else News.REACHED, warning)


def _decide_for_window(watch: Watch, threshold: Level, said: list[Told]) -> Item | None:
    level, warning = watch.risk.level, _warning(said)
    scored = [told for told in said if told.level >= Level.LOW]
    if level >= threshold:
        if warning is None:
            return Item(watch, News.REACHED, None)
        if level > warning.level:
            return Item(watch, News.ROSE, scored[-1])
    if not scored:
        return None
    at_risk, last = level >= threshold and level > Level.LOW, scored[-1]
    if not watch.has_opened:
        due = at_risk and is_reminder_due(watch, scored)
        return Item(watch, News.REMINDER, last) if due else None
    if eased := _eased(watch, threshold, scored):
        return Item(watch, News.EASED, eased)
    awaited = any(told.opens - told.day >= EARLY_DAYS for told in _told_early(scored))
    return Item(watch, News.CONFIRMED, last) if at_risk and awaited else None


def _told_early(scored: Sequence[Told]) -> Iterator[Told]:
    """What she heard before the window opened, the latest first; nothing if she has heard since."""
    return takewhile(lambda told: told.day < told.opens, reversed(scored))


def _warning(said: Sequence[Told]) -> Told | None:
    """The highest level that was told and has not been taken back."""
    highest = None
    for told in said:
        if not highest or told.level > highest.level or told.news in _SUPERSEDING:
            highest = told
    return highest if highest and highest.level >= Level.LOW else None


def _eased(watch: Watch, threshold: Level, scored: Sequence[Told]) -> Told | None:
    """The warning that no longer holds, now that the window has opened."""
    risk, last = watch.risk, scored[-1]
    # With no forecast, the first night can score only the day before.
    if not risk.scored_for or watch.opens - risk.scored_for.toordinal() > 1:
        return None
    warned = next((told for told in _told_early(scored) if told.level > risk.level), None)
    if warned and risk.level < max(threshold, Level.MODERATE):
        return warned
    if risk.level >= last.level or risk.value is None or not risk.cut_points:
        return None
    cut_point = risk.cut_points.high if last.level == Level.HIGH else risk.cut_points.moderate
    # A forecast that comes and goes changes the horizon, and with it the value.
    return (
        last if watch.horizon >= last.horizon and risk.value < CLEARLY_BELOW * cut_point else None
    )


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


def gives_window(item: Item) -> bool:
    """A low risk needs no deadline, unless it corrects one."""
    return item.watch.risk.level is not Level.LOW or item.replaces is not None
