"""Field trials with their weather predictors, as in the table of Shah et al. (2021)."""

import hashlib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from forecaster.crops import WheatType
from forecaster.models.baseline import BASELINE_PREDICTOR, baseline_probability
from forecaster.models.ensemble import FIELD_INPUTS, Fields
from forecaster.models.measures import Predictor, Statistic
from forecaster.models.month_day import MonthDay
from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.predictors import Clock
from forecaster.settings.sites import RESISTANCES, WHEAT_TYPES
from forecaster.sources.regions import US_STATES
from forecaster.tables import YES_OR_NO, Choice, Column, Date, Number, Table, Text, read_table
from forecaster.weather.arrays import Bools, Floats, Ints, Times
from forecaster.weather.variables import (
    DEW_POINT,
    DEW_POINT_DEPRESSION,
    RAIN,
    RH,
    TEMPERATURE,
    VPD,
)

EPIDEMIC_SEVERITY = 10.0
"""The severity index, in %, from which an epidemic is a major one."""

MOST_TRIALS = 20_000

Texts = NDArray[np.str_]

_PUBLIC_CHECKSUM = "6fa1cf97428bb2d4"
_PUBLIC_CREDIT = (
    "Shah, De Wolf, Paul and Madden (2021, PLoS Computational Biology 17:e1008831; "
    "doi:10.5061/dryad.fn2z34trv), from trials by collaborators of the US Wheat & Barley Scab "
    "Initiative"
)

TRAIT_COLUMNS = {
    "wheat_type": Column("type", Choice(WHEAT_TYPES), required=True, aliases=("wheat_type",)),
    "resistance": Column("resist", Choice(RESISTANCES), required=True, aliases=("resistance",)),
    "corn_residue": Column(
        "corn", YES_OR_NO, required=True, aliases=("corn_residue", "maize_residue")
    ),
}
"""By their names in the sites file."""
_OUTCOME_COLUMNS = (
    Column("fdate", Date(), required=True, aliases=("flowering",)),
    Column("year", Number(1900, 2200, whole=True)),
    Column("state", Text()),
    Column("location", Text(), required=True, aliases=("site",)),
    Column("S", Number(0, 100), required=True, aliases=("severity",)),
)
_PLAUSIBLE = {
    TEMPERATURE: Number(-50, 45),
    DEW_POINT: Number(-60, 40),
    RH: Number(1, 105, units=("%",)),
    DEW_POINT_DEPRESSION: Number(-2, 60),
    VPD: Number(-0.2, 10),
    RAIN: Number(0, 5000),
}

_NAMES_OF: dict[Predictor, list[str]] = {}
for _name, _predictor in PREDICTORS.items():
    _NAMES_OF.setdefault(_predictor, []).append(_name)
# No recipe looks further back, and every earlier day would have to be fetched.
OWN_PREDICTORS = [names[-1] for predictor, names in _NAMES_OF.items() if predictor.first_day >= -30]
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


def source_of(path: Path) -> str:
    """A table's name and checksum, for a model's provenance; the public one has its credit too."""
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
    source = f"{path.name} (SHA-256 {checksum})"
    return f"{source}: {_PUBLIC_CREDIT}" if checksum == _PUBLIC_CHECKSUM else source


def read_trials(path: Path) -> Trials:
    """A table of outcomes and ready-made predictors, which are taken to be on the UTC clock."""
    columns = [*TRAIT_COLUMNS.values(), *_OUTCOME_COLUMNS]
    table, predictors = read_trial_table(path, columns, (n[0] for n in _NAMES_OF.values()))
    years = _years(table)
    places = zip(table["state"], table["location"], years, strict=True)
    return Trials(
        ids_in(table),
        np.array(years),
        np.array([_as_compared(f"{state or ''} {place} {year}") for state, place, year in places]),
        np.array(table["fdate"], "datetime64[D]"),
        _fields(table),
        table.numbers("S"),
        predictors,
        sources=(source_of(path),),
        us_only={(state or "").upper() for state in table["state"]} <= US_STATES,
    )


def read_trial_table(
    path: Path, columns: Sequence[Column], names: Iterable[str]
) -> tuple[Table, dict[Predictor, Floats]]:
    """The table with `id` and `columns`, and those of the named predictors that it has."""
    wanted = {name: PREDICTORS[name] for name in names}
    weather = [Column(name, plausible(p), aliases=_NAMES_OF[p]) for name, p in wanted.items()]
    table = read_table(path, [Column("id", Text()), *columns, *weather], others="ignore")
    if not table.rows:
        table.problems.append(f"{path}: there are no trials in it")
    table.raise_problems()
    return table, {p: table.numbers(name) for name, p in wanted.items() if name in table}


def plausible(predictor: Predictor) -> Number:
    """Wide limits, which catch -9999 for missing, Fahrenheit, and humidity as a fraction."""
    measure, days = predictor.measure, predictor.days
    if measure.conditions:
        return Number(0, 24 * (days + 1))
    if measure.statistic in (Statistic.DAILY_RANGE, Statistic.DAILY_SD):
        return Number(0, 100)
    return _PLAUSIBLE[measure.variable]


def _years(table: Table) -> list[int]:
    """Folds are made of years, so a wrong one would let a season be both learned and tested."""
    years = []
    for row, year, day in zip(table.rows, table["year"], table["fdate"], strict=True):
        # Only a season that runs over the new year can go by either of its years.
        other = day.year + (day.month >= 11) - (day.month <= 2)
        if year not in (None, day.year, other):
            cause = f"year is {year}, but the trial flowered in {day.year}; give that year, or none"
            table.problems.append(table.problem(row, cause))
        years.append(year or day.year)
    table.raise_problems()
    return years


def _as_compared(name: str) -> str:
    """One spelling, whatever the case, the spaces and the encoding of accents."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def ids_in(table: Table) -> Texts:
    """A trial with no id goes by its position among the trials, from 1."""
    return np.array([name or str(n) for n, name in enumerate(table["id"], start=1)])


def _fields(table: Table) -> Fields:
    return Fields(
        np.array([cls.rank for cls in table["resist"]], np.int64),
        np.array([kind is WheatType.SPRING for kind in table["type"]], np.bool_),
        np.array(table["corn"], np.bool_),
    )
