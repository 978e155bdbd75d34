"""A digest's subject, which tells the story by itself."""

from collections.abc import Hashable, Sequence
from enum import IntEnum

from forecaster.models.levels import Level
from forecaster.publish.alerts import wording
from forecaster.publish.alerts.advice import brief_action
from forecaster.publish.alerts.item import Item
from forecaster.publish.mail.text import one_line
from forecaster.store.alerts import News
from forecaster.words import capitalised, counted

LONGEST = 78
"""The line that RFC 5322 advises, and about as much as an inbox shows."""
_NAME_LENGTH = 32
_LEAST_NAME_LENGTH = 12


class _Cut(IntEnum):
    """What is shortened to make a subject fit, in order. No level loses its warning of doubt."""

    NOTHING = 0
    SECOND_STORY = 1
    DISEASE = 2
    ACTION = 3
    SECOND_NAME = 4
    CAVEATS = 5
    FIRST_NAME = 6
    NO_ACTION = 7


def headline(stories: Sequence[Sequence[Item]]) -> str:
    """The most urgent story in full, the next in brief, and a count of the rest."""
    return _told(stories, _Cut.NOTHING)


def subject(stories: Sequence[Sequence[Item]], tags: str = "") -> str:
    """The `headline` after its tags, cut no more than it must be."""
    for cut in _Cut:
        text = _told(stories, cut)
        # A tag is not worth the loss of a name or a date.
        excess = len(text) + len(tags) * (cut < _Cut.CAVEATS) - LONGEST
        if excess > 0 and cut >= _Cut.FIRST_NAME:
            room = max(len(_name(stories[0][0])) - excess, _LEAST_NAME_LENGTH)
            text = _told(stories, cut, room)
            excess = len(text) - LONGEST
        if excess <= 0:
            break
    return tags + text


def stories_of(items: Sequence[Item]) -> list[list[Item]]:
    """Items that one phrase can tell, grouped. Both are in order of urgency."""
    stories: dict[Hashable, list[Item]] = {}
    for item in items:
        watch, risk = item.watch, item.watch.risk
        apart = item.news if item.news in (News.EASED, News.RESUMED, News.REMINDER) else None
        story = (risk.level, not watch.opens, watch.has_opened, watch.stage, apart, item.corrects)
        stories.setdefault((risk.disease, watch.is_closed or story), []).append(item)
    return list(stories.values())


def _told(stories: Sequence[Sequence[Item]], cut: _Cut, name_length: int = _NAME_LENGTH) -> str:
    lead, *rest = stories
    first = lead[0].watch
    about = first.risk.about
    disease = about.spray.against if about.spray and cut >= _Cut.DISEASE else about.name
    disease = one_line(capitalised(disease), _NAME_LENGTH)
    text = f"{disease} {_state(lead, cut)} at {_sites(lead, cut, name_length)}"

    differ = any(item.watch.opens != first.opens for item in lead)
    action = brief_action(lead[0], earliest=differ, short=cut >= _Cut.ACTION)
    if action and cut < _Cut.NO_ACTION:
        text += f": {action}"
    if rest and cut < _Cut.SECOND_STORY:
        second, *rest = rest
        other = second[0].watch.risk.about
        joint = ";" if other.key == about.key else f". {other.title}"
        where = counted(len(second), "site") if len(second) > 1 else _name(second[0])
        text += f"{joint} {_state(second, cut)} at {where}"
    if others := sum(map(len, rest)):
        more = f"{others:,}" if cut >= _Cut.SECOND_NAME else counted(others, "more alert")
        text += f" (+{more})"
    return text


def _sites(story: Sequence[Item], cut: _Cut, name_length: int) -> str:
    name, more = _name(story[0], name_length), len(story) - 1
    if not more:
        return name
    if cut >= _Cut.CAVEATS:
        return counted(len(story), "site")
    if cut >= _Cut.SECOND_NAME:
        return f"{name} and {more:,} more"
    return f"{name} and {_name(story[1]) if more == 1 else counted(more, 'more site')}"


def _name(item: Item, length: int = _NAME_LENGTH) -> str:
    site = item.watch.result.site
    return one_line(site.name or site.id, length)


def _state(story: Sequence[Item], cut: _Cut) -> str:
    watch, news = story[0].watch, story[0].news
    if watch.is_closed:
        return "spray window closed"
    if watch.risk.level is Level.OFF_SEASON:
        return "spray window changed"
    # Those of all its sites, so that none looks surer than it is.
    risks = [item.watch.risk for item in story]
    caveats = wording.caveats(risks)
    if watch.risk.level is Level.NO_DATA:
        return "risk unknown (no data)" + caveats * (cut < _Cut.CAVEATS)
    if caveats and cut >= _Cut.CAVEATS:
        caveats = " (unsure)"
    level = wording.level_word(watch.risk.level) + caveats
    kind = "outlook" if any(risk.outlook for risk in risks) else "risk"
    if news is News.EASED:
        return f"{kind} down to {level}"
    if news is News.RESUMED and cut < _Cut.SECOND_NAME:
        level += " (data are back)"
    return f"{kind} {'expected ' * bool(watch.days_off and kind == 'risk')}{level}"
