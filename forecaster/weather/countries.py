"""Which country a place is in. Time zones end at borders, so the zone database knows."""

from datetime import tzinfo
from functools import cache, lru_cache
from importlib import resources

import tzfpy

US_AND_CANADA = ("US", "CA")


@lru_cache(maxsize=4096)
def country_at(latitude: float, longitude: float) -> str | None:
    """Its ISO 3166 code, such as US; None at sea."""
    return country_of(tzfpy.get_tz(longitude, latitude))


def country_of(zone: str) -> str | None:
    row = _zones().get(zone)
    return row[0] if row else None


def latitude_of(zone: tzinfo) -> int | None:
    """Roughly, for a field whose place is not given: that of the city that names its zone."""
    row = _zones().get(str(zone))
    return int(row[1][:3]) if row else None


@cache
def country_codes() -> frozenset[str]:
    return frozenset(row[0] for row in _zones().values())


@cache
def _zones() -> dict[str, list[str]]:
    text = resources.files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8")
    rows = (line.split("\t") for line in text.splitlines() if not line.startswith("#"))
    return {row[2]: row for row in rows}
