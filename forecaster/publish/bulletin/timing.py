"""The fields whose spray window is open, and those that flower in the next week."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta

from forecaster.diseases.about import Spray
from forecaster.diseases.risk import URGENCY, SprayWindow
from forecaster.models.levels import Level
from forecaster.publish.alerts.wording import level_word
from forecaster.publish.bulletin.blocks import Part, Section
from forecaster.publish.bulletin.published import Entry
from forecaster.publish.bulletin.scope import Topic
from forecaster.publish.bulletin.words import and_more, place_of, risk_of, weekday_and_date
from forecaster.words import counted

_WEEK = timedelta(7)
_MOST_LISTED = 10
Dated = list[tuple[Entry, SprayWindow]]


def timing(topics: Sequence[Topic]) -> Iterator[Section]:
    for topic in topics:
        if (spray := topic.about.spray) and topic.undecided:
            dated = [(entry, entry.window) for entry in topic.undecided if entry.window]
            if now := [(e, w) for e, w in dated if w.holds(e.today) and e.level is not Level.LOW]:
                yield Section("Spray windows open now", [_open(topic, spray, now)])
            soon = [(e, w) for e, w in dated if e.today < w.opens <= e.today + _WEEK]
            heading = f"{spray.stage.capitalize()} in the next 7 days"
            parts = [_soon(topic, spray, soon, len(topic.undecided) - len(dated))]
            yield Section(heading, parts + _stages_defined(spray, now + soon))


def _open(topic: Topic, spray: Spray, fields: Dated) -> Part:
    entries = [entry for entry, _ in fields]
    return Part(
        paragraphs=[f"{topic.about.title} at {_levels(entries)}."],
        items=[
            f"{place_of(entry)}: {risk_of(entry)}. Last day to spray: {_about(window)}"
            f"{weekday_and_date(window.deadline)}."
            for entry, window in fields[:_MOST_LISTED]
        ],
        remarks=[*and_more(entries, _MOST_LISTED), f"When a spray works: {_lower(spray)}"],
    )


def _soon(topic: Topic, spray: Spray, fields: Dated, undated: int) -> Part:
    entries = [entry for entry, _ in fields]
    lead = f"{topic.about.title} at {_levels(entries)}."
    return Part(
        paragraphs=[lead if fields else f"No site is expected to reach {spray.stage}."],
        items=[
            f"{place_of(entry)}: {window.stage or spray.stage} {_about(window) or 'on '}"
            f"{weekday_and_date(window.opens)}; {risk_of(entry)}."
            for entry, window in fields[:_MOST_LISTED]
        ],
        remarks=and_more(entries, _MOST_LISTED)
        + [f"No date is known for {counted(undated, 'other site')}."] * bool(undated),
    )


def _stages_defined(spray: Spray, fields: Dated) -> list[Part]:
    named = {window.stage or spray.stage for _, window in fields}
    terms = [
        f"{stage.capitalize()}: {text}" for stage, text in spray.stages.items() if stage in named
    ]
    return [Part(remarks=terms)] * bool(terms)


def _levels(entries: Sequence[Entry]) -> str:
    counts = Counter(entry.level for entry in entries)
    each = ", ".join(f"{counts[level]:,} {level_word(level)}" for level in URGENCY if counts[level])
    return f"{counted(len(entries), 'site')}: {each}"


def _about(window: SprayWindow) -> str:
    return "about " * bool(window.estimated_from)


def _lower(spray: Spray) -> str:
    return spray.explanation[0].lower() + spray.explanation[1:]
