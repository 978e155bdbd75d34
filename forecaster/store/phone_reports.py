"""Reports made from a phone. One that is corrected or withdrawn is kept, and no longer counts."""

import logging
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from sqlalchemy import (
    JSON,
    Column,
    ColumnElement,
    Connection,
    Date,
    Double,
    Integer,
    Table,
    Text,
    select,
    update,
)

from forecaster.crops import Stage, StageReport
from forecaster.errors import InputError
from forecaster.models.stages import parse_stage
from forecaster.settings.reports import Report, with_reports
from forecaster.settings.setup import Setup
from forecaster.store.schema import UtcTime, metadata
from forecaster.store.unsubscribed import load_unsubscribed

log = logging.getLogger(__name__)

phone_reports = Table(
    "phone_reports",
    metadata,
    Column("id", Integer, primary_key=True),
    # Case-folded, as is the reader's address.
    Column("site", Text, nullable=False, index=True),
    Column("day", Date, nullable=False),
    # The stage's crop is kept with it, since the site may grow another next year.
    Column("crop", Text),
    Column("stage", Text),
    # The keys of the diseases. An empty list is a spray against any.
    Column("sprayed_against", JSON(none_as_null=True)),
    Column("rated", Text),
    Column("severity", Double),
    Column("incidence", Double),
    Column("don", Double),
    Column("reader", Text, nullable=False, index=True),
    Column("reader_name", Text, nullable=False),
    Column("made_at", UtcTime, nullable=False),
    Column("corrects", Integer),
    Column("withdrawn_at", UtcTime),
    Column("withdrawn_by", Text),
)
_STANDING = phone_reports.c.withdrawn_at.is_(None)
_EARLIEST_ZONE = timedelta(hours=14)


@dataclass(frozen=True, slots=True)
class Findings:
    """What one form says of a field on one day."""

    seen: Report
    """Its stage and its rating."""
    sprayed_against: frozenset[str] | None = None
    """None if it was not sprayed."""

    def reports(self) -> Iterator[Report]:
        yield self.seen
        if (against := self.sprayed_against) is not None:
            yield Report(self.seen.site, self.seen.day, sprayed=True, diseases=against)


@dataclass(frozen=True, slots=True)
class PhoneReport:
    id: int
    findings: Findings
    reader: str
    reader_name: str
    made_at: datetime
    corrects: int | None
    """The id of the report whose place it took."""
    withdrawn_at: datetime | None
    withdrawn_by: str | None

    @property
    def counts(self) -> bool:
        return self.withdrawn_at is None


def standing_reports(connection: Connection) -> list[Report]:
    """Those that were neither corrected nor withdrawn."""
    return [part for made in _load(connection, _STANDING) for part in made.findings.reports()]


def phoned_stages(connection: Connection) -> dict[str, list[StageReport]]:
    """By case-folded id."""
    stages: dict[str, list[StageReport]] = {}
    for report in standing_reports(connection):
        if report.stage:
            stages.setdefault(report.site, []).append(StageReport(report.day, report.stage))
    return stages


def with_stored_reports(connection: Connection, setup: Setup) -> Setup:
    """With the phone reports added to its sites, and without readers who have unsubscribed."""
    reports = standing_reports(connection)
    gone = load_unsubscribed(connection)
    return replace(
        setup,
        sites=with_reports(setup.sites, reports) if reports else setup.sites,
        subscribers=[row for row in setup.subscribers if row.email.casefold() not in gone],
    )


def reports_of(connection: Connection, site_id: str) -> list[PhoneReport]:
    """In the order of their making."""
    return list(_load(connection, phone_reports.c.site == site_id.casefold()))


def reports_between(
    connection: Connection, first: date, last: date, sites: Collection[str]
) -> list[PhoneReport]:
    """With no sites, all are meant."""
    wanted = [phone_reports.c.site.in_([site.casefold() for site in sites])] if sites else []
    return list(_load(connection, phone_reports.c.day.between(first, last), *wanted))


def add_report(
    connection: Connection,
    findings: Findings,
    reader: str,
    reader_name: str,
    now: datetime,
    corrects: int | None = None,
) -> None:
    """Sending the same again, as a double tap does, changes nothing."""
    seen, against = findings.seen, findings.sprayed_against
    hers = [report for report in reports_of(connection, seen.site) if report.reader == reader]
    # From a page that was left open, she may correct what she has corrected already.
    for report in hers:
        if corrects and report.corrects == corrects:
            corrects = report.id
    same = next((r.id for r in hers if r.counts and r.findings == findings), None)
    if corrects and corrects != same:
        withdraw_report(connection, corrects, reader, now)
    if same:
        return
    row = phone_reports.insert().values(
        site=seen.site,
        day=seen.day,
        crop=seen.stage and seen.stage.crop,
        stage=seen.stage and seen.stage.name,
        sprayed_against=None if against is None else sorted(against),
        rated=min(seen.diseases, default=None),
        severity=seen.severity,
        incidence=seen.incidence,
        don=seen.don,
    )
    connection.execute(
        row.values(reader=reader, reader_name=reader_name, made_at=now, corrects=corrects)
    )


def withdraw_report(connection: Connection, report_id: int, by: str, now: datetime) -> None:
    withdrawn = update(phone_reports).values(withdrawn_at=now, withdrawn_by=by)
    connection.execute(withdrawn.where(_numbered(connection, report_id), _STANDING))


def reinstate_report(connection: Connection, report_id: int) -> None:
    reinstated = update(phone_reports).values(withdrawn_at=None, withdrawn_by=None)
    connection.execute(reinstated.where(_numbered(connection, report_id)))


def withdraw_misdated_reports(connection: Connection, now: datetime) -> None:
    """While the clock was ahead, the form offered a date that has yet to come in any zone."""
    withdrawn = update(phone_reports).values(withdrawn_at=now, withdrawn_by="a wrong clock")
    to_come = phone_reports.c.day > (now + _EARLIEST_ZONE).date()
    connection.execute(withdrawn.where(to_come, _STANDING))


def _numbered(connection: Connection, report_id: int) -> ColumnElement[bool]:
    one = phone_reports.c.id == report_id
    if connection.scalar(select(phone_reports.c.id).where(one)) is None:
        raise InputError(f"There is no report {report_id}. `forecaster reports list` shows them.")
    return one


def _load(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[PhoneReport]:
    query = select(phone_reports).where(*conditions).order_by(phone_reports.c.id)
    for row in connection.execute(query):
        seen = Report(
            row.site,
            row.day,
            _stage(row.id, row.crop, row.stage) if row.stage else None,
            diseases=frozenset([row.rated] if row.rated else ()),
            severity=row.severity,
            incidence=row.incidence,
            don=row.don,
        )
        against = None if row.sprayed_against is None else frozenset(row.sprayed_against)
        yield PhoneReport(
            row.id,
            Findings(seen, against),
            row.reader,
            row.reader_name,
            row.made_at,
            row.corrects,
            row.withdrawn_at,
            row.withdrawn_by,
        )


def _stage(report_id: int, crop: str, name: str) -> Stage | None:
    """One that this release no longer knows fails alone."""
    try:
        return parse_stage(name, (crop,))
    except ValueError as error:
        log.warning("The stage in phone report %d is not used: %s", report_id, error)
        return None
