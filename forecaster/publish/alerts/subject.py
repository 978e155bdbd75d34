"""A digest's subject, which tells the story by itself."""

from collections.abc import Mapping, Sequence

from forecaster.levels import Level
from forecaster.publish.alerts import wording
from forecaster.publish.alerts.rules import Item
from forecaster.publish.mail.text import one_line
from forecaster.store.alerts import News

_NAME_LENGTH = 32


def subject(items: Sequence[Item], diseases: Mapping[str, str]) -> str:
    """The most urgent story in full, then another disease's, then a count of the rest.

    `items` are in order of urgency.
    """
    first = items[0]
    lead = _like(first, items)
    text = _headline(lead, diseases)
    differ = any(item.watch.flowering != first.watch.flowering for item in lead)
    if action := wording.brief_action(first.watch, earliest=differ):
        text += f": {action}"
    others = len(items) - len(lead)
    if second := next((i for i in items if i.watch.risk.disease != first.watch.risk.disease), None):
        also = _like(second, items)
        text += f". {_headline(also, diseases)}"
        others -= len(also)
    return f"{text} (+{wording.counted(others, 'more alert')})" if others else text


def _like(one: Item, items: Sequence[Item]) -> list[Item]:
    story = _story(one)
    return [item for item in items if _story(item) == story]


def _story(item: Item) -> tuple[str, Level, bool, bool, bool]:
    watch, eased = item.watch, item.news is News.EASED
    ahead = watch.flowering > watch.today
    return watch.risk.disease, watch.risk.level, ahead, not watch.flowering, eased


def _headline(alike: Sequence[Item], diseases: Mapping[str, str]) -> str:
    watch, news = alike[0].watch, alike[0].news
    level = wording.level_word(watch.risk.level)
    if news is News.NO_DATA:
        state = "risk unknown (no data)"
    elif news is News.EASED:
        state = f"risk down to {level}"
    elif wording.is_outlook(watch):
        state = f"outlook {level}"
    else:
        state = f"risk {'expected ' * (watch.flowering > watch.today)}{level}"
    sites = [item.watch.result.site for item in alike[:2]]
    names = [one_line(site.name or site.id, _NAME_LENGTH) for site in sites]
    if len(alike) > 2:
        names[1] = wording.counted(len(alike) - 1, "more site")
    return f"{diseases[watch.risk.disease]} {state} at {wording.listed(names)}"
