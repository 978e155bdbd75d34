"""The packaged towns and US counties, which scripts/build_gazetteer.py writes.

A line holds a place's latitude, longitude, region number, population (empty for a county), name
and keys, with tabs between. Lines run from south to north. Only those that are asked for are
parsed, which keeps a look-up quick.
"""

import gzip
import json
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from math import floor, inf, nextafter
from pathlib import Path

from forecaster.places.place import Box, Place

DATA = Path(__file__).with_name("data")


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
    band = _lines_between(box.south, nextafter(box.north, inf))
    return [_place(line) for line in band if box.holds(box.south, _longitude(line))]


@lru_cache(1)
def places_in_squares(squares: frozenset[tuple[int, int]]) -> Sequence[Place]:
    """Each square is of one degree, and is known by its southern latitude and western longitude."""
    return [
        _place(line)
        for south in sorted({south for south, _ in squares})
        for line in _lines_between(south, south + 1)
        if (south, floor(_longitude(line))) in squares
    ]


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


def _lines_between(south: float, north: float) -> list[bytes]:
    """From the one latitude up to, but without, the other."""
    text = _text()

    def latitude_of_line_at(position: int) -> float:
        start = text.rfind(b"\n", 0, position) + 1
        return float(text[start : text.index(b"\t", start)])

    positions = range(len(text))
    start, stop = (bisect_left(positions, edge, key=latitude_of_line_at) for edge in (south, north))
    return text[start:stop].splitlines()


@cache
def _regions() -> list[Region]:
    content = json.loads(gzip.decompress((DATA / "regions.json.gz").read_bytes()))
    countries = {code: tuple(names) for code, names in content["countries"].items()}
    return [Region(tuple(names), countries[code]) for code, *names in content["regions"]]


@cache
def _regions_by_name() -> dict[tuple[str, str], Region]:
    return {(region.names[0], region.country_names[0]): region for region in _regions()}


def _longitude(line: bytes) -> float:
    return float(line.split(b"\t", 2)[1])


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
