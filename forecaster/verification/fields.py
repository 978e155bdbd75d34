"""A season's fields as they were then known, with whatever has been reported since."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import Connection

from forecaster.crops import SMALL_GRAINS, Resistance, WheatType
from forecaster.diseases.about import About
from forecaster.diseases.head_blight.facts import FloweringBasis
from forecaster.risk.crop_year import first_day_of, last_day_of, with_dates_of, with_reports_of
from forecaster.risk.site import Site
from forecaster.settings.reports import with_reports
from forecaster.settings.scouting import OLD_AND_UNLISTED, with_scouting
from forecaster.settings.setup import Setup
from forecaster.store.phone_reports import phoned_stages, standing_reports
from forecaster.store.risks import RiskRow
from forecaster.store.season_record import SeasonRecord
from forecaster.store.season_risks import (
    IN_SEASON,
    LevelDays,
    level_days,
    risks_between,
    sites_scored,
)
from forecaster.store.seasons import records_of, seasons_whose_ratings_stand
from forecaster.training.labels import FHB


@dataclass(frozen=True, slots=True)
class SeasonField:
    site: Site
    levels: Sequence[LevelDays]
    last_risk: RiskRow | None
    """Its last of head blight in season; where it can be, one with a flowering date."""
    from_risks: bool
    """Its season was not kept at the time, so its facts are those stored with its risks."""


def season_fields(
    connection: Connection, setup: Setup, known: Sequence[About], year: int, now: datetime
) -> tuple[list[SeasonField], list[str]]:
    """In order of id, and why some rows of the scouting table cannot be used."""
    listed, phoned = {site.id: site for site in setup.sites}, standing_reports(connection)
    records = {record.facts.id: record for record in records_of(connection, year)}
    kept = {id_ for id_, record in records.items() if not record.assumed}
    rated = (s.id for s in with_reports(setup.sites, phoned) if with_reports_of(s, year).ratings)
    for id_ in {*sites_scored(connection, date(year, 1, 1), date(year, 12, 31)), *rated}:
        if id_ not in records:
            records[id_] = SeasonRecord.of(listed.get(id_) or _unplaced(id_), year, assumed=True)

    levels = _levels(connection, [record.facts for record in records.values()], year)
    last_risks = _last_risks(connection, levels)
    crops = {about.key: about.crop for about in known}
    for id_ in (records.keys() - kept) & levels.keys():
        facts = _as_scored(records[id_].facts, levels[id_], last_risks.get(id_), crops)
        records[id_] = replace(records[id_], facts=facts)

    rows, faults = _reread(setup, known, records, listed)
    still_listed = [rows[id_] for id_ in records.keys() & listed.keys()]
    stand = year in seasons_whose_ratings_stand(connection, still_listed, still_listed)
    # As the next run would bring them up to date.
    sites, stages = [], phoned_stages(connection)
    for id_, record in sorted(records.items()):
        row, today = rows[id_], rows[id_].today(now)
        own = stages.get(id_.casefold(), ())
        if id_ in kept and id_ in listed and record.is_open_to(row, today, own):
            sites.append(record.corrected(row, today, stand).site)
        else:
            # A dropped field's rows are deleted because they name no site, not as errors.
            sites.append(record.completed(row, today, stand and id_ in listed).site)
    fields = [
        SeasonField(
            with_dates_of(with_reports_of(site, year), year),
            levels.get(site.id, ()),
            last_risks.get(site.id),
            from_risks=site.id not in kept and site.id in levels,
        )
        for site in with_reports(sites, phoned)
    ]
    return fields, faults


def _unplaced(id_: str) -> Site:
    return Site(id_, id_, latitude=0, longitude=0, zone=UTC, public=False)


def _levels(connection: Connection, sites: Iterable[Site], year: int) -> dict[str, list[LevelDays]]:
    by_span, levels = defaultdict(list), defaultdict(list)
    for site in sites:
        by_span[first_day_of(site, year), last_day_of(site, year)].append(site.id)
    for span, ids in by_span.items():
        for found in level_days(connection, ids, *span):
            levels[found.site].append(found)
    return dict(levels)


def _last_risks(
    connection: Connection, levels: Mapping[str, Sequence[LevelDays]]
) -> dict[str, RiskRow]:
    """A night's row is preferred to a backfill's, which may have had another year's sheet."""
    spans = {}
    for id_, found in levels.items():
        own = [days for days in found if days.disease == FHB]
        if own := [days for days in own if not days.hindsight] or own:
            spans[id_] = min(days.first for days in own), max(days.last for days in own)

    def best(wanted: Mapping[str, tuple[date, date]]) -> dict[str, RiskRow]:
        chosen: dict[str, RiskRow] = {}
        for row in risks_between(connection, FHB, wanted, IN_SEASON):
            chosen[row.site] = max(chosen.get(row.site, row), row, key=_sureness)
        return chosen

    last = best({id_: (day, day) for id_, (_, day) in spans.items()})
    # Its date may have been taken out of the sheet while the outlook still ran.
    return last | best({id_: spans[id_] for id_, row in last.items() if not flowering_of(row)})


def _sureness(row: RiskRow) -> tuple[bool, bool, date]:
    return flowering_of(row) is not None, not row.hindsight, row.day


def flowering_of(row: RiskRow | None) -> date | None:
    day = row and row.facts.get("flowering")
    return date.fromisoformat(day) if day else None


def _as_scored(
    site: Site, levels: Sequence[LevelDays], row: RiskRow | None, crops: Mapping[str, str]
) -> Site:
    """Today's sheet gives only its place and name, since it may be of another crop."""
    scored = {crops[days.disease] for days in levels if days.disease in crops}
    facts: dict[str, Any] = {}
    # The wheat model's result names barley or durum, where it was for one of those.
    named = row and site.crop in SMALL_GRAINS and site.crop in row.reason + row.notes
    if scored and not named:
        facts["crop"] = scored.pop() if len(scored) == 1 else None
    if row and row.facts.get("resistance"):
        assumed = next((n for n in row.notes.splitlines() if n.startswith("Assumed:")), "")
        stored = row.facts
        facts |= {
            "wheat_type": WheatType(stored["wheat_type"]),
            "resistance": None if "cultivar" in assumed else Resistance(stored["resistance"]),
            "corn_residue": None if "residue" in assumed else stored["corn_residue"],
        }
        if stored["flowering_basis"] == FloweringBasis.GIVEN:
            facts["flowering"] = flowering_of(row)
    return replace(site, variety="", previous_crop="", **facts)


def _reread(
    setup: Setup,
    known: Sequence[About],
    records: Mapping[str, SeasonRecord],
    listed: Mapping[str, Site],
) -> tuple[dict[str, Site], list[str]]:
    """Each field's row as it now stands, with the reports read as those of that season's crop.

    A grain test may come back when the field is listed as soybean, or not at all.
    """
    sites = [record.facts for record in records.values()]
    faults, warnings = list[str](), list[str]()
    if setup.config.scouting:
        sites = with_scouting(setup.config.scouting, sites, known, [], faults, warnings)
    rows = {}
    for site in sites:
        now = listed.get(site.id, site)
        sprays = tuple(dict.fromkeys((*now.sprays, *site.sprays)))
        rows[site.id] = replace(
            now, scouting=site.scouting, stages=site.stages, sprays=sprays, ratings=site.ratings
        )
    # A row that suits today's sheet is another season's.
    unsuited = {fault.partition(": ")[0] for fault in setup.faults}
    faults = [fault for fault in faults if fault.partition(": ")[0] in unsuited]
    return rows, faults + [text for text in warnings if text.endswith(OLD_AND_UNLISTED)]
