"""A daily disease at a batch's fields, night after night.

Fields with the same dates share a season, and fields with the same weather share a score.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from forecaster.crops import CropField
from forecaster.diseases.daily_findings import findings
from forecaster.diseases.daily_sprays import PROTECTS_FOR, after_sprays
from forecaster.diseases.protocol import Located, zones_by_row
from forecaster.diseases.reported import coming_spray_notes
from forecaster.diseases.risk import Course, Findings, Risk, SprayWindow
from forecaster.diseases.warmth_season import Planted, why_outside
from forecaster.models.flowering.temperatures import DailyTemperatures, TemperatureLog
from forecaster.models.levels import Level
from forecaster.weather.station import StationWeather

if TYPE_CHECKING:
    from forecaster.diseases.daily import DailyDisease

Temperatures = Callable[[], DailyTemperatures]


class _Member(NamedTuple):
    place: int
    """Among the fields."""
    field: CropField
    row: int
    latitude: int
    score: int
    """Which of the distinct scores is its own."""


class _Remarks(NamedTuple):
    """What a field's dates add to any result."""

    notes: tuple[str, ...]
    window: SprayWindow | None


@dataclass(frozen=True, slots=True)
class _Scored:
    field: CropField
    row: int
    caveats: tuple[str, ...]


class DailyAssessor:
    def __init__(self, disease: "DailyDisease", fields: Sequence[Located]) -> None:
        self._disease, self._count = disease, len(fields)
        self._temperatures = TemperatureLog()
        self._zones = cache(lambda rows: zones_by_row(fields, rows))
        self._scored: list[_Scored] = []
        self._off_season = cache(partial(_off_season, disease))
        self._sprayed: dict[date, list[_Member]] = defaultdict(list)
        self._before_sprays: dict[date, dict[int, str]] = {}
        scores: dict[Hashable, int] = {}
        calendars: dict[Hashable, list[_Member]] = defaultdict(list)
        for place, (field, row) in enumerate(fields):
            caveats = disease.place_caveats(field)
            score = scores.setdefault((row, disease.what_matters(field), caveats), len(scores))
            if score == len(self._scored):
                self._scored.append(_Scored(field, row, caveats))
            member = _Member(place, field, row, round(field.latitude), score)
            calendars[disease.calendar_key(field)].append(member)
            for spray in field.sprays:
                self._sprayed[spray.day].append(member)
        self._calendars = list(calendars.values())

    def __call__(self, weather: StationWeather, now: datetime, detail: bool) -> Findings:
        zones = self._zones(weather.record.stations)
        temperatures = cache(lambda: self._temperatures.of(weather.record, zones, now.date()))
        risks: dict[int, Risk] = {}
        courses: list[Course | None] = [None] * self._count
        due = []
        for members, remarks, why in self._seasons(now, temperatures):
            if why:
                risks |= dict.fromkeys([m.place for m in members], self._off_season(why, remarks))
            else:
                due.append((members, remarks))

        wanted = {member.score for members, _ in due for member in members}
        scores = self._scores(wanted, weather, now, detail)
        for members, remarks in due:
            for place, _, _, _, score in members:
                risks[place], courses[place] = scores[score]
            for member in members if members[0].field.sprays or any(remarks) else ():
                risk = risks[member.place]
                risk = risk._replace(notes=remarks.notes + risk.notes, window=remarks.window)
                risks[member.place] = self._with_sprays(risk, member, now, temperatures)
        return Findings(list(map(risks.__getitem__, range(self._count))), courses)

    def _seasons(
        self, now: datetime, temperatures: Temperatures
    ) -> Iterator[tuple[Sequence[_Member], _Remarks, str]]:
        """All the fields in groups, each with why it is out of season, if it is."""
        disease, season = self._disease, self._disease.season
        by_warmth = defaultdict(list)
        for members in self._calendars:
            field = members[0].field
            today, window = field.today(now), None
            if disease.about.spray:
                window = disease.spray_window(season.dated(field, today), today)
            remarks = _Remarks(season.notes(field, today), window)
            if isinstance(verdict := season.verdict(field, today), str):
                yield members, remarks, verdict
            else:
                by_warmth[today].append((members, remarks, verdict))

        for today, own in by_warmth.items():
            crops = [Planted(day, m.row, m.latitude) for members, _, day in own for m in members]
            reasons = iter(self._by_warmth(crops, today, temperatures))
            for members, remarks, _ in own:
                by_reason = defaultdict(list)
                for member, why in zip(members, reasons, strict=False):
                    by_reason[why].append(member)
                yield from ((alike, remarks, why) for why, alike in by_reason.items())

    def _with_sprays(
        self, risk: Risk, member: _Member, now: datetime, temperatures: Temperatures
    ) -> Risk:
        field, today = member.field, member.field.today(now)
        if coming := coming_spray_notes(field, risk.disease, today):
            risk = risk._replace(notes=coming + risk.notes)
        if not field.sprays or self._disease.restarts_after_spray:
            return risk
        return after_sprays(risk, field, today, partial(self._why_off_season, member, temperatures))

    def _why_off_season(self, member: _Member, temperatures: Temperatures, day: date) -> str:
        """On a day that a spray looks back to. All that were sprayed with it are answered too."""
        if day not in self._before_sprays:
            members = self._sprayed[day + PROTECTS_FOR]
            verdicts = [self._disease.season.verdict(m.field, day) for m in members]
            pairs = list(zip(members, verdicts, strict=True))
            crops = [Planted(v, m.row, m.latitude) for m, v in pairs if isinstance(v, date)]
            reasons = iter(self._by_warmth(crops, day, temperatures))
            self._before_sprays[day] = {
                m.place: next(reasons) if isinstance(v, date) else v for m, v in pairs
            }
        return self._before_sprays[day][member.place]

    def _by_warmth(self, crops: list[Planted], day: date, temperatures: Temperatures) -> list[str]:
        span = self._disease.season.degree_days
        return why_outside(span, crops, day, temperatures()) if span and crops else []

    def _scores(
        self, wanted: set[int], weather: StationWeather, now: datetime, detail: bool
    ) -> dict[int, tuple[Risk, Course | None]]:
        due = {score: self._scored[score] for score in sorted(wanted)}
        if not due:
            return {}
        rows = weather.select([each.row for each in due.values()])
        found = findings(self._disease, rows, [each.field for each in due.values()], now, detail)
        risks = map(_with_place_caveats, found.risks, (each.caveats for each in due.values()))
        return dict(zip(due, zip(risks, found.courses, strict=True), strict=True))


def _off_season(disease: "DailyDisease", why: str, remarks: _Remarks) -> Risk:
    return Risk(disease.about, Level.OFF_SEASON, why, notes=remarks.notes, window=remarks.window)


def _with_place_caveats(risk: Risk, lasting: tuple[str, ...]) -> Risk:
    if not lasting or risk.level <= Level.NO_DATA:
        return risk
    return risk._replace(caveats=risk.caveats + lasting, place_caveats=lasting)
