"""The subscribers file: who hears of which sites and diseases, from which level."""

import difflib
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations
from pathlib import Path

from forecaster.diseases.about import About
from forecaster.models.levels import Level
from forecaster.risk.site import Site
from forecaster.settings.diseases import diseases_named
from forecaster.settings.section import parse_address
from forecaster.tables import YES_OR_NO, Choice, Column, Text, read_table
from forecaster.tables.names import quoted

_LEVELS = {level.label: level for level in (Level.LOW, Level.MODERATE, Level.HIGH)}
_NO_ALERTS = "none"
_ONLY = "only"
_COLUMNS = (
    Column("email", Text(), required=True, aliases=("e-mail", "email_address")),
    Column("name", Text()),
    Column("regions", Text(), aliases=("region", "sites")),
    Column("level", Choice(_LEVELS | {"medium": Level.MODERATE, _NO_ALERTS: _NO_ALERTS})),
    Column("diseases", Text(), aliases=("disease",)),
    Column(
        "bulletin",
        Choice({**YES_OR_NO.spellings, "weekly": True, _ONLY: _ONLY}),
        aliases=("weekly_bulletin",),
    ),
    Column("comment", Text(), aliases=("comments", "note", "notes", "remarks")),
)
_ONE_OR_TWO = (
    "regions: {} may be one place or two, so it gives only public sites; name one region, or put ; "
    "between them"
)


@dataclass(frozen=True, slots=True)
class Subscriber:
    """One row. A person may have several, to follow different places from different levels."""

    email: str
    name: str = ""
    places: frozenset[str] = frozenset()
    """Regions and site ids, case-folded. Empty means every public site."""
    level: Level = Level.MODERATE
    diseases: frozenset[str] = frozenset()
    """Their keys. Empty means all."""
    bulletin: bool = False
    alerts: bool = True


def places_of(site: Site) -> tuple[str, ...]:
    """The names under which a subscriber can ask for a site."""
    return site.id.casefold(), *map(str.casefold, site.regions)


def read_subscribers(
    path: Path,
    sites: Sequence[Site] | None,
    diseases: Sequence[About],
    problems: list[str],
    faults: list[str],
    grid_places: Collection[str] = (),
) -> list[Subscriber]:
    """`sites` is None where they could not be read, and regions then go unchecked.

    A bulletin may also be for `grid_places`, where there need be no site.

    An unknown place stays among a subscriber's, since with none she would follow every site.
    With an unknown disease she hears of all, since silence would pass for safety.
    """
    table = read_table(path, _COLUMNS)
    problems += table.problems
    of_sites = {place for site in sites or () for place in places_of(site)}
    with_grid = of_sites.union(map(str.casefold, grid_places))
    cells = {site.region: site for site in sites or () if ";" in site.region}.values()
    together = {pair for site in cells for pair in permutations(places_of(site)[1:], 2)}
    subscribers = []
    rows = table.by_row("email", "name", "regions", "level", "diseases", "bulletin")
    for row, email, name, regions, level, listed, bulletin in rows:
        keys, strange = diseases_named(listed or "", diseases)
        if sites is not None:
            offered = ", ".join(about.key for about in diseases)
            faults += [
                table.problem(row, f"diseases: {quoted(each)} is not a crop or one of {offered}")
                for each in strange
            ]
        known = with_grid if bulletin else of_sites
        places, unclear = _split(regions or "", known, together, sites or ())
        faults += [table.problem(row, _ONE_OR_TWO.format(quoted(each))) for each in unclear]
        if sites is not None:
            unknown = (place for place in places if place.casefold() not in known)
            faults += [table.problem(row, _unknown(place, known)) for place in unknown]
        if email is None:
            continue
        try:
            address = parse_address(email)
        except ValueError as error:
            problems.append(table.problem(row, f"email: {error}"))
            continue
        folded = frozenset(place.casefold() for place in places)
        keys = frozenset() if strange else keys
        alerts = level != _NO_ALERTS and bulletin != _ONLY
        level = level if isinstance(level, Level) else Level.MODERATE
        subscribers.append(
            Subscriber(address, name or "", folded, level, keys, bool(bulletin), alerts)
        )
    return subscribers


def _split(
    regions: str, known: set[str], together: set[tuple[str, str]], sites: Sequence[Site]
) -> tuple[list[str], list[str]]:
    """Places are separated by `;`. A comma also separates, unless it is part of a known name.

    Also the lists that are unclear, as "Cass, ND" is where a site is in those two `together`.
    """
    places: list[str] = []
    unclear = []
    for part in map(str.strip, re.split(r"[;\n]", regions)):
        names = [part] if part.casefold() in known else map(str.strip, part.split(","))
        listed = [name for name in names if name]
        folded = [name.casefold() for name in listed]
        if not together.isdisjoint(pairwise(folded)):
            unclear.append(part)
        if part in unclear or (len(listed) > 1 and not known.issuperset(folded)):
            listed = [place for name in listed for place in _public_part(name, sites)]
        places += listed
    return places, unclear


def _public_part(name: str, sites: Sequence[Site]) -> list[str]:
    """What is left of a deleted "Cass, ND" must not open the private sites of the region ND."""
    region = [site for site in sites if name.casefold() in places_of(site)[1:]]
    if all(site.public for site in region):
        return [name]
    return [site.id for site in region if site.public]


def _unknown(place: str, known: set[str]) -> str:
    close = difflib.get_close_matches(place.casefold(), known, n=1)
    hint = f"; did you mean {close[0]}?" if close else ""
    return f"regions: {place!r} is no site's region or id{hint}"
