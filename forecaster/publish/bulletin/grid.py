"""The grid's part of the last run: each disease's image and its table by county."""

import csv
import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any

import numpy as np

from forecaster.models.levels import Level
from forecaster.places.gazetteer import state_names
from forecaster.places.place import Box
from forecaster.publish.surface.summary import FOLDER
from forecaster.store.folder import DataFolder
from forecaster.store.grid_risk import GridRisk, open_grid_risk, risk_folder


@dataclass(frozen=True, slots=True)
class GridArea:
    """A county or, outside the US, a town, at the level of its most urgent cell."""

    fips: str
    state: str
    places: frozenset[str]
    """The case-folded regions that take it in."""
    level: Level


@dataclass(frozen=True)
class GridLayer:
    day: date
    variant: Mapping[str, str]
    warning: str
    box: Box
    png: bytes
    areas: Sequence[GridArea]
    shares: tuple[float, float] | None
    """Of the cells with a level, those at moderate or high: a week before `day`, and on it."""


def grid_layers(folder: DataFolder, surface: Mapping[str, Any] | None) -> dict[str, GridLayer]:
    """The layer on which the map opens, for each disease that is in season."""
    if not surface:
        return {}
    files = folder.site / FOLDER
    table = (files / "counties.csv").read_text("utf-8-sig")
    rows = defaultdict(list)
    for row in csv.DictReader(io.StringIO(table)):
        rows[row["disease"]].append(row)
    stored = open_grid_risk(risk_folder(folder.path))
    if stored and stored.run.as_of != datetime.fromisoformat(surface["as_of"]):
        stored = None
    (south, west), (north, east) = surface["corners"]
    layers = {}
    for key, shown in surface["diseases"].items():
        if shown["usual_day"] in shown["drawn"]:
            day, variant = date.fromisoformat(shown["usual_day"]), shown["variants"][shown["usual"]]
            areas = [_area(row) for row in rows[key] if variant.items() <= row.items()]
            layers[key] = GridLayer(
                day,
                variant,
                shown["warning"],
                Box(west, south, east, north),
                (files / f"{key}.{day}.{shown['usual']}{surface['image_ending']}").read_bytes(),
                [area for area in areas if area.level is not Level.OFF_SEASON],
                _shares(stored, key, day) if stored else None,
            )
    return layers


def _area(row: Mapping[str, str]) -> GridArea:
    places = _places(row["name"].removesuffix(" (part)"), row["region"], bool(row["fips"]))
    return GridArea(row["fips"], row["region"], places, Level[row["level"].upper()])


@cache
def _places(name: str, region: str, is_county: bool) -> frozenset[str]:
    states = state_names(region) if is_county else (region,)
    own = (f"{own}, {state}" for own in (name, name.removesuffix(" County")) for state in states)
    return frozenset(map(str.casefold, (*states, *own)))


def _shares(stored: GridRisk, key: str, day: date) -> tuple[float, float] | None:
    layers, shares = stored.layers[key], []
    for column in (layers.column(day - timedelta(7)), layers.column(day)):
        if column is None:
            return None
        levels = stored.read(key, layers.usual, column).level
        if not (scored := np.count_nonzero(levels > Level.NO_DATA)):
            return None
        shares.append(float(np.count_nonzero(levels > Level.LOW) / scored))
    return shares[0], shares[1]
