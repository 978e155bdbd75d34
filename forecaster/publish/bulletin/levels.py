"""Levels by region: of the sites, and of the grid's counties."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from forecaster.diseases.risk import URGENCY
from forecaster.models.levels import Level
from forecaster.publish.alerts.wording import level_word
from forecaster.publish.bulletin.blocks import Counts, Part, Section
from forecaster.publish.bulletin.grid import GridLayer
from forecaster.publish.bulletin.published import Entry
from forecaster.publish.bulletin.scope import Topic
from forecaster.publish.bulletin.words import DONE, NAME_LENGTH, STATES
from forecaster.publish.mail.text import one_line
from forecaster.words import capitalised, counted, day_and_month

# A table shows this many regions; fewer where many diseases share the bulletin.
_MOST_ROWS, _FEWEST_ROWS, _ROWS_IN_ALL = 15, 4, 45
_BY_URGENCY = tuple(map(level_word, URGENCY[:-1]))


def state_of(entry: Entry) -> str:
    return DONE if entry.is_done else level_word(entry.level)


def in_brief(topic: Topic) -> str:
    """As in "Tar spot: 3 sites high, 12 low"."""
    parts = []
    if topic.entries:
        parts.append(_tally(map(state_of, topic.entries), "site"))
    if topic.areas:
        levels = (level_word(area.level) for area in topic.areas)
        parts.append(f"on the map, {_tally(levels, _kind(topic))}")
    caveats = dict.fromkeys(caveat for entry in topic.undecided for caveat in entry.caveats)
    caveats |= dict.fromkeys(["an outlook"] * any(entry.outlook_for for entry in topic.undecided))
    beside = f" (in places: {'; '.join(caveats)})" * bool(caveats)
    return f"{topic.about.title}: {'; '.join(parts) or 'see the map'}{beside}."


def levels_by_region(topics: Collection[Topic], regions: Mapping[str, str]) -> Section:
    """`regions` are the names of those that get a row, by their case-folded names."""
    at_sites = [topic for topic in topics if topic.entries]
    on_grid = [topic for topic in topics if topic.areas]
    # Beside a disease that needs a table, the opening lines say enough of one that is all low.
    if not all(topic.is_all_low for topic in topics):
        at_sites = [t for t in at_sites if not t.is_all_low]
        on_grid = [t for t in on_grid if any(area.level is not Level.LOW for area in t.areas)]
    most = min(max(_ROWS_IN_ALL // max(len(at_sites + on_grid), 1), _FEWEST_ROWS), _MOST_ROWS)
    parts = []
    for topic in topics:
        if topic in at_sites:
            parts.append(_of_sites(topic, regions, most))
        if topic in on_grid and topic.layer:
            parts.append(_of_grid(topic, topic.layer, most))
    return Section("Levels by region", parts)


def grid_case(topic: Topic, layer: GridLayer) -> str:
    """The field that the grid is scored for."""
    day, about = day_and_month(layer.day), topic.about
    traits = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in layer.variant.items())
    when = f"{about.dated_by} on {day}" if about.dated_by else f"on {day}"
    return f"{about.crop} {when}" + f" ({traits})" * bool(traits)


def _of_sites(topic: Topic, regions: Mapping[str, str], most: int) -> Part:
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    named = [
        {regions[key] for key in map(str.casefold, entry.site.regions) if key in regions}
        for entry in topic.entries
    ]
    sizes = Counter(name for own in named for name in own)
    # The counties of one state must not crowd out the other states.
    largest = {max(own, key=lambda name: (sizes[name], name)) for own in named if own}
    for entry, own in zip(topic.entries, named, strict=True):
        for name in own or ["Other sites" if regions else "All sites"]:
            rows[name][state_of(entry)] += 1
    table, remarks = _table("Sites in", rows, most, sizes.keys() - largest)
    remarks += ["A site is counted in each of its regions."] * any(len(own) > 1 for own in named)
    if outlooks := sum(bool(entry.outlook_for) for entry in topic.undecided):
        remarks.append(
            f"At {counted(outlooks, 'site')} the level is an outlook: the risk for a "
            f"{topic.about.dated_by} date that is not the field's own."
        )
    caveats = Counter(caveat for entry in topic.undecided for caveat in entry.caveats)
    remarks += [f"{c.capitalize()}: {counted(n, 'site')}." for c, n in caveats.most_common()]
    return Part(topic.about.title, _advice(topic), table=table, remarks=remarks)


def _advice(topic: Topic) -> list[str]:
    """A disease with a spray window has its advice with the fields that it is for."""
    if topic.about.spray:
        return []
    present, levels = {entry.level for entry in topic.undecided}, defaultdict(list)
    for level in (level for level in URGENCY[:2] if level in present):
        levels[topic.about.advice.by_level[level]].append(level_word(level))
    return [f"Where it is {' or '.join(words)}: {text}" for text, words in levels.items()]


def _of_grid(topic: Topic, layer: GridLayer, most: int) -> Part:
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for area in layer.areas:
        rows[area.state][level_word(area.level)] += 1
    kind = _kind(topic)
    table, remarks = _table("Counties in" if kind == "county" else "Places in", rows, most)
    remarks.append(f"Each {kind} has the level of its worst part, for {grid_case(topic, layer)}.")
    remarks += [f"{capitalised(layer.warning)}."] * bool(layer.warning)
    return Part(f"{topic.about.title}, on the map", table=table, remarks=remarks)


def _table(
    heading: str, rows: Mapping[str, Counter[str]], most: int, lesser: Collection[str] = ()
) -> tuple[Counts, list[str]]:
    """The most urgent regions, and a sentence on the rest. The `lesser` fill what room is left."""
    names = sorted(rows, key=lambda name: ([-rows[name][word] for word in _BY_URGENCY], name))
    names.sort(key=lambda name: name in lesser)
    columns = [w for w in STATES if w in STATES[:3] or any(row[w] for row in rows.values())]
    cells = [
        [one_line(name, NAME_LENGTH), *(f"{n:,}" if (n := rows[name][w]) else "" for w in columns)]
        for name in names[:most]
    ]
    worst = Counter(next((w for w in _BY_URGENCY if rows[n][w]), DONE) for n in names[most:])
    rest = ", ".join(f"{worst[word]:,} {word}" for word in STATES if worst[word])
    more = f"{counted(worst.total(), 'more region')}, by the worst level in each: {rest}."
    return Counts([heading, *map(str.capitalize, columns)], cells), [more] * bool(rest)


def _tally(states: Iterable[str], noun: str) -> str:
    counts = Counter(states)
    first, *others = (word for word in STATES if counts[word])
    lead = counted(counts[first], noun, "counties" if noun == "county" else "")
    return ", ".join([f"{lead} {first}", *(f"{counts[word]:,} {word}" for word in others)])


def _kind(topic: Topic) -> str:
    return "county" if all(area.fips for area in topic.areas) else "place"
