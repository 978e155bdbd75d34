"""The published feed as the API searches it: parsed once for each edition."""

import heapq
from dataclasses import dataclass

import orjson
from pydantic import BaseModel, ConfigDict, Field

from forecaster.models.levels import Level, LevelName
from forecaster.publish.feed import regions_of
from forecaster.service.content import Content
from forecaster.weather.station import great_circle_km

_NUMBER = r"-?\d{1,3}(\.\d{1,15})?"


class Filters(BaseModel):
    """A site must pass every filter that is given. Repeat one to allow several values."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    site: tuple[str, ...] = Field((), description="Site ids.")
    region: tuple[str, ...] = Field(
        (), description="Regions, in any letter case. A site may be in several."
    )
    disease: tuple[str, ...] = Field(
        (),
        description="The diseases that `level` and `min_level` look at, such as `fhb`; "
        "by default any. Alone, it gives the sites where one of them is in season.",
    )
    level: tuple[LevelName, ...] = Field((), description="Exactly these levels.")
    min_level: LevelName | None = Field(None, description="This level or a higher one.")
    bbox: str | None = Field(
        None, pattern=rf"^{_NUMBER}(,{_NUMBER}){{3}}$", description="`west,south,east,north`"
    )


@dataclass(frozen=True, slots=True)
class _Feature:
    json: bytes
    id: str
    name: str
    regions: tuple[str, ...]
    longitude: float
    latitude: float
    levels: dict[str, int]


class FeedIndex:
    """One edition of the feed, which has its header on the first line and a site on each other."""

    def __init__(self, content: Content) -> None:
        self.etag, self._media_type = content.etag, content.media_type
        self._header, *lines, _ = content.body.splitlines()
        self.diseases = [d["key"] for d in orjson.loads(self._header + b"]}")["diseases"]]
        self._features = [self._feature(line.removesuffix(b",")) for line in lines]

    def _feature(self, line: bytes) -> _Feature:
        feature = orjson.loads(line)
        properties = feature["properties"]
        longitude, latitude = feature["geometry"]["coordinates"]
        levels = {key: properties[f"{key}_level_code"] for key in self.diseases}
        name, regions = properties["name"], tuple(regions_of(properties))
        return _Feature(line, feature["id"], name, regions, longitude, latitude, levels)

    def nearest(self, latitude: float, longitude: float, count: int) -> list[dict[str, object]]:
        distances = (
            (great_circle_km(latitude, longitude, f.latitude, f.longitude), f.id, f.name)
            for f in self._features
        )
        return [
            {"site": id_, "name": name, "distance_km": round(km, 1)}
            for km, id_, name in heapq.nsmallest(count, distances)
        ]

    @property
    def first_site(self) -> str | None:
        return self._features[0].id if self._features else None

    def filtered(self, filters: Filters) -> Content:
        found = self._features
        if sites := set(filters.site):
            found = [f for f in found if f.id in sites]
        if regions := {region.casefold() for region in filters.region}:
            found = [f for f in found if not regions.isdisjoint(f.regions)]
        if filters.bbox:
            west, south, east, north = map(float, filters.bbox.split(","))
            # A box whose west lies east of its east crosses the date line (RFC 7946, 5.2).
            width = east - west if west <= east else east - west + 360
            found = [
                f
                for f in found
                if south <= f.latitude <= north and (f.longitude - west) % 360 <= width
            ]
        if filters.disease or filters.level or filters.min_level:
            lowest = filters.min_level or ("off_season" if filters.level else "no_data")
            levels = {Level[name.upper()] for name in filters.level} or set(Level)
            levels = {level for level in levels if level >= Level[lowest.upper()]}
            diseases = filters.disease or self.diseases
            found = [f for f in found if any(f.levels[d] in levels for d in diseases)]
        body = self._header + b",".join(f.json for f in found) + b"]}"
        return Content.of(body, self._media_type)
