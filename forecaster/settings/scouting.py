"""The scouting file: counts of flowering heads, and sprays."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from forecaster.crops import WHEAT, ScoutingVisit, Spraying
from forecaster.diseases.about import About
from forecaster.risk.site import Site
from forecaster.settings.diseases import diseases_named
from forecaster.tables import Column, Date, Number, Text, read_table
from forecaster.tables.kinds import YES_OR_NO
from forecaster.tables.names import quoted

_COLUMNS = (
    Column("site", Text(), required=True, aliases=("id", "site_id")),
    Column("date", Date(), required=True),
    Column("heads", Number(1, 100_000, whole=True), aliases=("heads_seen",)),
    Column("flowering", Number(0, whole=True), aliases=("heads_flowering",)),
    Column("sprayed", YES_OR_NO),
    Column("disease", Text(), aliases=("diseases",)),
    Column("comment", Text(), aliases=("comments", "note", "notes", "remarks")),
)


def with_scouting(
    path: Path,
    sites: Sequence[Site],
    diseases: Sequence[About],
    problems: list[str],
    faults: list[str],
) -> list[Site]:
    """The sites, each with its visits and sprays."""
    table = read_table(path, _COLUMNS)
    problems += table.problems
    by_id = {site.id.casefold(): site for site in sites}
    visits: dict[str, list[ScoutingVisit]] = defaultdict(list)
    sprays: dict[str, list[Spraying]] = defaultdict(list)
    rows = table.by_row("site", "date", "heads", "flowering", "sprayed", "disease")
    for row, id_, day, heads, flowering, sprayed, disease in rows:
        if id_ is None or day is None:
            continue
        site, counts = by_id.get(id_.casefold()), (heads, flowering)
        against, unknown = diseases_named(disease or "", diseases)
        if counts.count(None) == 1 or (heads is None and sprayed is None):
            # A cell that could not be read has been named already.
            cause = "a row needs both heads and flowering, or else sprayed"
            problems += [table.problem(row, cause)] * (not table.problems)
        elif site is None or (heads and not site.grows(WHEAT)):
            cause = f"site: {id_!r} is not a {'wheat ' * bool(heads)}site's id"
            faults.append(table.problem(row, cause))
        elif heads and flowering > heads:
            cause = f"{flowering:g} heads are flowering, but only {heads:g} were seen"
            problems.append(table.problem(row, cause))
        else:
            if heads:
                visits[site.id].append(ScoutingVisit(day, int(heads), int(flowering)))
            if sprayed and (against or not unknown):
                sprays[site.id].append(Spraying(day, against))
            faults += [table.problem(row, f"disease: {quoted(n)} is not known") for n in unknown]
    return [
        replace(site, scouting=tuple(visits[site.id]), sprays=(*site.sprays, *sprays[site.id]))
        if site.id in visits or site.id in sprays
        else site
        for site in sites
    ]
