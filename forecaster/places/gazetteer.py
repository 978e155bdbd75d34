"""The packaged towns and US counties, which scripts/build_gazetteer.py writes.

A line holds a place's latitude, longitude, region number, population (empty for a county), name
and keys, with tabs between. Lines run from south to north. Only those that are asked for are
parsed, which keeps a look-up quick.
"""

import gzip
import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from math import floor
from pathlib import Path

from forecaster.places.place import Box, Place

DATA = Path(__file__).with_name("data")
CREDIT = "Place names from GeoNames.org, CC BY 4.0"


@dataclass(frozen=True, slots=True)
class Region:
    """A state or province. The first of each tuple is the name that is shown."""

    names: tuple[str, ...]
    country_names: tuple[str, ...]


def places_keyed(key: str) -> list[Place]:
    """Those with a name whose `key_of` is this."""
    text = _text()
    ends = (found.start() for found in re.finditer(re.escape(f"|{key}|".encode()), text))
    return [_place(text[text.rfind(b"\n", 0, end) + 1 : text.index(b"\n", end)]) for end in ends]


def places_within(box: Box) -> list[Place]:
    lines = _lines()
    band = lines[
        bisect_left(lines, box.south, key=_latitude) : bisect_right(lines, box.north, key=_latitude)
    ]
    return [_place(line) for line in band if box.holds(box.south, float(line.split(b"\t", 2)[1]))]


@lru_cache(1)
def places_in_squares(squares: frozenset[tuple[int, int]]) -> Sequence[Place]:
    """Each square is of one degree, and is known by its southern latitude and western longitude."""
    lines, found = _lines(), list[Place]()
    for south in sorted({south for south, _ in squares}):
        start, stop = (
            bisect_left(lines, edge, key=_latitude) for edge in (south + 0.0, south + 1.0)
        )
        wests = {west for other, west in squares if other == south}
        band = lines[start:stop]
        found += [_place(line) for line in band if floor(float(line.split(b"\t", 2)[1])) in wests]
    return found


def keys_beginning(letters: str) -> set[str]:
    found = re.findall(rb"\|(%b[^|\n]*)(?=\|)" % re.escape(letters.encode()), _text())
    return {key.decode() for key in found}


def region_of(place: Place) -> Region:
    return _regions_by_name()[place.region, place.country]


def state_names(code: str) -> tuple[str, ...]:
    """A US state's code, and its name."""
    state = _regions_by_name().get((code, "United States"))
    return state.names if state else (code,)


def coded_regions() -> list[Region]:
    """The states and provinces that people know by a postal code too."""
    return [region for region in _regions() if len(region.names) > 1]


@cache
def _text() -> bytes:
    return gzip.decompress((DATA / "places.tsv.gz").read_bytes())


@cache
def _lines() -> list[bytes]:
    return _text().splitlines()


@cache
def _regions() -> list[Region]:
    content = json.loads(gzip.decompress((DATA / "regions.json.gz").read_bytes()))
    countries = {code: tuple(names) for code, names in content["countries"].items()}
    return [Region(tuple(names), countries[code]) for code, *names in content["regions"]]


@cache
def _regions_by_name() -> dict[tuple[str, str], Region]:
    return {(region.names[0], region.country_names[0]): region for region in _regions()}


def _latitude(line: bytes) -> float:
    return float(line.partition(b"\t")[0])


def _place(line: bytes) -> Place:
    latitude, longitude, number, people, name, _ = line.decode().split("\t")
    region = _regions()[int(number)]
    return Place(
        name,
        float(latitude),
        float(longitude),
        "town" if people else "county",
        region.names[0],
        region.country_names[0],
        int(float(people or 0)),
    )
