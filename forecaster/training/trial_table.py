"""Reading a table of trials with ready-made predictors, such as that of Shah et al. (2021)."""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from forecaster.crops import WheatType
from forecaster.models.ensemble import Fields
from forecaster.models.measures import Predictor, Statistic
from forecaster.models.predictor_table import PREDICTORS
from forecaster.settings.sites import RESISTANCES, WHEAT_TYPES
from forecaster.sources.regions import US_STATES
from forecaster.tables import YES_OR_NO, Choice, Column, Date, Number, Table, Text, read_table
from forecaster.training.trials import NAMES_OF, Texts, Trials
from forecaster.weather.arrays import Floats
from forecaster.weather.variables import (
    DEW_POINT,
    DEW_POINT_DEPRESSION,
    RAIN,
    RH,
    TEMPERATURE,
    VPD,
)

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


def source_of(path: Path) -> str:
    """A table's name and checksum, for a model's provenance; the public one has its credit too."""
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
    source = f"{path.name} (SHA-256 {checksum})"
    return f"{source}: {_PUBLIC_CREDIT}" if checksum == _PUBLIC_CHECKSUM else source


def read_trials(path: Path) -> Trials:
    """A table of outcomes and ready-made predictors, which are taken to be on the UTC clock."""
    columns = [*TRAIT_COLUMNS.values(), *_OUTCOME_COLUMNS]
    table, predictors = read_trial_table(path, columns, (n[0] for n in NAMES_OF.values()))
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
    weather = [Column(name, plausible(p), aliases=NAMES_OF[p]) for name, p in wanted.items()]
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
