"""What is entered in the form for a field. It gets the checks of the scouting table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self, TypeVar

from starlette.datastructures import QueryParams

from forecaster.models.stages import parse_stage
from forecaster.service.forms.readers import Field
from forecaster.settings.reports import Report, rating_fault
from forecaster.settings.scouting import DON, PERCENT
from forecaster.store.phone_reports import Findings
from forecaster.tables import Date, Number
from forecaster.tables.kinds import NO_VALUE, Habits

OLDEST = timedelta(180)
LONGEST_ENTRY = 80
_FIGURES = {
    "severity": ("Severity", PERCENT),
    "incidence": ("Incidence", PERCENT),
    "don": ("DON", DON),
}
_NOTHING = "There is nothing to report yet. Choose a stage, tick a spray or give a rating."

Value = TypeVar("Value")


class FaultyEntries(Exception):
    def __init__(self, faults: Mapping[str, str]) -> None:
        self.faults = faults
        """Sentences, by the name of the entry."""


@dataclass(frozen=True)
class Entries:
    """As they were typed, so that a form with a fault comes back as it was sent."""

    date: str
    stage: str = ""
    written_stage: str = ""
    sprayed: tuple[str, ...] = ()
    disease: str = ""
    severity: str = ""
    incidence: str = ""
    don: str = ""

    @classmethod
    def sent(cls, form: QueryParams, today: str) -> Self:
        names = "date", "stage", "written_stage", "disease", *_FIGURES
        texts = {name: form.get(name, "").strip() for name in names}
        return cls(
            **texts | {"date": texts["date"] or today}, sprayed=tuple(form.getlist("sprayed"))
        )

    @classmethod
    def of(cls, findings: Findings, is_offered: bool) -> Self:
        """`is_offered` says whether its stage is in the form's list."""
        seen = findings.seen
        stage = seen.stage.text if seen.stage else ""
        figures = seen.severity, seen.incidence, seen.don
        return cls(
            seen.day.isoformat(),
            stage if is_offered else "",
            "" if is_offered else stage,
            tuple(findings.sprayed_against or ()),
            min(seen.diseases, default=""),
            *("" if figure is None else f"{figure:g}" for figure in figures),
        )


def read_entries(entries: Entries, field: Field, today: date) -> Findings:
    """Raises `FaultyEntries`, with every fault."""
    site, keys = field.site, {about.key for about in field.diseases}
    faults: dict[str, str] = {}

    def read(name: str, label: str, parse: Callable[[str], Value]) -> Value | None:
        if (text := getattr(entries, name)).casefold() in NO_VALUE:
            return None
        try:
            if len(text) > LONGEST_ENTRY:
                raise ValueError(f"it may have at most {LONGEST_ENTRY} characters")
            return parse(text)
        except ValueError as error:
            faults[name] = _sentence(label, str(error))
            return None

    day = read("date", "Date", lambda text: _past_day(text, today)) or today
    chosen, written = (
        read(name, "Growth stage", lambda text: parse_stage(text, site.crops))
        for name in ("stage", "written_stage")
    )
    if chosen and written and (written.first > chosen.last or chosen.first > written.last):
        faults["stage"] = f"Growth stage: is it {chosen.name} or {written.name}? Give only one."
    if not keys.issuperset(entries.sprayed):
        faults["sprayed"] = "Sprayed: tick only diseases that are listed."
    if entries.disease not in ("", *keys):
        faults["disease"] = "Rating: choose one of the diseases that are listed."

    severity, incidence, don = (
        read(name, label, _reader_of(kind)) for name, (label, kind) in _FIGURES.items()
    )
    is_rated = entries.disease in keys and (severity, incidence, don) != (None,) * 3
    seen = Report(
        site.id.casefold(),
        day,
        written or chosen,
        diseases=frozenset([entries.disease] if is_rated else ()),
        severity=severity,
        incidence=incidence,
        don=don,
    )
    if cause := rating_fault(seen, site, field.diseases):
        faults.setdefault("severity" if is_rated else "disease", _sentence("Rating", cause))
    if not (faults or seen.stage or seen.rating or entries.sprayed):
        faults["stage"] = _NOTHING
    if faults:
        raise FaultyEntries(faults)
    return Findings(seen, frozenset(entries.sprayed) or None)


def _reader_of(kind: Number) -> Callable[[str], float]:
    return lambda text: kind.parse(text, Habits())


def _past_day(text: str, today: date) -> date:
    if (day := Date().parse(text, Habits())) > today:
        raise ValueError("it is in the future. Report a stage or a spray once it has happened")
    if today - day > OLDEST:
        raise ValueError(f"it is over {OLDEST.days} days ago. Is the year right?")
    return day


def _sentence(label: str, cause: str) -> str:
    """A kind of cell words its fault without a subject, as in "must be a number"."""
    subject = "it " if cause.startswith(("is ", "must ", "may ")) else ""
    return f"{label}: {subject}{cause}{'' if cause.endswith('?') else '.'}"
