"""Field trials with their weather predictors, as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from forecaster.models.baseline import BASELINE_PREDICTOR, baseline_probability
from forecaster.models.ensemble import FIELD_INPUTS, Fields
from forecaster.models.measures import Predictor
from forecaster.models.month_day import MonthDay
from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.predictors import Clock
from forecaster.weather.arrays import Bools, Floats, Ints, Times

EPIDEMIC_SEVERITY = 10.0
"""The severity index, in %, from which an epidemic is a major one."""

MOST_TRIALS = 20_000

Texts = NDArray[np.str_]

NAMES_OF: dict[Predictor, list[str]] = {}
for _name, _predictor in PREDICTORS.items():
    NAMES_OF.setdefault(_predictor, []).append(_name)
# No recipe looks further back, and every earlier day would have to be fetched.
OWN_PREDICTORS = [names[-1] for predictor, names in NAMES_OF.items() if predictor.first_day >= -30]
"""The names of those that are worked out for an office's own trials and fields."""
# A trial is left out unless it has the weather of these, the heart of every model.
_ESSENTIAL = "RH.A.PRE14.24H", "RH.A.POST7.24H"
_ROW_ARRAYS = ("ids", "years", "site_years", "flowering", "severity")


@dataclass(frozen=True)
class Trials:
    """Arrays by row. A row is one cultivar class at one place in one year."""

    ids: Texts
    years: Ints
    site_years: Texts
    """Rows with the same text grew at the same place in the same year."""
    flowering: Times
    """As datetime64[D]."""
    fields: Fields
    severity: Floats
    predictors: Mapping[Predictor, Floats]
    """Keyed by `PREDICTORS[name]`, so that every name of a predictor finds it. NaN is missing."""
    clock: Clock = Clock.UTC
    sources: tuple[str, ...] = ()
    """What `source_of` says of each table."""
    us_only: bool = False
    """Every trial is known to have grown in the US."""

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def epidemic(self) -> Bools:
        return self.severity >= EPIDEMIC_SEVERITY

    @property
    def weights(self) -> Floats:
        """Rows of one site-year share their weather, so n of them count as the root of n."""
        _, site_year, sizes = np.unique(self.site_years, return_inverse=True, return_counts=True)
        return np.asarray(sizes[site_year] ** -0.5)

    @property
    def season(self) -> tuple[MonthDay, MonthDay]:
        """The month and day of the earliest and latest flowering."""
        days = [(day.month, day.day) for day in self.flowering.tolist()]
        return min(days), max(days)

    @property
    def baseline(self) -> Floats:
        """The published baseline's probability; NaN without its humidity."""
        humidity = self.predictors.get(PREDICTORS[BASELINE_PREDICTOR], np.full(len(self), np.nan))
        return baseline_probability(humidity, self.fields.resistance)

    def has(self, name: str) -> bool:
        return PREDICTORS[name] in self.predictors

    def share_known(self, name: str) -> float:
        return float(np.isfinite(self.predictors.get(PREDICTORS[name], np.nan)).mean())

    def weather(self, names: Sequence[str]) -> Floats:
        """The named predictors, as (predictor, row)."""
        return np.array([self.predictors[PREDICTORS[name]] for name in names])

    def matrix(self, inputs: Sequence[str]) -> Floats:
        """Predictors and `FIELD_INPUTS` as (row, input), which is how fitting wants them."""
        fields = self.fields.inputs()
        return np.column_stack(
            [fields[n] if n in FIELD_INPUTS else self.predictors[PREDICTORS[n]] for n in inputs]
        )

    def filled(self, names: Sequence[str]) -> "Trials":
        """With only the named predictors, and their medians in place of missing values."""
        complete = {
            PREDICTORS[name]: np.where(np.isnan(values), np.nanmedian(values), values)
            for name, values in zip(names, self.weather(names), strict=True)
        }
        return replace(self, predictors=complete)

    def subset(self, rows: Bools | Ints) -> "Trials":
        return replace(
            self,
            **{name: getattr(self, name)[rows] for name in _ROW_ARRAYS},
            fields=self.fields.subset(rows),
            predictors={predictor: values[rows] for predictor, values in self.predictors.items()},
        )

    @staticmethod
    def concatenate(tables: Sequence["Trials"]) -> "Trials":
        """All the rows, with the predictors that every table has."""
        if len({table.clock for table in tables}) > 1:
            raise ValueError("trials on different clocks cannot be joined")
        shared = [p for p in tables[0].predictors if all(p in t.predictors for t in tables)]
        traits = zip(*(astuple(table.fields) for table in tables), strict=True)
        return Trials(
            **{name: np.concatenate([getattr(t, name) for t in tables]) for name in _ROW_ARRAYS},
            fields=Fields(*map(np.concatenate, traits)),
            predictors={p: np.concatenate([t.predictors[p] for t in tables]) for p in shared},
            clock=tables[0].clock,
            sources=tuple(source for table in tables for source in table.sources),
            us_only=all(table.us_only for table in tables),
        )


def lacks_weather(predictors: Mapping[Predictor, Floats], trials: int) -> Bools:
    unknown = np.full(trials, np.nan)
    values = [predictors.get(PREDICTORS[name], unknown) for name in _ESSENTIAL]
    return np.asarray(np.isnan(values).any(axis=0))


def site_year(latitude: float, longitude: float, year: int) -> str:
    """Plots that lie side by side share their weather, whatever they are called."""
    return f"{latitude:.1f},{longitude:.1f} {year}"
