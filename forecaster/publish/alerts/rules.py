"""When a risk is news to a person.

A field with a spray window has one decision a year, so a level is told once for that window.
Other risks come in spells, and a level is told once for each spell.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from forecaster.models.levels import Level
from forecaster.publish.alerts.watch import EARLY_DAYS, Watch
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

    @property
    def corrects(self) -> bool:
        """It takes back a last day to spray."""
        return bool(self.replaces and self.replaces.deadline)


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
    items, unchanged, shifted = [], [], []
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
        standing = [each for each in history if each.day <= today <= each.until]
        if item := _decide(watch, threshold, standing, actionable):
            items.append(item)
        elif actionable and level >= threshold and level > Level.LOW:
            if watch.deadline and (held := held_window(standing)) and has_shifted(watch, held):
                shifted.append(Item(watch, News.MOVED, held, held))
            else:
                unchanged.append(watch)
    # A shift too small for an email of its own is told in one that goes anyway.
    items += shifted if items else []
    telling = {item.watch.key: _remember(item, follows[item.watch]) for item in items}
    return Review(items, unchanged, told, telling)


def _since_last_spray(watch: Watch, history: tuple[Told, ...]) -> tuple[Told, ...]:
    """A sum that starts again is a new spell at once, since the next spray may be due in a week."""
    risk = watch.risk
    if not (risk.counted_from and risk.cut_points and risk.value is not None):
        return history
    # A spray that was reported late may be older than an alert which it has since answered.
    answered = risk.value < CLEARLY_BELOW * risk.cut_points.moderate
    first = watch.today + 1 if answered else risk.counted_from.toordinal()
    return tuple(told for told in history if told.day >= first or told.level <= Level.LOW)


def _carry_on(watch: Watch, history: tuple[Told, ...]) -> tuple[Told, ...]:
    """The history, with each spell that lasts tonight made longer, and a gap opened or ended."""
    level, today = watch.risk.level, watch.today
    until = today + QUIET_DAYS
    no_data, in_gap, carried = level is Level.NO_DATA, False, []
    for told in history:
        if told.day <= today <= told.until:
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
    if not scored or not watch.has_opened:
        return None
    if eased := _eased(watch, threshold, scored):
        return Item(watch, News.EASED, eased)
    last = scored[-1]
    due = level >= threshold and level > Level.LOW and last.opens - last.day >= EARLY_DAYS
    return Item(watch, News.CONFIRMED, last) if due else None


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
    early = takewhile(lambda told: told.day < told.opens, reversed(scored))
    warned = next((told for told in early if told.level > risk.level), None)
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
        window = watch.opens, watch.horizon, deadline, watch.basis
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
