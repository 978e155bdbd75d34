"""A bulletin from its sections, as text, HTML and a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from forecaster.models.levels import Level
from forecaster.publish.alerts.wording import level_word
from forecaster.publish.bulletin.blocks import Part, Section
from forecaster.publish.bulletin.changes import changes
from forecaster.publish.bulletin.levels import in_brief, levels_by_region
from forecaster.publish.bulletin.notes import note_parts
from forecaster.publish.bulletin.picture import map_picture
from forecaster.publish.bulletin.published import Published
from forecaster.publish.bulletin.scope import Directory, Scope, Topic
from forecaster.publish.bulletin.timing import timing
from forecaster.publish.bulletin.words import NAME_LENGTH
from forecaster.publish.mail.text import one_line
from forecaster.publish.templating import templates_of
from forecaster.settings.notes import Note
from forecaster.words import counted, day_and_month, full_date, some_of

_TEMPLATES = templates_of(__package__)


@dataclass(frozen=True)
class Bulletin:
    subject: str
    title: str
    dateline: str
    warnings: Sequence[str]
    summary: Sequence[str]
    sections: Sequence[Section]
    closing: Sequence[str]
    site_url: str | None
    picture: bytes
    """Empty where no disease is in season."""

    def text(self, for_reader: Sequence[Part] = (), leave: str = "") -> str:
        """`for_reader` and the link to `leave` go below what may be republished."""
        return self._set("bulletin.txt", for_reader, leave, "")

    def html(self, picture: str, for_reader: Sequence[Part] = (), leave: str = "") -> str:
        """`picture` is that image's address."""
        return self._set("bulletin.html", for_reader, leave, picture)

    def _set(self, template: str, for_reader: Sequence[Part], leave: str, picture: str) -> str:
        return _TEMPLATES.get_template(template).render(
            bulletin=self, for_reader=for_reader, leave=leave, picture=picture
        )


class BulletinWriter:
    """Many people ask for the same regions, and their picture is drawn once."""

    def __init__(self, directory: Directory, published: Published) -> None:
        self._directory, self._published = directory, published
        self.topics = lru_cache(maxsize=1)(lambda scope: directory.topics(published, scope))
        self._of_the_run = lru_cache(maxsize=1)(self._sections_and_picture)

    def write(self, scope: Scope, notes: Sequence[Note], left_out: int = 0) -> Bulletin:
        """`notes` are public ones. `left_out` more found no room."""
        setup, published = self._directory.setup, self._published
        topics: list[Topic] = self.topics(scope)
        sections, picture = self._of_the_run(scope)
        if notes:
            more = [Part(remarks=[f"There was no room for {counted(left_out, 'more note')}."])]
            parts = note_parts(notes) + more * bool(left_out)
            sections = [Section("From the specialists", parts), *sections]
        local = published.as_of.astimezone(setup.zone)
        where = f" for {self._places(scope)}" if self._places(scope) else ""
        tags = "".join(f"[{tag}] " for tag in self._warnings())
        return Bulletin(
            f"{tags}Weekly bulletin, {day_and_month(local.date())}: {_news(topics, notes)}",
            f"{one_line(setup.config.title)}: weekly bulletin{where}",
            f"As of {local:%A} {full_date(local.date())}, {local:%H:%M %Z}",
            list(self._warnings().values()),
            list(map(in_brief, topics)) or ["No disease is in season at the sites that it covers."],
            sections,
            _closing(topics, published.credits),
            setup.config.site_url,
            picture,
        )

    def _sections_and_picture(self, scope: Scope) -> tuple[list[Section], bytes]:
        if not (topics := self.topics(scope)):
            return [], b""
        directory, published = self._directory, self._published
        regions = {key: directory.regions[key] for key in directory.whole_regions(scope)}
        sections = [*timing(topics), changes(topics), levels_by_region(topics, regions)]
        day = published.as_of.astimezone(directory.setup.zone).date()
        picture = map_picture(topics, day, list(self._warnings()), whole=not scope.places)
        return [section for section in sections if section.parts], picture

    def _places(self, scope: Scope) -> str:
        """A private site, or a region with no other, goes unnamed."""
        directory = self._directory
        names = {site.id.casefold(): site.name for site in directory.sites(scope) if scope.places}
        states = (area.state for topic in self.topics(scope) for area in topic.areas)
        names |= {state.casefold(): state for state in states} | directory.regions
        listed = [one_line(names[key], NAME_LENGTH) for key in sorted(scope.places) if key in names]
        areas = any(topic.areas for topic in self.topics(scope)) and scope.places
        return some_of(listed, 4) or ("the regions asked for" if areas else "")

    def _warnings(self) -> dict[str, str]:
        """By their short forms."""
        published, warnings = self._published, {}
        if published.simulated:
            warnings["Simulated weather"] = "The weather here is simulated. Do not act on it."
        if published.replay:
            warnings["Replay"] = "This is a replay of a past night, not a current bulletin."
        if published.stale:
            day = full_date(published.as_of.astimezone(self._directory.setup.zone).date())
            warnings["Out of date"] = f"These levels are out of date: the last run was on {day}."
        return warnings


def _news(topics: Sequence[Topic], notes: Sequence[Note]) -> str:
    if topics and (worst := topics[0].worst) is not Level.OFF_SEASON:
        if worst is Level.NO_DATA:
            return f"no data for {topics[0].about.name} in places"
        name = f" of {topics[0].about.name} in places" * (worst > Level.LOW)
        return f"{level_word(worst)} risk{name}"
    return "specialists' notes" if notes else "nothing to act on"


def _closing(topics: Sequence[Topic], credits: Sequence[str]) -> list[str]:
    if not topics:
        return []
    meaning = (
        "These are estimates from weather, not observations of disease. No data means that the "
        "risk is not known, not that it is low."
    )
    return [meaning, *credits]
