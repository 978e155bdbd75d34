"""`risk.geojson` and `risk.csv`: every public site's result, written a site at a time."""

import codecs
import csv
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from types import GenericAlias
from typing import Any, Literal

from typing_extensions import TypedDict

from forecaster.diseases.feed_types import any_of, typed_dict
from forecaster.diseases.protocol import Disease
from forecaster.disk.atomic import replacing
from forecaster.publish.edition import Edition, Header, described_type
from forecaster.publish.encoding import to_json
from forecaster.publish.properties import properties, properties_type
from forecaster.publish.spreadsheet import safe_cell
from forecaster.risk.results import SiteRisk

GEOJSON = "risk.geojson"
CSV = "risk.csv"

# Most text recurs from site to site.
_AS_CELL: dict[type, Callable[[Any], str]] = {
    str: lru_cache(4096)(safe_cell),
    bool: {True: "true", False: "false"}.__getitem__,
    datetime: lru_cache(256)(lambda moment: f"{moment:%Y-%m-%dT%H:%M:%SZ}"),
}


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


def feature_of(edition: Edition, result: SiteRisk) -> dict[str, Any]:
    site = result.site
    return {
        "type": "Feature",
        "id": site.id,
        "geometry": _Point(type="Point", coordinates=[site.longitude, site.latitude]),
        "properties": properties(edition, result),
    }


def regions_of(flat: Mapping[str, Any]) -> set[str]:
    """The names that a note or a filter may give a published site's regions, in one letter case."""
    whole = flat["region"].casefold()
    return {whole, *filter(None, map(str.strip, whole.split(";")))}


def write_feed(folder: Path, header: Mapping[str, Any], features: Iterable[dict[str, Any]]) -> None:
    with replacing(folder / GEOJSON) as geojson, replacing(folder / CSV) as table:
        # Excel reads accents rightly only after a byte order mark.
        rows = csv.writer(codecs.getwriter("utf-8-sig")(table))
        empty = to_json({"type": "FeatureCollection", **header, "features": []})
        geojson.write(empty.removesuffix(b"]}"))
        for number, feature in enumerate(features):
            geojson.write((b",\n" if number else b"\n") + to_json(feature))
            flat, (longitude, latitude) = feature["properties"], feature["geometry"]["coordinates"]
            if not number:
                rows.writerow([*flat, "latitude", "longitude", "as_of"])
            values = (*flat.values(), latitude, longitude, header["as_of"])
            rows.writerow([_AS_CELL[type(v)](v) if type(v) in _AS_CELL else v for v in values])
        geojson.write(b"\n]}\n")
