"""Head blight at a batch's fields, on one night or on each of a run of nights.

Fields with the same dates are timed together, and a result is made anew only when it changes.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache

from forecaster.crops import CropField
from forecaster.diseases.about import About
from forecaster.diseases.head_blight.case import Case
from forecaster.diseases.head_blight.facts import WheatField
from forecaster.diseases.head_blight.flowering import Dating, dating_key
from forecaster.diseases.head_blight.parameters import Parameters, Span
from forecaster.diseases.head_blight.results import Results
from forecaster.diseases.head_blight.scoring import Crop, FloweringWeather
from forecaster.diseases.head_blight.timing import Standing, Timing, timing_of
from forecaster.diseases.head_blight.wheat import is_near_flowering
from forecaster.diseases.protocol import Located, zones_by_row
from forecaster.diseases.risk import Course, Findings, Risk
from forecaster.models.day_log import DayLog
from forecaster.models.flowering import DailyTemperatures, FloweringEstimate
from forecaster.models.flowering.degree_days import Growth, flowerings_from_degree_days
from forecaster.models.flowering.temperatures import TemperatureLog, usual_latitude
from forecaster.models.levels import Level
from forecaster.weather.station import StationWeather


@dataclass(slots=True)
class _Group:
    """Fields that have one timing."""

    cases: list[Case]
    row: int = 0
    latitude: float = 0
    resting: Standing | None = None
    """What their results rest on, while they are out of season."""

    def rests_on(self, estimate: FloweringEstimate, today: date) -> bool:
        """Whether this leaves it out of season as it was, if nothing else has changed."""
        return (
            (standing := self.resting) is not None
            and standing.flowering == estimate.date
            and standing.flowering_range == (estimate.earliest, estimate.latest)
            and not is_near_flowering(estimate.date, today)
        )


@dataclass(slots=True)
class _Calendar:
    """Fields with the same dates and reports, for which `field` stands."""

    field: CropField
    wheat: WheatField
    season: Span
    together: Sequence[_Group]
    by_weather: Sequence[_Group]
    """The same fields, for the nights on which the weather dates them."""
    groups: Sequence[_Group] = ()
    """Tonight's: one or the other."""
    is_steady: bool = False
    """Degree-days alone date them, and nothing else that is said of them changed overnight."""
    _set_aside: tuple[str, ...] | None = None

    def advance(self, dating: Dating) -> None:
        last_groups, last_set_aside = self.groups, self._set_aside
        self.groups = self.by_weather if dating.reads_weather else self.together
        for group in self.groups if self.groups is not last_groups else ():
            group.resting = None
        reported = self.field.stages or self.field.scouting or self.field.sprays
        self._set_aside = dating.dates_set_aside if dating.warmth_from and not reported else None
        self.is_steady = self._set_aside is not None and self._set_aside == last_set_aside


class WheatAssessor:
    def __init__(self, about: About, parameters: Parameters, fields: Sequence[Located]) -> None:
        self._parameters = parameters
        self._cases = [Case(about, parameters.model, field, row) for field, row in fields]
        self._risks: dict[Case, Risk] = {}
        self._temperatures, self._days = TemperatureLog(), DayLog()
        self._final_estimates: dict[Growth, FloweringEstimate] = {}
        self._zones = cache(lambda rows: zones_by_row(fields, rows))
        alike = defaultdict(list)
        for case, (field, _) in zip(self._cases, fields, strict=True):
            alike[dating_key(field, parameters)].append((case, field))
        self._calendars = [_calendar(parameters, own) for own in alike.values()]

    def __call__(self, weather: StationWeather, now: datetime, detail: bool) -> Findings:
        due: list[tuple[Case, Timing]] = []
        first_dates: dict[Crop, date] = {}
        for group, timing in self._timings(weather, now):
            standing = timing.standing
            if not (why := standing.why_off_season):
                group.resting = None
            elif standing != group.resting:
                group.resting = standing
                for case in group.cases:
                    self._risks[case] = case.unscored(standing, Level.OFF_SEASON, why)
            if not why or (detail and timing.outlook_season):
                first = timing.first_date
                for case in group.cases:
                    due.append((case, timing))
                    first_dates[case.crop] = min(first, first_dates.get(case.crop, first))

        courses: dict[Case, Course] = {}
        if due:
            zones, first = self._zones(weather.record.stations), min(first_dates.values())
            # A local day may begin two days before the UTC day that bears its date.
            read = weather.since(first - timedelta(self._parameters.days_read + 2))
            arrays = FloweringWeather(self._parameters, read, zones, first, now, log=self._days)
            results = Results(arrays, first_dates, weather)
            self._risks |= results.risks([d for d in due if not d[1].standing.why_off_season])
            courses = results.courses(due) if detail else {}
        risks = list(map(self._risks.__getitem__, self._cases))
        return Findings(risks, list(map(courses.get, self._cases)))

    def _timings(self, weather: StationWeather, now: datetime) -> Iterator[tuple[_Group, Timing]]:
        """Of every group, but for some that are sure to rest as they did last night."""
        parameters, zones = self._parameters, self._zones(weather.record.stations)
        temperatures = cache(lambda: self._temperatures.of(weather.record, zones, now.date()))
        by_day: dict[date, list[tuple[_Calendar, Dating, _Group]]] = defaultdict(list)
        for calendar in self._calendars:
            today = calendar.field.today(now)
            dating = Dating(calendar.field, calendar.wheat, parameters, today)
            calendar.advance(dating)
            by_day[today] += [(calendar, dating, group) for group in calendar.groups]

        for today, own in by_day.items():
            priors = self._priors([(d, g) for _, d, g in own], temperatures, today)
            for (calendar, dating, group), prior in zip(own, priors, strict=True):
                if prior and calendar.is_steady and group.rests_on(prior, today):
                    continue
                flowering = dating.flowering(prior, temperatures, group.row, group.latitude)
                field, wheat, season = calendar.field, calendar.wheat, calendar.season
                yield group, timing_of(field, wheat, flowering, parameters, season, today)

    def _priors(
        self,
        groups: Sequence[tuple[Dating, _Group]],
        temperatures: Callable[[], DailyTemperatures],
        today: date,
    ) -> list[FloweringEstimate | None]:
        """Each group's estimate from degree-days, if it may have one."""
        crops = [dating.growth(group.row, group.latitude) for dating, group in groups]
        known = self._final_estimates
        if wanted := [crop for crop in crops if crop and crop not in known]:
            found = flowerings_from_degree_days(temperatures(), wanted, today)
            new = {crop: each for crop, each in zip(wanted, found, strict=True) if each}
            known |= {crop: estimate for crop, estimate in new.items() if estimate.final}
            known = known | new
        return [known.get(crop) if crop else None for crop in crops]


def _calendar(parameters: Parameters, alike: Sequence[tuple[Case, CropField]]) -> _Calendar:
    by_weather: dict[tuple[int, float], _Group] = {}
    for case, field in alike:
        group = _Group([], case.row, field.latitude)
        by_weather.setdefault((case.row, usual_latitude(field.latitude)), group).cases.append(case)
    (case, field), together = alike[0], [_Group([case for case, _ in alike])]
    season = parameters.season_at(field.latitude)
    return _Calendar(field, case.wheat, season, together, list(by_weather.values()))
