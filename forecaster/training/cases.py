"""Wheat fields to be scored, from a table of trials or from what `predictors` prints."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC
from pathlib import Path

import numpy as np

from forecaster.crops import CropField
from forecaster.diseases.head_blight.facts import WheatField
from forecaster.diseases.head_blight.wheat import wheat_field
from forecaster.errors import InputError
from forecaster.models.measures import Predictor
from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.predictors import Clock
from forecaster.tables import Choice, Column, Number, Table, Text, read_header, read_table
from forecaster.tables.kinds import Habits
from forecaster.tables.names import key_of, quoted
from forecaster.tables.stated import stated_cells
from forecaster.training.season_table import is_season_table, read_season_fields, wheat_in
from forecaster.training.trial_table import TRAIT_COLUMNS, ids_in, plausible, read_trial_table
from forecaster.training.trials import Texts
from forecaster.weather.arrays import Floats

_PRINTED_COLUMNS = (
    Column("predictor", Text(), required=True),
    Column("value", Number(), required=True, allow_empty=True),
    Column("clock", Choice({clock.value: clock for clock in Clock})),
)
_TRAITS = [
    replace(column, aliases=(column.name, *column.aliases), name=trait)
    for trait, column in TRAIT_COLUMNS.items()
]
_NOWHERE = CropField(latitude=0, longitude=0, zone=UTC)


@dataclass(frozen=True)
class Cases:
    """Rows that need no outcome, date or place."""

    ids: Texts
    fields: list[WheatField]
    predictors: Mapping[Predictor, Floats]
    """Those that the file has. NaN is missing."""


def read_cases(
    path: Path, names: Iterable[str], clock: Clock, settings: Mapping[str, str]
) -> Cases:
    """`settings` gives traits under the sites file's names, for a file that has none."""
    stated = stated_cells(settings, _TRAITS)
    if is_season_table(path):
        if stated:
            raise InputError(f"--set {min(stated)}: {path} already has a column for that")
        return _season_cases(path, clock)
    if "predictor" in map(key_of, read_header(path, [*_PRINTED_COLUMNS, *TRAIT_COLUMNS.values()])):
        table = read_table(path, _PRINTED_COLUMNS, others="ignore")
        predictors = _printed_predictors(table)
        if {each or Clock.UTC for each in table["clock"]} - {clock}:
            raise InputError(f"{path}: this model needs `predictors --clock {clock}`")
        return Cases(np.array(["1"]), [wheat_field(replace(_NOWHERE, **stated))], predictors)

    columns = [
        replace(column, required=trait not in stated, allow_empty=trait == "corn_residue")
        for trait, column in TRAIT_COLUMNS.items()
    ]
    table, predictors = read_trial_table(path, columns, names)
    if twice := [trait for trait in stated if TRAIT_COLUMNS[trait].name in table]:
        raise InputError(f"--set {twice[0]}: {path} already has a column for that")
    rows = zip(*(table[column.name] for column in columns), strict=True)
    traits = (dict(zip(TRAIT_COLUMNS, row, strict=True)) | stated for row in rows)
    return Cases(ids_in(table), [wheat_field(replace(_NOWHERE, **t)) for t in traits], predictors)


def _season_cases(path: Path, clock: Clock) -> Cases:
    """The small grains of a table that `verify` wrote."""
    table, predictors = read_season_fields(path, clock)
    traits = enumerate(table.by_row(*TRAIT_COLUMNS))
    if not (rows := [row for row, cells in traits if None not in cells]):
        raise InputError(f"{path}: it has no wheat, durum or barley to score")
    fields = [wheat_in(table, row) for row in rows]
    own = {predictor: values[rows] for predictor, values in predictors.items()}
    return Cases(np.array(table["site"])[rows], fields, own)


def _printed_predictors(table: Table) -> dict[Predictor, Floats]:
    """A predictor may come twice with one value, as `predictors --all` gives second names."""
    table.raise_problems()
    known = {key_of(name): predictor for name, predictor in PREDICTORS.items()}
    values: dict[Predictor, float | None] = {}
    for row, name, value in zip(table.rows, table["predictor"], table["value"], strict=True):
        try:
            if not (predictor := known.get(key_of(name))):
                raise ValueError("is not a predictor; the field's traits are given by --set")
            if values.setdefault(predictor, value) != value:
                raise ValueError("has another value above; a file holds one place and date")
            if value is not None:
                plausible(predictor).parse(f"{value:f}", Habits())
        except ValueError as error:
            table.problems.append(table.problem(row, f"{quoted(name)} {error}"))
    table.raise_problems()
    return {predictor: np.array([value], float) for predictor, value in values.items()}
