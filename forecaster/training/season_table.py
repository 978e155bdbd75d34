"""Reading the table that `forecaster verify` writes. It holds its fields' weather as predictors.

Which fields are trials is worked out from the cells, so a severity that is typed in later counts.
"""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from forecaster.crops import SMALL_GRAINS, WHEAT, crop_named
from forecaster.diseases.head_blight.facts import FloweringBasis, WheatField
from forecaster.diseases.head_blight.wheat import as_arrays
from forecaster.errors import InputError
from forecaster.models.measures import Predictor
from forecaster.models.predictors import Clock
from forecaster.settings.scouting import DON, PERCENT
from forecaster.sources.registry import MODELS
from forecaster.tables import (
    LATITUDE,
    LONGITUDE,
    Choice,
    Column,
    Date,
    Number,
    Table,
    Text,
    read_header,
)
from forecaster.tables.kinds import DateOrYes, Kind
from forecaster.tables.names import key_of, quoted
from forecaster.training.labels import Outcome, Unfit, fit_rows, is_loose
from forecaster.training.trial_table import TRAIT_COLUMNS, read_trial_table, source_of
from forecaster.training.trials import OWN_PREDICTORS, Trials, lacks_weather, site_year
from forecaster.weather.arrays import Floats
from forecaster.weather.countries import country_at
from forecaster.weather.station import StationId

log = logging.getLogger(__name__)

SIMULATED = "simulated"
_MARKS = "said_level", "weather_for"


def _kept(name: str, kind: Kind) -> Column:
    """Without such a column, a field that is no trial could pass for one."""
    return Column(name, kind, required=True, allow_empty=True)


_FIELD_COLUMNS = (
    Column("site", Text(), required=True),
    Column("year", Number(1900, 2200, whole=True), required=True),
    Column("crop", Text(), required=True),
    *(_kept(name, column.kind) for name, column in TRAIT_COLUMNS.items()),
    Column("assumed", Text()),
    _kept("flowering", Date()),
    _kept("weather_for", Date()),
    _kept("clock", Choice({clock.value: clock for clock in Clock})),
    Column("weather", Text()),
)
_OUTCOME_COLUMNS = (
    Column("latitude", LATITUDE),
    Column("longitude", LONGITUDE),
    Column("station", Text()),
    _kept("flowering_basis", Choice({basis.value: basis for basis in FloweringBasis})),
    _kept("flowering_earliest", Date()),
    _kept("flowering_latest", Date()),
    _kept("sprayed", DateOrYes()),
    _kept("severity", PERCENT),
    Column("incidence", PERCENT),
    Column("don", DON),
    Column("rated_on", Date()),
)


def is_season_table(path: Path) -> bool:
    header = set(map(key_of, read_header(path, _FIELD_COLUMNS)))
    return not header.isdisjoint(map(key_of, _MARKS))


def read_season_fields(
    path: Path, clock: Clock, more: tuple[Column, ...] = ()
) -> tuple[Table, dict[Predictor, Floats]]:
    """The table, and its predictors."""
    table, predictors = read_trial_table(path, [*_FIELD_COLUMNS, *more], OWN_PREDICTORS)
    if other := set(table["clock"]) - {clock, None}:
        raise InputError(f"{path}: its predictors are on the {min(other)} clock, not the {clock}")
    for row, flowering, weather_for, *traits in table.by_row(
        "flowering", "weather_for", *TRAIT_COLUMNS
    ):
        if weather_for and flowering != weather_for:
            cause = (
                f"flowering was changed, but the weather is still that around {weather_for}. "
                "Put the date in the sites file, and run `forecaster verify` again"
            )
            table.problems.append(table.problem(row, cause))
        elif weather_for and None in traits:
            empty = list(TRAIT_COLUMNS)[traits.index(None)]
            table.problems.append(table.problem(row, f"{empty} is empty"))
    table.problems.extend(
        table.problem(row, f"crop: {quoted(crop)} is not one of {', '.join(SMALL_GRAINS)}")
        for (row, weather_for), crop in zip(
            table.by_row("weather_for"), crops_in(table), strict=True
        )
        if weather_for and crop not in SMALL_GRAINS
    )
    table.raise_problems()
    if SIMULATED in table["weather"]:
        log.warning("%s: its weather is simulated.", path)
    return table, predictors


def wheat_in(table: Table, row: int) -> WheatField:
    """`row` counts from 0."""
    assumed = (table["assumed"][row] or "") if "assumed" in table else ""
    traits = {name: table[name][row] for name in TRAIT_COLUMNS}
    return WheatField(**traits, assumed=tuple(name for name in traits if name in assumed))


def crops_in(table: Table) -> list[str]:
    return [WHEAT if crop == "both" else crop for crop in map(crop_named, table["crop"])]


def read_season_trials(path: Path, clock: Clock) -> Trials | None:
    """Its unsprayed, rated wheat; None if it has none. The rest are counted in a warning."""
    table, predictors = read_season_fields(path, clock, _OUTCOME_COLUMNS)
    _refuse_repeats(table)
    no_weather = lacks_weather(predictors, len(table))
    reasons = [
        reason or (Unfit.NO_WEATHER if lacking or not dated else None)
        for reason, lacking, dated in zip(
            _reasons(table), no_weather, table["weather_for"], strict=True
        )
    ]
    if not (rows := fit_rows(path, table["site"], reasons)):
        return None

    wheat = [wheat_in(table, row) for row in rows]
    if assumed := sum("resistance" in field.assumed for field in wheat):
        log.warning("%s: the cultivar's resistance is assumed in %d of the trials.", path, assumed)
    cells = list(table.by_row("site", "year", "station", "latitude", "longitude"))
    _, sites, years, stations, norths, easts = zip(*(cells[row] for row in rows), strict=True)
    places = list(zip(norths, easts, strict=True))
    return Trials(
        np.array([f"{site} ({year})" for site, year in zip(sites, years, strict=True)]),
        np.array(years),
        np.array(list(map(_site_year, sites, stations, places, years))),
        np.array([table["flowering"][row] for row in rows], "datetime64[D]"),
        as_arrays(wheat),
        table.numbers("severity")[rows],
        {p: own for p, values in predictors.items() if not np.isnan(own := values[rows]).all()},
        clock,
        (source_of(path) + ", on simulated weather" * (SIMULATED in table["weather"]),),
        us_only=all(None not in place and country_at(*place) == "US" for place in set(places)),
    )


def _reasons(table: Table) -> Iterator[Unfit | None]:
    outcomes = table.by_row("flowering", "sprayed", "severity", "incidence", "don", "rated_on")
    dating = table.by_row("flowering_basis", "flowering_earliest", "flowering_latest")
    for crop, cells, (_, *dated) in zip(crops_in(table), outcomes, dating, strict=True):
        _, flowering, sprayed, severity, incidence, don, rated_on = cells
        rated = incidence is not None or don is not None
        unfit = Outcome(crop, flowering, bool(sprayed), severity, rated, rated_on).unfit()
        yield unfit or (Unfit.LOOSE_DATE if is_loose(*dated) else None)


def _site_year(
    site: str, station: str | None, place: tuple[float | None, float | None], year: int
) -> str:
    """Fields that share a station share their weather, however far apart they lie."""
    north, east = place
    if north is None or east is None or (station and StationId.of(station).source not in MODELS):
        return f"{station or site} {year}"
    return site_year(north, east, year)


def _refuse_repeats(table: Table) -> None:
    first_rows: dict[tuple[str, int], int] = {}
    for row, site, year in table.by_row("site", "year"):
        if (first := first_rows.setdefault((site, year), row)) != row:
            table.problems.append(table.problem(row, f"{site!r} of {year} is also in row {first}"))
    table.raise_problems()
