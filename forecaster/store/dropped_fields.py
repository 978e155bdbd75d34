"""Reports that reach the scouting table after their field has left the sites file.

A grain test may come back in winter, when the sheet already lists next year's fields.
"""

from collections import defaultdict
from datetime import datetime

from sqlalchemy import Connection, select

from forecaster.errors import InputError
from forecaster.settings.diseases import load_diseases
from forecaster.settings.scouting import with_scouting
from forecaster.settings.setup import Setup
from forecaster.store.season_record import SeasonRecord
from forecaster.store.seasons import field_seasons, load_records, save_records


def save_reports_of_dropped_fields(connection: Connection, setup: Setup, now: datetime) -> None:
    """For this season and the last. A row that is deleted afterwards stays in its season."""
    # A row that names no site is always a fault or a warning, so most nights read nothing here.
    if not (setup.config.scouting and (setup.faults or setup.warnings)):
        return
    if not (by_season := _dropped(connection, setup, now.year - 1)):
        return
    known = [disease.about for disease in load_diseases(setup.folder, setup.config, [])]
    for records in by_season.values():
        problems: list[str] = []
        fields = [record.facts for record in records]
        try:
            rows = with_scouting(setup.config.scouting, fields, known, problems, [], [])
        except InputError as error:
            problems += error.problems
        # The service is running on its last valid settings, and has said so.
        if problems:
            return
        completed = (
            record.completed(row, row.today(now), ratings_stand=False)
            for record, row in zip(records, rows, strict=True)
        )
        changed = [new for new, old in zip(completed, records, strict=True) if new != old]
        save_records(connection, changed)


def _dropped(connection: Connection, setup: Setup, since: int) -> dict[int, list[SeasonRecord]]:
    listed = {site.id.casefold() for site in setup.sites}
    recent = select(field_seasons.c.site).where(field_seasons.c.season >= since).distinct()
    ids = [id_ for id_ in connection.scalars(recent) if id_.casefold() not in listed]
    by_season = defaultdict(list)
    for records in load_records(connection, ids).values():
        for season, record in records.items():
            if season >= since:
                by_season[season].append(record)
    return by_season
