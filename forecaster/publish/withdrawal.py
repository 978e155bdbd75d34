"""Taking sites out of a published `site/`, with no need of weather, the database or a run."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import orjson

from forecaster.disk.atomic import replace_file
from forecaster.models.levels import Level
from forecaster.publish.encoding import as_script, read_script, to_json
from forecaster.publish.feed import GEOJSON, regions_of, write_feed
from forecaster.publish.links import detail_path, script_path, weather_path
from forecaster.publish.shell import CURRENT
from forecaster.publish.towns import TOWNS, still_near
from forecaster.publish.what_if import layer_path

_OVERVIEW = "overview.js"
# A local station may bear the name that a leaving site gave it.
_UNNAMED_STATION = "Local station"

Json = dict[str, Any]


def published_ids(site: Path) -> list[str]:
    """None where there is no map, or a damaged one."""
    try:
        return list(read_script(site / _OVERVIEW)["sites"]["id"])
    except (OSError, ValueError):
        return []


def withdraw(site: Path, ids: Collection[str]) -> None:
    """The overview changes last, so a withdrawal that is cut short is found and done again."""
    for id_ in ids:
        _delete(site, detail_path(id_))
    feed = orjson.loads((site / GEOJSON).read_bytes())
    features = feed.pop("features")
    staying = [feature for feature in features if feature["id"] not in ids]
    stations = {f["properties"]["station"] for f in features if f["id"] in ids}
    neighbours = [f["properties"] for f in staying if f["properties"]["station"] in stations]
    _hand_over_weather(site, ids, neighbours)

    overview = read_script(site / _OVERVIEW)
    regions = {name for feature in staying for name in regions_of(feature["properties"])}
    if staying or overview.get("surface"):
        regions.add("")
    # Without a grid, the towns are those around the public sites.
    if not overview.get("surface") and (site / TOWNS).is_file():
        points = (f["geometry"]["coordinates"][::-1] for f in staying)
        _write_script(site, TOWNS, still_near(read_script(site / TOWNS), points))
    feed["notes"] = [note for note in feed["notes"] if note["region"].casefold() in regions]
    write_feed(site, feed, staying)
    # The run stays the same, so this is how an open page learns of the change.
    count = {"withdrawn": overview.get("withdrawn", 0) + len(ids)}
    if (site / CURRENT).is_file():
        _write_script(site, CURRENT, read_script(site / CURRENT) | count)
    _rewrite_overview(site, ids, overview | count | {"notes": feed["notes"]})


def _hand_over_weather(site: Path, ids: Collection[str], neighbours: Sequence[Json]) -> None:
    """A station's file is named for one of its sites, and passes to one that stays."""
    old_names = {weather_path(id_) for id_ in ids}
    new_names: dict[str, str] = {}
    for properties in neighbours:
        detail = orjson.loads((site / properties["detail"]).read_bytes())
        old = new = detail["weather"]
        local = properties["station_distance_km"] is None
        if local:
            properties["station"] = _UNNAMED_STATION
        if old in old_names:
            new = new_names.get(old, weather_path(properties["site"]))
        if old not in new_names and (local or new != old):
            hours = orjson.loads((site / old).read_bytes())
            _write(site, new, hours | {"station": properties["station"]}, twin_of=old)
            new_names[old] = new
        if local or new != old:
            changed = detail | {"weather": new, "properties": properties}
            _write(site, properties["detail"], changed, twin_of=properties["detail"])
    for name in old_names:
        _delete(site, name)


def _rewrite_overview(site: Path, ids: Collection[str], overview: Json) -> None:
    kept = [n for n, id_ in enumerate(overview["sites"]["id"]) if id_ not in ids]
    for disease in overview["diseases"]:
        positions = overview["risks"][disease["key"]].get("position", [])
        # Blanked, not removed: an open page finds the other sites' values by their positions.
        if positions and (unused := set(positions) - {None, *(positions[n] for n in kept)}):
            for day in disease["dates"]:
                _blank(site, layer_path(disease["key"], day), unused)
    # Any other layer is an earlier release's, and cannot be blanked.
    known = {
        site / layer_path(d["key"], day) for d in overview["diseases"] for day in d.get("dates", ())
    }
    for path in set(site.glob(layer_path("*", "*"))) - known:
        path.unlink()
    for columns in (overview["sites"], *overview["risks"].values()):
        columns.update({name: [column[n] for n in kept] for name, column in columns.items()})
    for disease in overview["diseases"]:
        levels = overview["risks"][disease["key"]].get("level", [])
        disease["level_counts"] = [levels.count(level) for level in Level]
    _write_script(site, _OVERVIEW, overview)


def _blank(site: Path, name: str, positions: Collection[int]) -> None:
    layer = read_script(site / name)
    for levels, values in zip(layer["level"], layer["value"], strict=True):
        for position in positions:
            levels[position], values[position] = Level.NO_DATA, None
    _write_script(site, name, layer)


def _write_script(site: Path, name: str, content: Json) -> None:
    replace_file(site / name, as_script(name, to_json(content)), durable=name == _OVERVIEW)


def _write(site: Path, name: str, content: Json, twin_of: str) -> None:
    """With a script beside it, if the file `twin_of` has one."""
    replace_file(site / name, to_json(content), durable=False)
    if (site / script_path(twin_of)).is_file():
        _write_script(site, script_path(name), content)


def _delete(site: Path, name: str) -> None:
    for each in (name, script_path(name)):
        (site / each).unlink(missing_ok=True)
