"""How far humidity that passed the checks, or stands in for a sensor that failed them, may be off.

A published equation gets the readings unchanged. But its low stands only if it would also be low
with the humidity moved that far. Real seasons set the limits (docs/validation/diseases.md).
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from forecaster.diseases.gaps import REJECTED_HUMIDITY, window_hours
from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.day_counts import hours_per_day
from forecaster.weather.humidity import dew_point_from_relative_humidity
from forecaster.weather.record import HourlyRecord
from forecaster.weather.station import StationWeather

STAND_IN_PCT = 10.0
# Healthy airports often top out up to 4 points below a usual sensor.
LOW_CEILING_FROM_PCT = 5
# A sensor that reads high stays at the top of its scale. Few sound ones do for long.
SATURATED_PCT, SATURATED_DAYS = 99, 21
SATURATED_SHARES, READS_HIGH_PCT = (0.04, 0.08, 0.3), (0.0, 12.0, 20.0)

TOPS_OUT_LOW = (
    "The station's humidity sensor tops out low. If it reads that much too low, the risk is not "
    "low."
)
READS_HIGH = (
    "The station's humidity sensor shows saturated air unusually often, and may read high. In "
    "drier air the risk would not be low."
)


@dataclass(frozen=True, eq=False)
class HumidityDoubt:
    """Points of RH, by station and UTC day."""

    rejected: Floats
    too_low: Floats
    too_high: Floats

    @classmethod
    def of(cls, weather: StationWeather, drier_matters: bool) -> Self:
        record = weather.record
        shortfall = record.rh_shortfall[:, ::24]
        too_low = np.where(shortfall >= LOW_CEILING_FROM_PCT, shortfall, 0.0)
        rejected, too_high = np.zeros((2, *too_low.shape))
        if weather.removed:
            rejected = STAND_IN_PCT * (weather.rejected_humidity > 0)
        if drier_matters:
            too_high = np.interp(_saturated_share(record), SATURATED_SHARES, READS_HIGH_PCT)
        return cls(rejected, too_low, too_high)

    def shifts(self, drier_matters: bool) -> list[Floats]:
        """Towards moister air and, if that can raise the risk too, towards drier."""
        drier = [-np.maximum(self.rejected, self.too_high)] * drier_matters
        return [np.maximum(self.rejected, self.too_low), *drier]

    def reason(self, row: int) -> str:
        if self.rejected[row].any():
            return REJECTED_HUMIDITY
        return READS_HIGH if self.too_high[row].any() else TOPS_OUT_LOW


def with_humidity_moved(record: HourlyRecord, rows: Ints, points: Floats) -> HourlyRecord:
    """These stations, with `points` of RH added to each of their days."""
    own = record.select(rows)
    rh = (own.rh_pct + points[rows].repeat(24, axis=1)).clip(1, 100)
    dew_point = dew_point_from_relative_humidity(own.temp_c, rh)
    return replace(own, values={**own.values, "rh_pct": rh, "dew_point_c": dew_point})


def _saturated_share(record: HourlyRecord) -> Floats:
    """Of the hours in the weeks through each day."""
    days = np.arange(record.days), 1 - SATURATED_DAYS, 0
    saturated = window_hours(hours_per_day(record.rh_pct >= SATURATED_PCT), *days)
    return saturated / (24 * SATURATED_DAYS)
