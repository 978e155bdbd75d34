"""A digest's subject, which tells the story by itself."""

from collections.abc import Mapping, Sequence

from forecaster.levels import Level
from forecaster.publish.alerts import wording
from forecaster.publish.alerts.rules import Item
from forecaster.publish.mail.text import one_line
from forecaster.store.alerts import News

_MOST_NAMED = 2
_NAME_LENGTH = 32


def subject(items: Sequence[Item], diseases: Mapping[str, str]) -> str:
    """The most urgent story in full, and a count of the rest. `items` are in order of urgency."""
    first = items[0]
    story = _story(first)
    lead = [item for item in items if _story(item) == story]
    if len(lead) > _MOST_NAMED:
        where = wording.counted(len(lead), "site")
    else:
        sites = [item.watch.result.site for item in lead]
        where = wording.listed([one_line(site.name or site.id, _NAME_LENGTH) for site in sites])
    text = f"{_headline(first, diseases[first.watch.risk.disease])} at {where}"
    if action := wording.brief_action(first.watch):
        differ = any(wording.brief_action(item.watch) != action for item in lead)
        text += f": {action}{' for the first' * differ}"
    if others := len(items) - len(lead):
        text += f" (+{wording.counted(others, 'more alert')})"
    return text


def _story(item: Item) -> tuple[str, Level, bool, bool]:
    watch = item.watch
    return watch.risk.disease, watch.risk.level, watch.flowering > watch.today, not watch.flowering


def _headline(item: Item, disease: str) -> str:
    watch = item.watch
    level = wording.level_word(watch.risk.level)
    if item.news is News.NO_DATA:
        return f"{disease} risk unknown (no data)"
    if item.news is News.EASED:
        return f"{disease} risk now low"
    if wording.is_outlook(watch):
        return f"{disease} outlook {level}"
    return f"{disease} risk {'expected ' * (watch.flowering > watch.today)}{level}"
