"""The scouting file: growth stages, counts of flowering heads, sprays and ratings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from forecaster.crops import BARLEY, SMALL_GRAINS, WHEAT, ScoutingVisit
from forecaster.diseases.about import About
from forecaster.diseases.reported import STAGE_HOLDS_FOR
from forecaster.models.stages import parse_stage
from forecaster.risk.site import Site
from forecaster.settings.diseases import diseases_named
from forecaster.settings.reports import MOST_DON_PPM, Report, rating_fault, with_reports
from forecaster.tables import Column, Date, Number, Table, Text, read_table
from forecaster.tables.kinds import NO_VALUE, Assay, DateOrYes
from forecaster.tables.names import quoted
from forecaster.words import some_of

PERCENT, DON = Number(0, 100, units=("%",)), Assay(0, MOST_DON_PPM, units=("ppm", "mg/kg"))
OLD_AND_UNLISTED = "that is an old row, and no site has its id"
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
# What is seen this long before a crop flowers, or before the field's last visit, was another's.
_ONE_CROP_LASTS = timedelta(120)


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
    crops = dict.fromkeys((*SMALL_GRAINS, *(about.crop for about in diseases)))
    long_ago = _earlier_seasons_end(table, sites)
    over_by, of_earlier_crops, of_former_sites = _earlier_crops_end(table, by_id), [], []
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
            if cells["date"] <= long_ago:
                of_former_sites.append(str(row))
            else:
                causes.append(f"site: {id_!r} is not a {'wheat ' * bool(heads)}site's id")
        elif all(cells[name] is None for name in _FINDINGS):
            cause = "it is not used, as it has no stage, count, spray or rating"
            warnings.append(table.problem(row, cause))
        else:
            reports += (own := list(_reports(site, cells, diseases, causes)))
            # A grain test may come back long after harvest.
            earlier = cells["don"] is not None or cells["date"] <= max(over_by[site.id], long_ago)
            if causes and earlier and (then := _as_another_crop(crops, site, cells, diseases)):
                # Its season must have the rating before the table is emptied.
                reports += [report for report in then if report.rating and report not in own]
                of_earlier_crops.append(str(row))
                continue
        faults += [table.problem(row, cause) for cause in causes]
    if of_earlier_crops:
        cause = "that is of an earlier crop than the site has now, and counts only for its season"
        warnings.append(f"{path}, row {some_of(of_earlier_crops)}: {cause}")
    if of_former_sites:
        warnings.append(f"{path}, row {some_of(of_former_sites)}: {OLD_AND_UNLISTED}")
    return with_reports(sites, reports)


def _earlier_seasons_end(table: Table, sites: Sequence[Site]) -> date:
    """By the office's own latest date, so that a replay's rows are not taken for old ones."""
    days = [day for _, day in table.by_row("date") if day]
    days += [day for site in sites for day in (site.planting, site.flowering) if day]
    # A mistyped year must not make every other row old.
    today = datetime.now(UTC).date()
    latest = max((day for day in days if day <= today), default=date.min)
    return max(latest, date.min + STAGE_HOLDS_FOR) - STAGE_HOLDS_FOR


def _earlier_crops_end(table: Table, sites: Mapping[str, Site]) -> dict[str, date]:
    """By id, the last day that was surely not that of the crop which a site has now."""
    ends: dict[str, date] = {}
    for _, id_, day, stage in table.by_row("site", "date", "stage"):
        if day and (site := sites.get((id_ or "").casefold())):
            harvested = "harvested" in (stage or "").casefold()
            signs = [ends.get(site.id, date.min), day if harvested else day - _ONE_CROP_LASTS]
            signs += [site.planting - timedelta(1)] if site.planting else []
            signs += [site.flowering - _ONE_CROP_LASTS] if site.flowering else []
            ends[site.id] = max(signs)
    return ends


def _as_another_crop(
    crops: Iterable[str], site: Site, cells: Mapping[str, Any], diseases: Sequence[About]
) -> list[Report]:
    """A row's reports if the site grew the first other crop that it suits; none if none does."""
    for crop in crops:
        causes: list[str] = []
        reports = list(_reports(replace(site, crop=crop), cells, diseases, causes))
        if not (causes or site.grows(crop)):
            return reports
    return []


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
