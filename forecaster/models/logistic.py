"""Logistic equations on statistics of the last days' weather."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property, partial
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from forecaster.disk.toml_file import FileTable
from forecaster.models.disease_file import DiseaseFile, Levels, Sentences, Words
from forecaster.models.inputs import Input
from forecaster.models.local_days import LocalDays
from forecaster.models.logit import expit
from forecaster.models.season import StageSeason
from forecaster.models.shared_days import shared_days
from forecaster.models.windows import write_windows
from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.record import HourlyRecord

LOGISTIC = "logistic"
INTERCEPT = "intercept"
# They are columns of a result, beside the inputs.
_TAKEN = {INTERCEPT, "value", "low", "high", "level", "date", "day", "current", "probability"}
_TAKEN |= {"first_date", "forecast", "scale", "horizon", "case", "baseline", "in_doubt"}
_TAKEN |= {"filled_share", "forecast_share", "probability_low", "probability_high"}

Coefficient = Annotated[float, Field(strict=True, ge=-1e6, le=1e6)]


class Case(FileTable):
    """The equations for one kind of field. What it leaves out, it does not ask of the field."""

    name: Words = ""
    irrigated: bool | None = None
    rows_from_cm: float | None = Field(None, gt=0)
    levels: Levels
    equations: tuple[dict[str, Coefficient], ...] = Field(min_length=1, max_length=20)
    """Each has `intercept`, and a coefficient for each of its inputs."""

    @model_validator(mode="after")
    def _gives_a_probability(self) -> Self:
        if self.levels.high >= 1:
            raise ValueError("levels are probabilities under 1, such as 0.35 for 35%")
        for number, equation in enumerate(self.equations, 1):
            if INTERCEPT not in equation or len(equation) < 2:
                raise ValueError(f"equation {number} needs an {INTERCEPT} and at least one input")
        return self

    @cached_property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys(n for terms in self.equations for n in terms if n != INTERCEPT))

    def fits(self, irrigated: bool | None, row_spacing_cm: float | None) -> bool:
        """A field is dryland, in narrow rows, unless it is known not to be."""
        wide_enough = (row_spacing_cm or 0) >= (self.rows_from_cm or 0)
        return self.irrigated in (None, bool(irrigated)) and wide_enough

    def probability(self, inputs: Mapping[str, Floats]) -> Floats:
        """The mean over the equations of 1 / (1 + exp(-(intercept + sum of b x)))."""
        log_odds = (
            np.asarray(sum(b if name == INTERCEPT else b * inputs[name] for name, b in eq.items()))
            for eq in self.equations
        )
        return np.asarray(sum(map(expit, log_odds)) / len(self.equations))


class LogisticFile(DiseaseFile):
    source: Sentences = ""
    chance: Words = Field("chance of disease", min_length=1)
    """What the probability is, to follow "35%"."""
    explanation: Sentences = ""
    """Which weather raises it."""
    season: StageSeason = StageSeason()
    inputs: dict[str, Input] = Field(min_length=1, max_length=30)
    cases: tuple[Case, ...] = Field(min_length=1, max_length=20)

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        for name in self.inputs:
            if not re.fullmatch(r"[A-Za-z]\w{0,31}", name, re.ASCII) or name in _TAKEN:
                raise ValueError(f"inputs: {name!r} is taken, or is not letters, digits and _")
        used = {name for case in self.cases for name in case.inputs}
        if unknown := sorted(used - self.inputs.keys()):
            raise ValueError(
                f"an equation has {unknown[0]!r}, which is not among the inputs: "
                + ", ".join(self.inputs)
            )
        if unused := sorted(self.inputs.keys() - used):
            raise ValueError(f"inputs: no equation has {unused[0]!r}")
        return self

    @model_validator(mode="after")
    def _every_field_has_one_case(self) -> Self:
        names = [case.name for case in self.cases]
        if len(names) > 1 and ("" in names or len(set(names)) < len(names)):
            raise ValueError("cases: where there are several, each needs a name of its own")
        spacings = {None, *(case.rows_from_cm for case in self.cases)}
        chosen = set()
        for irrigated in (False, True):
            if not any(case.fits(irrigated, None) for case in self.cases):
                kind = "an irrigated" if irrigated else "a dryland"
                raise ValueError(f"cases: none is for {kind} field of unknown row spacing")
            chosen |= {self.case_for(irrigated, cm).name for cm in spacings}
        if unreached := [name for name in names if name not in chosen]:
            raise ValueError(f"cases: {unreached[0]!r} is for the same fields as another")
        return self

    def case_for(self, irrigated: bool | None, row_spacing_cm: float | None) -> Case:
        """Of those that fit, the one that asks most."""
        fitting = (case for case in self.cases if case.fits(irrigated, row_spacing_cm))
        return max(fitting, key=lambda case: (case.irrigated is not None, case.rows_from_cm or 0))


def input_values(
    record: HourlyRecord, inputs: Mapping[str, Input], days: LocalDays
) -> dict[str, Floats]:
    """Each as (place, date); NaN where its window has too little weather."""
    names_by_day: dict[int, list[str]] = defaultdict(list)
    for name, each in inputs.items():
        names_by_day[each.day_ends].append(name)

    def on_one_clock(day_ends: int, offsets: Ints) -> Floats:
        own = [inputs[name] for name in names_by_day[day_ends]]
        daily = shared_days(record, set().union(*(each.reads for each in own)), offsets, day_ends)
        out = np.empty((len(own), days.count, record.stations))
        write_windows(daily, [e.predictor for e in own], (days.first - daily.first_day).days, out)
        return np.ascontiguousarray(out.transpose(0, 2, 1))

    values: dict[str, Floats] = {}
    for day_ends, names in names_by_day.items():
        values.update(zip(names, days.on_each_clock(partial(on_one_clock, day_ends)), strict=True))
    return {name: values[name] for name in inputs}
