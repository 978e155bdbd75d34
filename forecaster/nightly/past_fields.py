"""The fields of a backfill: each as it was in the season that is scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache
from itertools import groupby

from sqlalchemy import Connection

from forecaster.errors import InputError
from forecaster.risk.crop_year import season_of, seasons_of_dates
from forecaster.risk.site import Site
from forecaster.settings.diseases import chosen_diseases, in_use, load_diseases
from forecaster.settings.reports import with_reports
from forecaster.settings.setup import Setup
from forecaster.settings.sites import station_files
from forecaster.store.phone_reports import phoned_stages, standing_reports
from forecaster.store.season_record import SeasonRecord
from forecaster.store.seasons import records_of, save_records
from forecaster.weather.station import FILE, GRID, StationId


@dataclass(frozen=True)
class PastSeason:
    nights: Sequence[datetime]
    sites: Sequence[Site]
    unlike_the_sheet: Sequence[str]
    """The ids of those whose facts are not what the sites file has now."""


def past_seasons(
    connection: Connection,
    setup: Setup,
    nights: Sequence[datetime],
    now: datetime,
    replace_facts: bool,
) -> list[PastSeason]:
    """The nights, divided where a season turns. A field's facts are stored if it has none."""
    by_latitude = sorted(setup.sites, key=lambda site: site.latitude)
    outermost = by_latitude[:1] + by_latitude[-1:]

    def day(night: datetime) -> date:
        return night.astimezone(setup.zone).date()

    seasons = []
    for _, part in groupby(nights, lambda night: [season_of(s, day(night)) for s in outermost]):
        own = list(part)
        sites, unlike = _fields_on(connection, setup, day(own[0]), now, replace_facts)
        seasons.append(PastSeason(own, with_reports(sites, standing_reports(connection)), unlike))
    return seasons


def with_diseases_of(setup: Setup, sites: Sequence[Site]) -> Setup:
    """An earlier season may have had a crop that no field has now."""
    if {site.crop for site in sites} <= {site.crop for site in setup.sites}:
        return setup
    problems: list[str] = []
    known = load_diseases(setup.folder, setup.config, problems)
    chosen = chosen_diseases(setup.folder, setup.config, known, problems)
    if problems:
        raise InputError(*problems)
    return replace(setup, diseases=in_use(setup.config, chosen, sites))


def _fields_on(
    connection: Connection, setup: Setup, day: date, now: datetime, replace_facts: bool
) -> tuple[list[Site], list[str]]:
    stored: Mapping[str, SeasonRecord] = {
        record.facts.id: record
        for season in (day.year - 1, day.year)
        for record in records_of(connection, season)
        if season_of(record.facts, day) == season
    }

    @cache
    def is_usable(station: StationId | None) -> bool:
        if station and station.source == FILE:
            return bool(station_files(station, setup.folder))
        return not (station and station.source == GRID and not setup.config.grid)

    sites, unlike, revised = [], [], []
    phoned = phoned_stages(connection)
    for row in setup.sites:
        listed = SeasonRecord.of(row, season_of(row, day), assumed=True)
        record, today = stored.get(row.id), row.today(now)
        if record and record.is_open_to(row, today, phoned.get(row.id.casefold(), ())):
            # The nightly run keeps this season's record, and this may be another config.
            record = record.corrected(row, today, ratings_stand=True)
        else:
            record = _brought_up_to_date(record, row, today, replace_facts) if record else listed
            revised += [record] * (record != stored.get(row.id))
        site = record.site
        sites.append(site if is_usable(site.station) else replace(site, station=row.station))
        unlike += [row.id] * (record.facts != listed.facts)
    save_records(connection, revised)

    ids = {row.id for row in setup.sites}
    sites += [
        record.site
        for id_, record in stored.items()
        if id_ not in ids and record.is_over(record.facts.today(now))
        if is_usable(record.facts.station)
    ]
    return sites, unlike


def _brought_up_to_date(
    record: SeasonRecord, row: Site, today: date, replace_facts: bool
) -> SeasonRecord:
    """Facts that were only assumed give way to a row with that season's dates."""
    if replace_facts or (record.assumed and record.season in seasons_of_dates(row).values()):
        record = replace(record, facts=SeasonRecord.of(row, record.season).facts)
        record = replace(record, assumed=not replace_facts)
    return record.completed(row, today, ratings_stand=False)
