"""Which country a place is in. Time zones end at borders, so the zone database knows."""

from functools import cache
from importlib import resources

import tzfpy

US_AND_CANADA = ("US", "CA")


def country_at(latitude: float, longitude: float) -> str | None:
    """Its ISO 3166 code, such as US; None at sea."""
    return country_of(tzfpy.get_tz(longitude, latitude))


def country_of(zone: str) -> str | None:
    return _countries().get(zone)


@cache
def _countries() -> dict[str, str]:
    text = resources.files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8")
    rows = (line.split("\t") for line in text.splitlines() if not line.startswith("#"))
    return {row[2]: row[0] for row in rows}
