"""When a risk is news to a person.

Wheat with a flowering date has one decision a year, so a level is told once for that flowering.
Other risks come in spells, and a level is told once for each spell.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from forecaster.levels import Level
from forecaster.risk.results import Risk, SiteRisk
from forecaster.store.alerts import History, News, Told

QUIET_DAYS = 10
"""A spell is over once the site has been below its level for this long."""
EARLY_DAYS = 3
"""A warning this long before flowering is confirmed when the wheat flowers."""
MOVED_DAYS = 3
"""A flowering date this far from every date that was told is news."""
CLEARLY_BELOW = 0.75
"""A warning is taken back only under this share of its level's cut-point."""
# Long enough that a flowering date which slips later is still known as the same flowering.
_REMEMBERED_AFTER_FLOWERING = 30


@dataclass(frozen=True, slots=True, eq=False)
class Watch:
    """One disease at one site tonight. Days are date ordinals, as in `Told`."""

    key: str
    result: SiteRisk
    risk: Risk
    today: int
    flowering: int
    """0 without a date of the site's own."""
    horizon: int

    @classmethod
    def of(cls, result: SiteRisk, risk: Risk) -> "Watch":
        facts = risk.fhb
        flowering = facts.flowering.toordinal() if facts and facts.flowering else 0
        horizon = (facts and facts.horizon) or 0
        key = f"{risk.disease}:{result.site.id}"
        return cls(key, result, risk, result.today.toordinal(), flowering, horizon)


def can_be_acted_on(risk: Risk, today: date) -> bool:
    facts = risk.fhb
    too_late = facts and (facts.retrospective or (facts.last_spray_day or today) < today)
    return risk.level is not Level.OFF_SEASON and not too_late


class Item(NamedTuple):
    """One entry of a digest."""

    watch: Watch
    news: News
    before: Told | None
    """What she last heard of it."""


@dataclass(frozen=True, slots=True)
class Review:
    """What a night holds for one person."""

    items: list[Item]
    unchanged: list[Watch]
    """Still at her level, as she knows."""
    told: History
    telling: History
    """What `items` add to `told`, once they have reached her."""


def review(follows: Mapping[Watch, Level], told: History, forget_before: int) -> Review:
    told = {
        key: kept
        for key, history in told.items()
        if (kept := tuple([each for each in history if each.until >= forget_before]))
    }
    items, unchanged, telling = [], [], {}
    for watch, threshold in follows.items():
        level = watch.risk.level
        if history := told.get(watch.key, ()):
            history = told[watch.key] = _carry_on(watch, history)
        elif level < threshold:
            continue
        if item := _decide(watch, threshold, history):
            items.append(item)
            telling[watch.key] = _remember(item, threshold)
        elif level >= threshold and level > Level.LOW:
            unchanged.append(watch)
    return Review(items, unchanged, told, telling)


def _carry_on(watch: Watch, history: tuple[Told, ...]) -> tuple[Told, ...]:
    """The history, with each spell that lasts tonight made longer."""
    level, today = watch.risk.level, watch.today
    until = today + QUIET_DAYS
    return tuple(
        Told(told.day, until, *told[2:])
        if told.day <= today <= told.until < until
        and (level == told.level or level > told.level > Level.NO_DATA)
        else told
        for told in history
    )


def _decide(watch: Watch, threshold: Level, history: tuple[Told, ...]) -> Item | None:
    """`history` may hold later days, since a replay can step backwards."""
    level = watch.risk.level
    standing = [told for told in history if told.day <= watch.today <= told.until]
    levels = [told for told in standing if told.news != News.NO_DATA]
    if level is Level.NO_DATA:
        at_risk = levels and levels[-1].level > Level.LOW
        unsaid = len(levels) == len(standing)
        return Item(watch, News.NO_DATA, levels[-1]) if at_risk and unsaid else None
    if watch.flowering:
        item = _decide_for_flowering(watch, threshold, [told for told in levels if told.flowering])
    else:
        item = _decide_for_spell(watch, threshold, levels)
    # At any level, since she was told to go by the last one.
    if item is None and standing and standing[-1].news == News.NO_DATA:
        return Item(watch, News.RESUMED, standing[-1])
    return item


def _decide_for_spell(watch: Watch, threshold: Level, said: list[Told]) -> Item | None:
    level, warning = watch.risk.level, _warning(said)
    if level < threshold or (warning and level <= warning.level):
        return None
    return Item(watch, News.ROSE if warning else News.REACHED, warning)


def _decide_for_flowering(watch: Watch, threshold: Level, said: list[Told]) -> Item | None:
    level = watch.risk.level
    if (warning := _warning(said)) is None:
        return Item(watch, News.REACHED, None) if level >= threshold else None
    last = said[-1]
    lead_days = last.flowering - last.day if watch.today >= watch.flowering else 0
    if lead_days > 0 and _is_clearly_below(watch, last):
        return Item(watch, News.EASED, last)
    if level < threshold:
        return None
    if level > warning.level:
        return Item(watch, News.ROSE, last)
    if level is Level.LOW:
        return None
    if all(abs(watch.flowering - told.flowering) >= MOVED_DAYS for told in said):
        return Item(watch, News.MOVED, last)
    return Item(watch, News.CONFIRMED, last) if lead_days >= EARLY_DAYS else None


def _warning(said: list[Told]) -> Told | None:
    """The highest that was told and has not been taken back."""
    highest = None
    for told in said:
        if not highest or told.level > highest.level or told.news in (News.EASED, News.RESUMED):
            highest = told
    return highest


def _is_clearly_below(watch: Watch, warning: Told) -> bool:
    """For the site's own date, and not merely because a shorter forecast changed the horizon."""
    risk = watch.risk
    scored_for = risk.fhb and risk.fhb.scored_for
    if not scored_for or risk.value is None or not risk.cut_points or risk.level >= warning.level:
        return False
    # With no forecast, the night of flowering can score only the day before.
    own_date = watch.flowering - scored_for.toordinal() <= 1
    cut_point = risk.cut_points.high if warning.level == Level.HIGH else risk.cut_points.moderate
    return own_date and watch.horizon >= warning.horizon and risk.value < CLEARLY_BELOW * cut_point


def _remember(item: Item, threshold: Level) -> tuple[Told, ...]:
    watch, level = item.watch, item.watch.risk.level
    if watch.flowering and item.news is not News.NO_DATA:
        until = watch.flowering + _REMEMBERED_AFTER_FLOWERING
        return (Told(watch.today, until, item.news, level, watch.flowering, watch.horizon),)
    # A spell of high is also one of moderate, which may outlast it and is then no news.
    return tuple(
        Told(watch.today, watch.today + QUIET_DAYS, item.news, each, 0, 0)
        for each in range(min(threshold, level), level + 1)
    )
