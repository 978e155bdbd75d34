"""NOAA's Local Climatological Data: airport reports in local standard time."""

from zoneinfo import ZoneInfo

from forecaster.sources.files.cells import plain_number
from forecaster.sources.files.layout import Layout
from forecaster.sources.files.zones import parse_zone
from forecaster.tables.names import key_of
from forecaster.tables.sheet import Sheet


def detect(sheet: Sheet) -> Layout | None:
    keys = [key_of(name) for name in sheet.header]
    if not any(key.startswith("hourlydrybulbtemp") for key in keys):
        return None
    return Layout(
        "NOAA Local Climatological Data",
        place=_zone_of_station(dict(zip(keys, next(iter(sheet.first_rows(1)), []), strict=False))),
        standard_time=True,
        airport=True,
        us_units_if_whole=True,
    )


def _zone_of_station(row: dict[str, str]) -> ZoneInfo | None:
    latitude, longitude = (plain_number(row.get(key, "")) for key in ("latitude", "longitude"))
    if not (abs(latitude) <= 90 and abs(longitude) <= 180):
        return None
    from tzfpy import get_tz  # Its map takes a while to load.

    zone = parse_zone(get_tz(longitude, latitude) or "UTC")
    return zone if isinstance(zone, ZoneInfo) else None
