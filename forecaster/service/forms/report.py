"""The page on which a reader reports on a field."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

from fastapi import Response
from sqlalchemy import Connection
from starlette.datastructures import QueryParams

from forecaster.crops import MAIZE, SMALL_GRAINS, Stage
from forecaster.models.stage_scales import FEEKES
from forecaster.models.stages import stages_of
from forecaster.publish.links import site_link
from forecaster.service.forms.earlier import earlier_reports
from forecaster.service.forms.entries import (
    LONGEST_ENTRY,
    OLDEST,
    Entries,
    FaultyEntries,
    read_entries,
)
from forecaster.service.forms.pages import Notice, Refusal, page, same_page
from forecaster.service.forms.readers import Field, Reader
from forecaster.settings.config import Config
from forecaster.store.phone_reports import PhoneReport, add_report, reports_of, withdraw_report
from forecaster.words import capitalised, full_date

_NOT_HERS = Notice(403, "That is not your report", "You can change only your own reports.")
_DONE = {
    "saved": "Thank you. Your report is saved, and counts from the next hourly update.",
    "withdrawn": "Your report is withdrawn. It stops counting at the next hourly update.",
}


@dataclass(frozen=True)
class ReportPage:
    config: Config
    reader: Reader
    field: Field
    now: datetime

    def show(self, connection: Connection, query: QueryParams) -> Response:
        stored = reports_of(connection, self.field.site.id)
        if wrong := self._own(stored, query.get("correct")):
            stage = wrong.findings.seen.stage
            is_offered = stage is None or stage in stages_of(stage.crop)
            return self._page(stored, Entries.of(wrong.findings, is_offered), str(wrong.id))
        return self._page(stored, Entries(str(self._today)), done=_DONE.get(query.get("done", "")))

    def change(self, connection: Connection, form: QueryParams) -> Response:
        stored, reader = reports_of(connection, self.field.site.id), self.reader
        if unwanted := self._own(stored, form.get("withdraw")):
            withdraw_report(connection, unwanted.id, reader.email, self.now)
            return same_page("done=withdrawn")
        wrong = self._own(stored, form.get("corrects"))
        entries = Entries.sent(form, str(self._today))
        try:
            findings = read_entries(entries, self.field, self._today)
        except FaultyEntries as error:
            return self._page(stored, entries, form.get("corrects", ""), 422, error.faults)
        corrects = wrong.id if wrong else None
        add_report(connection, findings, reader.email, reader.name, self.now, corrects)
        return same_page("done=saved")

    def put_off(self, form: QueryParams, notice: Notice) -> Response:
        """The form as she sent it, so that she need not fill it in again."""
        entries, faults = Entries.sent(form, str(self._today)), {"send": notice.text}
        return self._page(None, entries, form.get("corrects", ""), notice.status, faults)

    @property
    def _today(self) -> date:
        return self.field.site.today(self.now)

    def _own(self, stored: Sequence[PhoneReport], report_id: str | None) -> PhoneReport | None:
        if not report_id:
            return None
        with suppress(StopIteration):
            hers = (report for report in stored if report.reader == self.reader.email)
            return next(report for report in hers if str(report.id) == report_id)
        raise Refusal(_NOT_HERS)

    def _page(
        self,
        stored: Sequence[PhoneReport] | None,
        entries: Entries,
        corrects: str = "",
        status: int = 200,
        faults: Mapping[str, str] | None = None,
        done: str | None = None,
    ) -> Response:
        site, today = self.field.site, self._today
        return page(
            "report.html",
            status,
            title=self.config.title,
            site=site,
            diseases=self.field.diseases,
            reader=self.reader,
            field_page=self._field_page(),
            stages={crop: {s.text: _label(s) for s in stages_of(crop)} for crop in site.crops},
            is_grain=site.small_grain or site.grows(MAIZE),
            first_day=today - OLDEST,
            today=today,
            longest=LONGEST_ENTRY,
            entries=entries,
            corrects=corrects,
            faults=faults or {},
            done=done,
            earlier=stored is not None and earlier_reports(self.field, self.reader, stored, today),
            full_date=full_date,
        )

    def _field_page(self) -> str | None:
        site, diseases = self.field.site, self.field.diseases
        if not (site.public and diseases):
            return None
        return site_link(self.config.site_url or "../", site.id, diseases[0].key)


def _label(stage: Stage) -> str:
    """With its place on the Feekes scale, as in "Headed (Feekes 10.5)"."""
    name = capitalised(stage.name)
    codes = [
        c for c, (first, last) in FEEKES.items() if first <= stage.last and stage.first <= last
    ]
    if len(codes) > 1 and "11" in codes:
        codes.remove("11")
    if stage.crop not in SMALL_GRAINS or not codes:
        return name
    return f"{name} (Feekes {' to '.join(dict.fromkeys((codes[0], codes[-1])))})"
