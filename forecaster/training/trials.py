"""Field trials with their weather predictors, as in the table of Shah et al. (2021)."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from forecaster.arrays import Bools, Floats, Ints, Times
from forecaster.crops import Resistance, WheatType
from forecaster.models.ensemble import FIELD_INPUTS, Fields
from forecaster.models.predictor_table import PREDICTORS, Predictor
from forecaster.models.predictors import Clock
from forecaster.settings.sites import RESISTANCES, WHEAT_TYPES
from forecaster.tables import Choice, Column, Date, Number, Table, Text, YesNo, read_table

EPIDEMIC_SEVERITY = 10.0
"""The severity index, in %, from which an epidemic is a major one."""

Texts = NDArray[np.str_]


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

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def epidemic(self) -> Bools:
        return self.severity >= EPIDEMIC_SEVERITY

    @property
    def season(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """The month and day of the earliest and latest flowering."""
        days = [(day.month, day.day) for day in self.flowering.tolist()]
        return min(days), max(days)

    def has(self, name: str) -> bool:
        return PREDICTORS[name] in self.predictors

    def weather(self, names: Sequence[str]) -> Floats:
        """The named predictors, as (predictor, row)."""
        return np.array([self.predictors[PREDICTORS[name]] for name in names])

    def matrix(self, inputs: Sequence[str]) -> Floats:
        """Predictors and `FIELD_INPUTS` as (row, input), which is how fitting wants them."""
        fields = self.fields.inputs()
        return np.column_stack(
            [fields[n] if n in FIELD_INPUTS else self.predictors[PREDICTORS[n]] for n in inputs]
        )

    def subset(self, rows: Bools | Ints) -> "Trials":
        return Trials(
            self.ids[rows],
            self.years[rows],
            self.site_years[rows],
            self.flowering[rows],
            self.fields.subset(rows),
            self.severity[rows],
            {predictor: values[rows] for predictor, values in self.predictors.items()},
            self.clock,
            self.sources,
        )

    @staticmethod
    def concatenate(tables: Sequence["Trials"]) -> "Trials":
        """All the rows, with the predictors that every table has."""
        if len({table.clock for table in tables}) > 1:
            raise ValueError("trials on different clocks cannot be joined")
        shared = [p for p in tables[0].predictors if all(p in t.predictors for t in tables)]
        return Trials(
            np.concatenate([table.ids for table in tables]),
            np.concatenate([table.years for table in tables]),
            np.concatenate([table.site_years for table in tables]),
            np.concatenate([table.flowering for table in tables]),
            Fields(
                np.concatenate([table.fields.resistance for table in tables]),
                np.concatenate([table.fields.spring for table in tables]),
                np.concatenate([table.fields.corn_residue for table in tables]),
            ),
            np.concatenate([table.severity for table in tables]),
            {p: np.concatenate([table.predictors[p] for table in tables]) for p in shared},
            tables[0].clock,
            tuple(source for table in tables for source in table.sources),
        )


def source_of(path: Path) -> str:
    """A table's name and checksum, for a model's provenance."""
    return f"{path.name} (SHA-256 {hashlib.sha256(path.read_bytes()).hexdigest()[:16]})"


def read_trials(path: Path) -> Trials:
    columns = [
        Column("id", Text()),
        Column("fdate", Date(), required=True, aliases=("flowering",)),
        Column("year", Number(1900, 2200, whole=True)),
        Column("state", Text()),
        Column("location", Text(), required=True),
        Column("type", Choice(WHEAT_TYPES), required=True, aliases=("wheat_type",)),
        Column("resist", Choice(RESISTANCES), required=True, aliases=("resistance",)),
        Column("corn", YesNo(), required=True, aliases=("corn_residue",)),
        Column("S", Number(0, 100), required=True, aliases=("severity",)),
        *(Column(name, Number()) for name in PREDICTORS),
    ]
    table = read_table(path, columns, others="ignore")
    table.raise_problems()
    years = [year or day.year for year, day in zip(table["year"], table["fdate"], strict=True)]
    places = zip(table["state"], table["location"], years, strict=True)
    return Trials(
        np.array([name or str(row) for name, row in zip(table["id"], table.rows, strict=True)]),
        np.array(years),
        np.array([f"{state} {location} {year}" for state, location, year in places]),
        np.array(table["fdate"], "datetime64[D]"),
        _fields(table),
        table.numbers("S"),
        {PREDICTORS[name]: table.numbers(name) for name in PREDICTORS if name in table},
        sources=(source_of(path),),
    )


def _fields(table: Table) -> Fields:
    return Fields(
        np.array([list(Resistance).index(cls) for cls in table["resist"]], np.int64),
        np.array([kind is WheatType.SPRING for kind in table["type"]], np.bool_),
        np.array(table["corn"], np.bool_),
    )
