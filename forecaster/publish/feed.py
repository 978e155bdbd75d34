"""`risk.geojson` and `risk.csv`: every public site's result, written a site at a time."""

import csv
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from forecaster.publish.edition import Edition
from forecaster.publish.encoding import to_json
from forecaster.publish.properties import properties
from forecaster.publish.spreadsheet import safe_cell
from forecaster.risk.results import SiteRisk

GEOJSON = "risk.geojson"
CSV = "risk.csv"


def write_feed(
    folder: Path, edition: Edition, header: Mapping[str, Any], public: Sequence[SiteRisk]
) -> None:
    # Excel reads accents rightly only after a byte order mark.
    with (
        (folder / GEOJSON).open("wb") as geojson,
        (folder / CSV).open("w", encoding="utf-8-sig", newline="") as table,
    ):
        rows = csv.writer(table)
        empty = to_json({"type": "FeatureCollection", **header, "features": []})
        geojson.write(empty.removesuffix(b"]}"))
        for number, result in enumerate(public):
            site, flat = result.site, properties(edition, result)
            feature = {
                "type": "Feature",
                "id": site.id,
                "geometry": {"type": "Point", "coordinates": [site.longitude, site.latitude]},
                "properties": flat,
            }
            geojson.write((b",\n" if number else b"\n") + to_json(feature))
            if not number:
                rows.writerow([*flat, "latitude", "longitude", "as_of"])
            values = (*flat.values(), site.latitude, site.longitude, edition.run.as_of)
            rows.writerow([_cell(value) for value in values])
        geojson.write(b"\n]}\n")


def _cell(value: object) -> object:
    if isinstance(value, str):
        return safe_cell(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    return f"{value:%Y-%m-%dT%H:%M:%SZ}" if isinstance(value, datetime) else value
