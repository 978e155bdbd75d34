"""When a risk is news to a person.

A field with a spray window has one decision a year, so a level is told once for that window.
Other risks come in spells, and a level is told once for each spell.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from forecaster.models.levels import Level
from forecaster.publish.alerts.item import Item
from forecaster.publish.alerts.reminder import is_reminder_due
from forecaster.publish.alerts.watch import EARLY_DAYS, Watch
from forecaster.publish.alerts.windows import has_shifted, held_window, window_news
from forecaster.store.alerts import News, Told

CLEARLY_BELOW = 0.75
"""Under this share of its level's cut-point, a risk is not merely hovering there."""
GAP_NIGHTS = 3
"""Where nothing is urgent, a gap is told on this night of it. Shorter ones mend themselves."""
FURTHER_GAP_NIGHTS = 7
"""The same for a further gap of one outage, at a site with no spray window."""
# After these she goes by the level that came with them, not by a higher one told before.
_SUPERSEDING = (News.EASED, News.RESUMED, News.MOVED, News.CLOSED, News.WITHDRAWN)


def news_of(watch: Watch, threshold: Level, standing: list[Told], actionable: bool) -> Item | None:
    """`standing` is what she was told of it that still counts today."""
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
