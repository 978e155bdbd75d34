"""A disease whose chance is given by logistic equations on the last weeks' weather."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Annotated, Any

import numpy as np
from typing_extensions import TypedDict

from forecaster.crops import CropField
from forecaster.diseases.about import Measure, Scale
from forecaster.diseases.daily import Scores, describe
from forecaster.diseases.daily_season import CropSeason
from forecaster.diseases.display import Column, Display, Passage
from forecaster.diseases.feed_types import says
from forecaster.diseases.humidity_doubt import SATURATED_DAYS
from forecaster.diseases.page import record_passages
from forecaster.diseases.published import PublishedRule, after_silence
from forecaster.diseases.risk import DECIMALS, Risk
from forecaster.models.inputs import Input, amount
from forecaster.models.local_days import CALENDAR, LocalDays
from forecaster.models.logistic import INTERCEPT, Case, LogisticFile, input_values
from forecaster.models.shared_days import known_span
from forecaster.weather.interpolation import MAX_GAP_HOURS
from forecaster.weather.record import HUMIDITY, HourlyRecord
from forecaster.weather.wetness import WetnessRule


class _Properties(TypedDict):
    case: Annotated[str, says("The kind of field that it was scored as")]


@dataclass(frozen=True, slots=True)
class _CaseFacts:
    crop: str

    def properties(self, risk: Risk, us_units: bool) -> Mapping[str, Any]:
        return _Properties(case=risk.case)

    def particulars(self, risk: Risk) -> Mapping[str, str]:
        return {"Crop": self.crop.capitalize(), "Scored as": risk.case}

    def stored(self, risk: Risk) -> Mapping[str, Any]:
        return {"case": risk.case}


class Logistic(PublishedRule):
    file_type = LogisticFile

    def __init__(self, file: LogisticFile, wetness: WetnessRule) -> None:
        self.file, self.season = file, CropSeason(file.name, file.crop, file.season, file.stages)
        self._scales = {c.name: Scale(c.levels.cut_points, case=c.name) for c in file.cases}
        usual = self._scales[file.case_for(None, None).name]
        chance = file.chance.replace("{", "{{").replace("}", "}}")
        measure = Measure("probability", f"{{}} {chance}", 1, percent=True, digits=0)
        days = max(each.days for each in file.inputs.values())
        self.about = replace(
            describe(file, measure, days, usual.cut_points),
            source=file.source,
            season=file.season.description,
            variables=frozenset().union(*(each.reads for each in file.inputs.values())),
            scales=(usual, *(scale for scale in self._scales.values() if scale is not usual)),
            properties=_Properties if len(file.cases) > 1 else None,
            display=Display(
                heading="Chance",
                summary=f"The {file.chance}, from the last {days} days' weather in {file.crop}.",
                columns=tuple(map(Column, file.inputs)),
                no_drivers=file.explanation,
            ),
        )
        self.drier_matters = any(
            _rises_in_dry_air(file.inputs[name], coefficient)
            for case in file.cases
            for equation in case.equations
            for name, coefficient in equation.items()
            if name != INTERCEPT
        )
        # Or whether a low stands would depend on how much weather happened to be loaded.
        self.lead_in_days = SATURATED_DAYS * self.drier_matters

    def what_matters(self, field: CropField) -> object:
        return self._case(field).name, self._assumed(field)

    def scale_of(self, field: CropField) -> Scale:
        return self._scales[self._case(field).name]

    def reads(self, field: CropField) -> Collection[str]:
        return set().union(*(self.file.inputs[name].reads for name in self._case(field).inputs))

    def score(
        self,
        record: HourlyRecord,
        fields: Sequence[CropField],
        first_date: date,
        days: int,
        now: datetime,
        interval: bool,
    ) -> Scores:
        local = LocalDays([field.zone for field in fields], first_date, days)
        rows_by_kind: dict[object, list[int]] = defaultdict(list)
        for row, field in enumerate(fields):
            rows_by_kind[field.irrigated, field.row_spacing_cm].append(row)
        inputs = input_values(record, self.file.inputs, local)

        value = np.empty((len(fields), days))
        for rows in rows_by_kind.values():
            case = self._case(field := fields[rows[0]])
            first, last = known_span(record, self.reads(field))
            window = max(self.file.inputs[name].days for name in case.inputs)
            # Missing hours are forgiven within the record, but not before it or past its forecast.
            begins_late = local.hours_left(first, record.first_day, CALENDAR) < 24 * (window - 1)
            ends_early = local.hours_left(last, record.first_day, CALENDAR) > MAX_GAP_HOURS
            found = case.probability(inputs)
            is_low = found.round(DECIMALS) < case.levels.cut_points.moderate
            unscored = begins_late | (ends_early & local.ahead_of(now))
            unscored |= is_low & after_silence(local, record, last, now)
            value[rows] = np.where(unscored, np.nan, found)[rows]
        return Scores(value, columns=inputs)

    def explain(self, risk: Risk, field: CropField, figures: Mapping[str, float]) -> Risk:
        by_days = defaultdict(list)
        for name in self._case(field).inputs:
            each = self.file.inputs[name]
            by_days[each.days].append(f"{each.description}: {_written(each, figures[name])}")
        reason = " ".join(
            f"Over the last {f'{days} days' if days > 1 else 'day'}, {'; '.join(parts)}."
            for days, parts in by_days.items()
        )
        facts = _CaseFacts(self.about.crop) if self.about.properties else None
        return risk._replace(reason=reason, notes=self._assumed(field), facts=facts)

    def field_notes(self, field: CropField) -> tuple[str, ...]:
        return self._assumed(field) + super().field_notes(field)

    def explain_model(self) -> list[Passage]:
        file = self.file
        terms = {
            name: f"Over the last {each.days} days, the {each.description} [{each.unit}]"
            for name, each in file.inputs.items()
        }
        text = f"p is the {file.chance}, and L(x) = 1 / (1 + exp(-x)). {file.explanation}"
        return [
            Passage(heading="The model", text=text.strip()),
            *(Passage(text=c.name and f"{c.name}:", equations=_equations(c)) for c in file.cases),
            Passage(terms=terms),
            *record_passages(self.about, file.record),
        ]

    def _case(self, field: CropField) -> Case:
        return self.file.case_for(field.irrigated, field.row_spacing_cm)

    def _assumed(self, field: CropField) -> tuple[str, ...]:
        cases, notes = self.file.cases, []
        if field.irrigated is None and any(case.irrigated is not None for case in cases):
            notes.append("Irrigation is not given, so the field is taken to be dryland.")
        wide = self.file.case_for(field.irrigated, np.inf)
        if field.row_spacing_cm is None and wide.rows_from_cm:
            notes.append("The row spacing is not given, so the rows are taken to be narrow.")
        return tuple(notes)


def _rises_in_dry_air(each: Input, coefficient: float) -> bool:
    if each.reads.isdisjoint(HUMIDITY):
        return False
    # Only the plainest inputs are sure to fall with the humidity.
    falls = each.of in HUMIDITY and each.at_most is None and each.below is None
    return coefficient < 0 or not falls or each.statistic in ("daily_range", "daily_sd")


def _written(each: Input, value: float) -> str:
    steps = 1 if each.unit == "%" else 10
    text = amount(round(value * steps) / steps, each.unit)
    if each.is_a_temperature:
        return f"{text} ({value * 1.8 + 32:.0f} °F)"
    return f"{text} ({value * 2.237:.0f} mph)" if each.unit == "m/s" else text


def _equations(case: Case) -> list[str]:
    def log_odds(equation: Mapping[str, float]) -> str:
        slopes = (f" {'+-'[b < 0]} {abs(b)} {n}" for n, b in equation.items() if n != INTERCEPT)
        return f"L({equation[INTERCEPT]}{''.join(slopes)})"

    if len(case.equations) == 1:
        return [f"p = {log_odds(case.equations[0])}"]
    names = [f"p{number}" for number in range(1, len(case.equations) + 1)]
    parts = [f"{name} = {log_odds(each)}" for name, each in zip(names, case.equations, strict=True)]
    return [*parts, f"p = ({' + '.join(names)}) / {len(names)}"]
