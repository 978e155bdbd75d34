"""Reports from phones, as rows."""

from collections.abc import Collection
from datetime import date
from typing import Any

from sqlalchemy import Connection

from forecaster.export.rows import Rows
from forecaster.store.phone_reports import PhoneReport, reports_between

_COLUMNS = (
    *("report", "site", "date", "stage", "sprayed", "sprayed_against"),
    *("disease", "severity", "incidence", "don"),
    *("reader", "name", "made_at", "counts", "corrects", "withdrawn_at", "withdrawn_by"),
)


def report_rows(connection: Connection, first: date, last: date, sites: Collection[str]) -> Rows:
    """Those that no longer count are among them."""
    reports = reports_between(connection, first, last, sites)
    return Rows(_COLUMNS, len(reports), map(_row, reports))


def _row(report: PhoneReport) -> tuple[Any, ...]:
    seen, against = report.findings.seen, report.findings.sprayed_against
    return (
        *(report.id, seen.site, seen.day, seen.stage and seen.stage.text),
        *(against is not None, "; ".join(sorted(against or ()))),
        *(min(seen.diseases, default=None), seen.severity, seen.incidence, seen.don),
        *(report.reader, report.reader_name, report.made_at, report.counts, report.corrects),
        *(report.withdrawn_at, report.withdrawn_by),
    )
