"""`risk.geojson` and `risk.csv`: every public site's result, written a site at a time."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path
from types import GenericAlias
from typing import Any, Literal

from orjson import Fragment
from typing_extensions import TypedDict

from forecaster.diseases.feed_types import any_of, typed_dict
from forecaster.diseases.protocol import Disease
from forecaster.disk.atomic import replacing
from forecaster.publish.edition import Header, described_type
from forecaster.publish.encoding import to_json
from forecaster.publish.properties import properties_type
from forecaster.publish.spreadsheet import safe_cell
from forecaster.risk.site import split_regions

GEOJSON = "risk.geojson"
CSV = "risk.csv"

_BUFFER_BYTES, _LINES_AT_A_TIME = 1 << 20, 200

Line = tuple[bytes, bytes]
"""One site's feature, and its row of the table."""


class _Point(TypedDict):
    type: Literal["Point"]
    coordinates: list[float]


def collection_type(diseases: Sequence[Disease]) -> Any:
    flat = properties_type(disease.about for disease in diseases)
    feature = {"type": Literal["Feature"], "id": str, "geometry": _Point, "properties": flat}
    keys = {
        "type": Literal["FeatureCollection"],
        "diseases": GenericAlias(list, any_of(map(described_type, diseases))),
        "features": GenericAlias(list, typed_dict("Feature", feature)),
    }
    return typed_dict("Collection", Header.__annotations__ | keys)


def regions_of(flat: Mapping[str, Any]) -> set[str]:
    """The names that a note or a filter may give a published site's regions, in one letter case."""
    whole = flat["region"].casefold()
    return {whole, *split_regions(whole)}


@dataclass
class FeedLines:
    """Some sites' lines, by site id."""

    as_of: datetime | str
    columns: Sequence[str] = ()
    lines: dict[str, Line] = field(default_factory=dict)

    def add(
        self, longitude: float, latitude: float, flat: Mapping[str, Any], encoded: Fragment | None
    ) -> None:
        """`encoded` is `flat` as JSON, if that is at hand."""
        point = _Point(type="Point", coordinates=[longitude, latitude])
        feature = {"type": "Feature", "id": flat["site"], "geometry": point}
        row = _row((*flat.values(), latitude, longitude, self.as_of))
        self.lines[flat["site"]] = to_json({**feature, "properties": encoded or flat}), row
        self.columns = self.columns or [*flat, "latitude", "longitude", "as_of"]


class FeedSpool:
    """The lines of a run's batches wait on disk, since together they can outgrow memory."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / "feed.spool"
        self._columns: Sequence[str] = ()
        self._places: dict[str, tuple[int, int, int]] = {}

    def add(self, feed: FeedLines) -> None:
        self._columns = feed.columns
        with self._path.open("ab", buffering=_BUFFER_BYTES) as file:
            start = file.tell()
            for site, (feature, row) in feed.lines.items():
                self._places[site] = start, len(feature), len(row)
                start += file.write(feature) + file.write(row)

    def write(self, header: Header, sites: Iterable[str]) -> None:
        """The feed, with the sites in this order. It is not yet sure to outlast a power cut."""
        with self._path.open("a+b") as file:

            def line(site: str) -> Line:
                start, feature, row = self._places[site]
                file.seek(start)
                return file.read(feature), file.read(row)

            _write(self._folder, header, self._columns, map(line, sites), durable=False)
        self._path.unlink()


def write_feed(folder: Path, header: Mapping[str, Any], features: Iterable[dict[str, Any]]) -> None:
    feed = FeedLines(header["as_of"])
    for feature in features:
        longitude, latitude = feature["geometry"]["coordinates"]
        feed.add(longitude, latitude, feature["properties"], None)
    _write(folder, header, feed.columns, feed.lines.values(), durable=True)


def _write(
    folder: Path,
    header: Mapping[str, Any],
    columns: Sequence[str],
    lines: Iterable[Line],
    durable: bool,
) -> None:
    with replacing(folder / GEOJSON, durable) as geojson, replacing(folder / CSV, durable) as table:
        empty = to_json({"type": "FeatureCollection", **header, "features": []})
        geojson.write(empty.removesuffix(b"]}"))
        if columns:
            # Excel reads accents rightly only after a byte order mark.
            table.write(BOM_UTF8 + _row(columns))
        before, remaining = b"\n", iter(lines)
        while some := list(islice(remaining, _LINES_AT_A_TIME)):
            features, rows = zip(*some, strict=True)
            geojson.write(before + b",\n".join(features))
            table.write(b"".join(rows))
            before = b",\n"
        geojson.write(b"\n]}\n")


def _row(values: Iterable[Any]) -> bytes:
    return (",".join(map(_cell, values)) + "\r\n").encode()


# Most values recur from site to site, and `csv.writer` would format and scan each one afresh.
@lru_cache(maxsize=8192, typed=True)
def _cell(value: object) -> str:
    if isinstance(value, str):
        text = safe_cell(value)
        needs_quotes = "," in text or '"' in text or "\n" in text or "\r" in text
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text
    if isinstance(value, float):
        # The cache cannot tell the two zeros apart.
        return str(value or 0.0)
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%dT%H:%M:%SZ}"
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
