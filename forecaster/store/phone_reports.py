"""Reports made from a phone. One that is corrected or withdrawn is kept, and no longer counts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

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
)

from forecaster.models.stages import parse_stage
from forecaster.settings.reports import Report, with_reports
from forecaster.settings.setup import Setup
from forecaster.store.schema import UtcTime, metadata
from forecaster.store.unsubscribed import load_unsubscribed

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


def with_stored_reports(connection: Connection, setup: Setup) -> Setup:
    """With the phone reports added to its sites, and without readers who have unsubscribed."""
    reports = [part for r in _load(connection, _STANDING) for part in r.findings.reports()]
    gone = load_unsubscribed(connection)
    return replace(
        setup,
        sites=with_reports(setup.sites, reports) if reports else setup.sites,
        subscribers=[row for row in setup.subscribers if row.email.casefold() not in gone],
    )


def _load(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[PhoneReport]:
    query = select(phone_reports).where(*conditions).order_by(phone_reports.c.id)
    for row in connection.execute(query):
        seen = Report(
            row.site,
            row.day,
            parse_stage(row.stage, (row.crop,)) if row.stage else None,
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
