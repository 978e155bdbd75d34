"""What has changed since a week before."""

from collections import Counter
from collections.abc import Sequence

from forecaster.models.levels import Level
from forecaster.publish.alerts.wording import level_word
from forecaster.publish.bulletin.blocks import Part, Section
from forecaster.publish.bulletin.published import Entry
from forecaster.publish.bulletin.scope import Topic
from forecaster.publish.bulletin.words import and_more, place_of, risk_of
from forecaster.words import counted, percent

_MOST_NAMED, _FEWEST_NAMED, _NAMED_IN_ALL = 6, 2, 12
_RISEN, _FALLEN, _DATA_LOST, _DATA_BACK, _NEW, _SAME, _UNKNOWN = _KINDS = (
    "higher at {}",
    "lower at {}",
    "data lost at {}",
    "data again at {}",
    "newly in season at {}",
    "unchanged at {}",
    "no result from then at {}",
)


def changes(topics: Sequence[Topic]) -> Section:
    """Fields that are sprayed or too late are left out: a rise there calls for nothing."""
    most = min(max(_NAMED_IN_ALL // len(topics), _FEWEST_NAMED), _MOST_NAMED)
    parts = [part for topic in topics if (part := _of(topic, most))]
    nothing = Part(paragraphs=["There is no run from then to compare with."])
    return Section("Since a week ago", parts or [nothing] * any(t.undecided for t in topics))


def _of(topic: Topic, most: int) -> Part | None:
    counts, sentences = Counter(map(_kind, topic.undecided)), []
    if counts.keys() - {_UNKNOWN}:
        said = (kind.format(counted(counts[kind], "site")) for kind in _KINDS if counts[kind])
        sentences.append(f"{', '.join(said).capitalize()}.")
    if topic.layer and topic.layer.shares and any(topic.layer.shares):
        before, now = (percent(s) if 0 < s < 1 else f"{s:.0%}" for s in topic.layer.shares)
        sentences.append(f"Moderate or high on {now} of the map, against {before}.")
    if not sentences:
        return None
    worse = [entry for entry in topic.undecided if _is_worse(entry)]
    return Part(
        paragraphs=[f"{topic.about.title}: {' '.join(sentences)}"],
        items=[
            f"{place_of(entry)}: {level_word(entry.before)} to {risk_of(entry)}"
            for entry in worse[:most]
            if entry.before is not None
        ],
        remarks=and_more(worse, most),
    )


def _kind(entry: Entry) -> str:
    """Losing the weather is no fall in risk, and getting it back no rise."""
    if entry.before is None:
        return _UNKNOWN
    if entry.before is entry.level:
        return _SAME
    if entry.before is Level.OFF_SEASON:
        return _NEW
    if Level.NO_DATA in (entry.level, entry.before):
        return _DATA_LOST if entry.level is Level.NO_DATA else _DATA_BACK
    return _RISEN if entry.level > entry.before else _FALLEN


def _is_worse(entry: Entry) -> bool:
    return entry.level is not Level.LOW and _kind(entry) in (_RISEN, _DATA_LOST, _DATA_BACK, _NEW)
