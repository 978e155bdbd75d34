"""The list of a field's earlier reports, as one reader may see it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from forecaster.publish.report_words import reports_in_words
from forecaster.risk.site import Site
from forecaster.service.forms.entries import OLDEST
from forecaster.service.forms.readers import Field, Reader
from forecaster.settings.reports import Report
from forecaster.store.phone_reports import PhoneReport

MOST_LISTED = 50


@dataclass(frozen=True)
class Earlier:
    day: date
    text: str
    by: str
    own_id: int | None = None
    """Of a report that she may correct."""
    is_withdrawn: bool = False


def earlier_reports(
    field: Field, reader: Reader, stored: Sequence[PhoneReport], today: date
) -> list[Earlier]:
    """The latest first. What she has withdrawn stays in her own list, so she can send it again."""
    names = {about.key: about.name for about in field.diseases}
    corrected = {report.corrects for report in stored}
    listed = [
        Earlier(
            report.findings.seen.day,
            reports_in_words(report.findings.reports(), names),
            "you" if report.reader == reader.email else _name_for_others(report),
            report.id if report.reader == reader.email else None,
            not report.counts,
        )
        for report in reversed(stored)
        if report.counts or (report.reader == reader.email and report.id not in corrected)
    ]
    listed += [
        Earlier(report.day, reports_in_words([report], names), "the office")
        for report in _of_the_tables(field.site)
    ]
    recent = (each for each in listed if today - each.day <= OLDEST)
    return sorted(recent, key=lambda each: each.day, reverse=True)[:MOST_LISTED]


def _name_for_others(report: PhoneReport) -> str:
    """Some sheets have the address in the name's column too."""
    name = report.reader_name
    return name if name and "@" not in name else "another reader"


def _of_the_tables(site: Site) -> Iterator[Report]:
    for seen in site.stages:
        yield Report(site.id, seen.day, seen.stage)
    for count in site.scouting:
        yield Report(site.id, count.day, count=count)
    for spray in site.sprays:
        yield Report(site.id, spray.day, sprayed=True, diseases=spray.against)
    for r in site.ratings:
        yield Report(site.id, r.day, None, None, False, r.diseases, r.severity, r.incidence, r.don)
