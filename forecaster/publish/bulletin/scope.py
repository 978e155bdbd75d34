"""The part of a run that one bulletin is about."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Self

from forecaster.diseases.about import About
from forecaster.diseases.risk import URGENCY
from forecaster.models.levels import Level
from forecaster.publish.bulletin.grid import GridArea, GridLayer
from forecaster.publish.bulletin.published import Entry, Published
from forecaster.risk.site import Site
from forecaster.settings.notes import Note
from forecaster.settings.regions import region_names
from forecaster.settings.setup import Setup
from forecaster.settings.subscribers import Subscriber, places_of


@dataclass(frozen=True, slots=True)
class Scope:
    places: frozenset[str] = frozenset()
    """Regions and site ids, case-folded. Empty means everywhere."""
    diseases: frozenset[str] = frozenset()
    """Their keys. Empty means all."""

    @classmethod
    def of(cls, rows: Sequence[Subscriber]) -> Self:
        """All that any of one person's rows asks for."""
        return cls(_union([r.places for r in rows]), _union([r.diseases for r in rows]))


def _union(sets: Sequence[frozenset[str]]) -> frozenset[str]:
    return frozenset[str]().union(*sets) if all(sets) else frozenset()


@dataclass(frozen=True, eq=False)
class Topic:
    """One disease that is in season in the scope."""

    about: About
    entries: Sequence[Entry]
    """The most urgent first."""
    layer: GridLayer | None
    """With the areas of the scope alone."""

    @cached_property
    def undecided(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.is_done]

    @cached_property
    def worst(self) -> Level:
        """At a site that is still to be decided on, or on the grid."""
        levels = {entry.level for entry in self.undecided} | {area.level for area in self.areas}
        return min(levels, key=URGENCY.index, default=Level.OFF_SEASON)

    @property
    def is_all_low(self) -> bool:
        return self.worst in (Level.LOW, Level.OFF_SEASON)

    @property
    def areas(self) -> Sequence[GridArea]:
        return self.layer.areas if self.layer else ()


class Directory:
    """The office's sites by the names under which a bulletin can ask for them."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.public = [site for site in setup.sites if site.public]
        self.regions = region_names(self.public)
        """Those with a public site. No other is ever named."""
        self._by_place: dict[str, list[Site]] = defaultdict(list)
        for site in setup.sites:
            for place in places_of(site):
                self._by_place[place].append(site)

    def sites(self, scope: Scope, private: bool = False) -> list[Site]:
        if not scope.places:
            return self.public
        named = (site for place in sorted(scope.places) for site in self._by_place.get(place, ()))
        return list({site.id: site for site in named if private or site.public}.values())

    def whole_regions(self, scope: Scope) -> set[str]:
        """A bulletin for one county must not seem to speak for its state."""
        sites = self.sites(scope)
        ids = {site.id for site in sites}
        return {
            key
            for key in region_names(sites)
            if all(site.id in ids for site in self._by_place[key] if site.public)
        }

    def topics(self, published: Published, scope: Scope) -> list[Topic]:
        """The most urgent first. A model whose level calls for no action must be asked for."""
        entries = defaultdict(list)
        for site in self.sites(scope):
            for entry in published.entries.get(site.id, ()):
                entries[entry.about.key].append(entry)
        topics = []
        for about in (disease.about for disease in self.setup.diseases):
            if (layer := published.grid.get(about.key)) and scope.places:
                areas = [area for area in layer.areas if not scope.places.isdisjoint(area.places)]
                layer = replace(layer, areas=areas, shares=None)
            topic = Topic(about, sorted(entries[about.key], key=_urgency), layer)
            wanted = about.key in scope.diseases if scope.diseases else about.advice.mailed
            if wanted and (topic.entries or topic.areas or (layer and not scope.places)):
                topics.append(topic)
        return sorted(topics, key=lambda t: (URGENCY.index(t.worst), not t.about.spray))

    def notes(self, scope: Scope, today: date) -> list[Note]:
        """Those in force, the newest first, also for the private sites that the scope names."""
        if not (current := [n for n in self.setup.notes if n.date <= today <= n.expires]):
            return []
        regions = _noted_as(self.sites(scope, private=True))
        return [note for note in current if note.region.casefold() in regions]

    def is_public(self, note: Note) -> bool:
        return note.region.casefold() in self._noted_in_public

    @cached_property
    def _noted_in_public(self) -> set[str]:
        return _noted_as(self.public)


def _noted_as(sites: Iterable[Site]) -> set[str]:
    distinct = {site.region: site for site in sites}.values()
    return {"", *(name.casefold() for site in distinct for name in (site.region, *site.regions))}


def _urgency(entry: Entry) -> tuple[int, bool, date, int]:
    opens = entry.window.opens if entry.window else date.max
    return URGENCY.index(entry.level), bool(entry.outlook_for), opens, entry.site.row
