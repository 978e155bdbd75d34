"""A station's recent and forecast hours, as its sites' pages show them."""

from datetime import datetime
from typing import Annotated, Any

import numpy as np
from typing_extensions import TypedDict

from forecaster.diseases.feed_types import Amounts, says
from forecaster.publish.edition import Stamp
from forecaster.risk.assess import WEATHER_SHOWN
from forecaster.weather.record import HourlyRecord, Origin, Origins
from forecaster.weather.wetness import WetnessRule, wet_hours, wetness_origins

ORIGIN_LETTERS = {
    Origin.MISSING: "-",
    Origin.OBSERVED: "o",
    Origin.INTERPOLATED: "i",
    Origin.FILLED: "f",
    Origin.FORECAST: "p",
}
_AS_LETTERS = bytes.maketrans(bytes(ORIGIN_LETTERS), "".join(ORIGIN_LETTERS.values()).encode())
# Enough to give back a reading in tenths of a degree Fahrenheit, or thousandths of an inch.
_DECIMALS = {"temp_c": 2, "rh_pct": 1, "rain_mm": 3}
_LEGEND = "By hour: o observed, i interpolated, f filled, p forecast, - missing"
_Letters = Annotated[str, says(_LEGEND, pattern="^[oifp-]*$")]


class _Origins(TypedDict):
    temp_c: _Letters
    rh_pct: _Letters
    rain_mm: _Letters
    wet: _Letters


class WeatherFile(Stamp):
    station: str
    first_hour: Annotated[datetime, says("The end of the first hour")]
    temp_c: list[float | None]
    rh_pct: Amounts
    rain_mm: Amounts
    wet: Annotated[str, says("By hour: 1 wet leaves, 0 dry, - unknown", pattern="^[01-]*$")]
    origin: _Letters
    origins: Annotated[
        _Origins,
        says("Each variable's own. `origin` is the less direct of temperature's and humidity's."),
    ]


class HourlyTables:
    """The hours of a batch's stations, rounded all at once."""

    def __init__(self, record: HourlyRecord, rule: WetnessRule, now: datetime) -> None:
        start = max(0, record.hours_through(now - WEATHER_SHOWN))
        self._first_hour = record.end_of_hour(start)
        self._past = record.hours_through(now) - start
        self._values = {
            name: getattr(record, name)[:, start:].round(decimals).astype(np.float32, order="C")
            for name, decimals in _DECIMALS.items()
        }
        shown = record.rearranged(lambda array: array[:, start:])
        self._origin = shown.origin
        self._origins = {name: shown.origins[name] for name in _DECIMALS}
        self._origins["wet"] = wetness_origins(shown, rule)
        wet = np.where(wet_hours(record, rule)[:, start:], b"1", b"0")
        self._wet = np.where(self._origins["wet"], wet, b"-")

    def of_station(self, row: int) -> dict[str, Any]:
        """Through the time of the run, and on as far as the station's forecast reaches."""
        origin = _letters(self._origin[row])
        hours = max(self._past, len(origin.rstrip("-")))
        return {
            "first_hour": self._first_hour,
            **{name: values[row, :hours] for name, values in self._values.items()},
            "wet": self._wet[row, :hours].tobytes().decode(),
            "origin": origin[:hours],
            "origins": {name: _letters(of[row, :hours]) for name, of in self._origins.items()},
        }


def _letters(origins: Origins) -> str:
    return origins.tobytes().translate(_AS_LETTERS).decode()
