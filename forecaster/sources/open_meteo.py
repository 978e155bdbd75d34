"""Open-Meteo: gridded weather for any place, past and forecast."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson

from forecaster.sources.feed import Point
from forecaster.sources.quota import DAY, HOUR, MINUTE
from forecaster.weather.record import HourlyRecord

if TYPE_CHECKING:
    from forecaster.sources.http import Client

NAME = "Open-Meteo"
CREDIT = "Weather data by Open-Meteo.com (CC BY 4.0)"
FREE_CALLS = {MINUTE: 600.0, HOUR: 5000.0, DAY: 10000.0}
# Far below its limit of 1,000 places, so that a reply is quick and a failure costs little.
MAX_CALLS_IN_A_REQUEST = 100
# The archive swaps in the ERA5 reanalysis five days late.
REVISED_DAYS = 7
# With four variables, a place costs one call for up to this many days.
DAYS_IN_A_CALL = 35

_VARIABLES = {
    "temperature_2m": ("temp_c", "°C"),
    "relative_humidity_2m": ("rh_pct", "%"),
    "dew_point_2m": ("dew_point_c", "°C"),
    "precipitation": ("rain_mm", "mm"),
}


def public_url(archive: bool, paying: bool) -> str:
    return f"https://{'customer-' * paying}{'archive-' * archive}api.open-meteo.com"


def cost_of(days: int) -> float:
    """The calls that one place counts as. Batching places saves none."""
    return max(1.0, days / DAYS_IN_A_CALL)


def fetch_recent(
    client: "Client", url: str, points: Sequence[Point], past_days: int, forecast_days: int
) -> list[HourlyRecord | None]:
    """From `past_days` before today to the end of the forecast, whose first day is today."""
    span = {"past_days": str(past_days), "forecast_days": str(forecast_days)}
    return _fetch(client, f"{url}/v1/forecast", points, span, past_days + forecast_days)


def fetch_archive(
    client: "Client", url: str, points: Sequence[Point], first: date, last: date
) -> list[HourlyRecord | None]:
    """The hours stamped from 00:00 on `first` to 23:00 on `last`."""
    span = {"start_date": first.isoformat(), "end_date": last.isoformat()}
    return _fetch(client, f"{url}/v1/archive", points, span, (last - first).days + 1)


def _fetch(
    client: "Client", url: str, points: Sequence[Point], span: dict[str, str], days: int
) -> list[HourlyRecord | None]:
    def parse(body: bytes) -> list[HourlyRecord | None]:
        records = parse_reply(body)
        if len(records) != len(points):
            raise ValueError(f"{len(records)} places instead of {len(points)}")
        return records

    query = span | {
        "latitude": ",".join(f"{point.latitude:g}" for point in points),
        "longitude": ",".join(f"{point.longitude:g}" for point in points),
        "hourly": ",".join(_VARIABLES),
        # In a named zone, today's offset would be applied to the whole series.
        "timezone": "GMT",
        "timeformat": "unixtime",
    }
    return client.get(url, query, parse, cost=len(points) * cost_of(days))


def parse_reply(body: bytes) -> list[HourlyRecord | None]:
    """A record for each place, in the order asked; None for one with no values."""
    reply = orjson.loads(body)
    return [_record(place) for place in (reply if isinstance(reply, list) else [reply])]


def _record(place: dict[str, Any]) -> HourlyRecord | None:
    hourly = place["hourly"]
    values = {}
    for variable, (name, unit) in _VARIABLES.items():
        series = np.array(hourly.get(variable, ()), np.float64)
        if np.isnan(series).all():
            continue
        if place["hourly_units"][variable] != unit or len(series) != len(hourly["time"]):
            raise ValueError(f"{variable} is not in {unit}, one value an hour")
        values[name] = series
    if not values:
        return None
    times = np.array(hourly["time"], "datetime64[s]")
    if isinstance(hourly["time"][0], str):
        times -= np.timedelta64(place["utc_offset_seconds"], "s")
    if np.ptp(times) > np.timedelta64(len(times) + 24, "h"):
        raise ValueError("its times are not hourly")
    hour_ends = (times + np.timedelta64(3599, "s")).astype("datetime64[h]")
    return HourlyRecord.from_hours(hour_ends, **values)
