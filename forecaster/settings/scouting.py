"""The scouting file: growth stages, counts of flowering heads, sprays and ratings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from forecaster.crops import BARLEY, WHEAT, ScoutingVisit
from forecaster.diseases.about import About
from forecaster.models.stages import parse_stage
from forecaster.risk.site import Site
from forecaster.settings.diseases import diseases_named
from forecaster.settings.reports import MOST_DON_PPM, Report, rating_fault, with_reports
from forecaster.tables import Column, Date, Number, Text, read_table
from forecaster.tables.kinds import NO_VALUE, Assay, DateOrYes
from forecaster.tables.names import quoted

PERCENT, DON = Number(0, 100, units=("%",)), Assay(0, MOST_DON_PPM, units=("ppm", "mg/kg"))
_COLUMNS = (
    Column("site", Text(), required=True, aliases=("id", "site_id", "field", "field_id")),
    Column("date", Date(), required=True),
    Column("stage", Text(), aliases=("growth_stage", "crop_stage")),
    Column("heads", Number(1, 100_000, whole=True), aliases=("heads_seen",)),
    Column("flowering", Number(0, whole=True), aliases=("heads_flowering",)),
    Column("sprayed", DateOrYes(), aliases=("sprayed_on", "spray_date")),
    Column("disease", Text(), aliases=("diseases",)),
    Column("severity", PERCENT, aliases=("fhb_index",)),
    Column("incidence", PERCENT),
    Column("don", DON, aliases=("don_ppm", "vomitoxin")),
    Column("scout", Text(), aliases=("by", "observer", "reported_by")),
    Column("comment", Text(), aliases=("comments", "note", "notes", "remarks")),
)
_NAMES = [column.name for column in _COLUMNS]
_FINDINGS = "stage", "heads", "sprayed", "severity", "incidence", "don"


def with_scouting(
    path: Path,
    sites: Sequence[Site],
    diseases: Sequence[About],
    problems: list[str],
    faults: list[str],
    warnings: list[str],
) -> list[Site]:
    """The sites, each with its reports. A part of a row that cannot be used fails alone."""
    table = read_table(path, _COLUMNS)
    problems += table.problems
    by_id = {site.id.casefold(): site for site in sites}
    reports: list[Report] = []
    for row, *values in table.by_row(*_NAMES):
        cells = dict(zip(_NAMES, values, strict=True))
        id_, heads, flowering = cells["site"], cells["heads"], cells["flowering"]
        if id_ is None or cells["date"] is None:
            continue
        causes: list[str] = []
        if (heads is None) != (flowering is None):
            # A cell that could not be read has been named already.
            cause = "a count needs both heads and flowering"
            problems += [table.problem(row, cause)] * (not table.problems)
        elif heads and flowering > heads:
            cause = f"{flowering:g} heads are flowering, but only {heads:g} were seen"
            problems.append(table.problem(row, cause))
        elif (site := by_id.get(id_.casefold())) is None:
            causes.append(f"site: {id_!r} is not a {'wheat ' * bool(heads)}site's id")
        elif all(cells[name] is None for name in _FINDINGS):
            cause = "it is not used, as it has no stage, count, spray or rating"
            warnings.append(table.problem(row, cause))
        else:
            reports += _reports(site, cells, diseases, causes)
        faults += [table.problem(row, cause) for cause in causes]
    return with_reports(sites, reports)


def _reports(
    site: Site, cells: Mapping[str, Any], diseases: Sequence[About], causes: list[str]
) -> Iterator[Report]:
    seen = Report(site.id, cells["date"])
    if (stage := cells["stage"]) and stage.casefold() not in NO_VALUE:
        try:
            yield replace(seen, stage=parse_stage(stage, site.crops))
        except ValueError as error:
            causes.append(f"stage: {error}")
    if cells["heads"] and site.grows(WHEAT):
        yield replace(seen, count=ScoutingVisit(seen.day, cells["heads"], cells["flowering"]))
    elif cells["heads"] and site.crop == BARLEY:
        causes.append("heads: barley flowers in the boot, so give its stage and not a count")
    elif cells["heads"]:
        causes.append(f"site: {cells['site']!r} is not a wheat site's id")

    named, unknown = diseases_named(cells["disease"] or "", diseases)
    causes += [f"disease: {quoted(name)} is not known" for name in unknown]
    if unknown and not named:
        return
    if sprayed := cells["sprayed"]:
        day = sprayed if isinstance(sprayed, date) else seen.day
        yield replace(seen, day=day, sprayed=True, diseases=named)
    figures = {name: cells[name] for name in ("severity", "incidence", "don")}
    if cause := rating_fault(rated := replace(seen, diseases=named, **figures), site, diseases):
        causes.append(cause)
    else:
        yield rated
