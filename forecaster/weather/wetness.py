"""Leaf wetness: from a sensor where there is one, else estimated from humidity and rain."""

from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from forecaster.weather.arrays import Bools, Floats
from forecaster.weather.ceiling import HUMID_PCT
from forecaster.weather.coverage import interpolated_hours
from forecaster.weather.interpolation import MAX_GAP_HOURS
from forecaster.weather.record import HourlyRecord, Origin, Origins

MAX_DRY_BREAK_HOURS = 12

# Near saturation at 20 C, a degree of dew-point depression is worth this many points of RH.
_RH_POINTS_PER_DEGREE = 5.5
# Keeps a reading that lies exactly on a threshold from falling to either side by rounding.
_ROUNDING = 1e-9


class WetnessRule(BaseModel):
    """How an hour is judged wet.

    `humidity`: RH is at least `rh_pct`; by default 90%, or less where the sensor tops out low.
    `dew_point`: leaves are wet from when the air is within `dew_onset_c` of its dew point until it
    is more than `dew_dry_c` above it. Under both, an hour with `rain_mm` of rain is wet.
    `dry_break_hours` overrides every pathogen's own.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    method: Literal["humidity", "dew_point"] = "humidity"
    use_sensor: bool = True
    use_rain: bool = True
    rh_pct: float | None = Field(None, ge=50, le=100)
    rain_mm: float = Field(0.25, gt=0, le=25)
    dew_onset_c: float = Field(2.0, ge=0, le=10)
    dew_dry_c: float = Field(3.8, ge=0, le=10)
    dry_break_hours: int | None = Field(None, ge=0, le=MAX_DRY_BREAK_HOURS)

    @model_validator(mode="after")
    def _dries_after_it_wets(self) -> Self:
        if self.dew_dry_c < self.dew_onset_c:
            raise ValueError(
                f"dew_dry_c ({self.dew_dry_c:g}) must not be below dew_onset_c "
                f"({self.dew_onset_c:g})"
            )
        return self

    @property
    def description(self) -> str:
        """The estimate that stands in for a sensor, in plain words."""
        adjusted = " (less for a sensor that tops out low)" * (self.rh_pct is None)
        air = (
            f"RH of {self.rh_pct or HUMID_PCT:g}% or more{adjusted}"
            if self.method == "humidity"
            else f"dew-point depression from {self.dew_onset_c:g} C "
            f"until above {self.dew_dry_c:g} C"
        )
        return f"{air}, or rain of {self.rain_mm:g} mm or more" if self.use_rain else air


def sensor_hours(record: HourlyRecord, rule: WetnessRule) -> Bools:
    """The hours whose wetness comes from a sensor."""
    if rule.use_sensor and "wet" in record.values:
        return ~np.isnan(record.wet)
    return np.zeros((record.stations, record.hours), bool)


def known_hours(record: HourlyRecord, rule: WetnessRule) -> Bools:
    """The hours that have a temperature, and a sensor reading or the humidity to stand for it."""
    humidity = record.rh_pct if rule.method == "humidity" else record.dew_point_c
    known: Bools = ~np.isnan(record.temp_c) & (~np.isnan(humidity) | sensor_hours(record, rule))
    return known


def wet_hours(record: HourlyRecord, rule: WetnessRule, rh_shift: float = 0.0) -> Bools:
    """The hours in which leaves are wet. False says dry only where `known_hours` is true.

    `rh_shift` asks what the estimate would be if the air at the leaf were that many points of RH
    more humid than at the station. It leaves a sensor's hours alone.
    """
    if rule.method == "humidity":
        threshold = min((rule.rh_pct or HUMID_PCT) - rh_shift, 100) - _ROUNDING
        wet = record.rh_pct >= threshold
        if rule.rh_pct is None:
            rows = record.rh_shortfall.any(axis=1)
            wet[rows] = record.rh_pct[rows] + record.rh_shortfall[rows] >= threshold
    else:
        shift_c = rh_shift / _RH_POINTS_PER_DEGREE
        onset, dry = max(rule.dew_onset_c + shift_c, 0), max(rule.dew_dry_c + shift_c, 0)
        wet = _dew_hours(record.temp_c - record.dew_point_c, onset, dry)
    wet |= _rainy_hours(record, rule)

    sensed = sensor_hours(record, rule)
    if sensed.any():
        sensed_wet = record.wet > 0
        wet = (wet & ~sensed) | sensed_wet | _gaps_between(sensed_wet, ~sensed)
    # Interpolation restores humidity but not rain, and a dropped report must not end a spell.
    interpolated = interpolated_hours(record) & ~sensed
    if interpolated.any():
        wet |= _gaps_between(wet, interpolated)
    return wet


def wetness_origins(record: HourlyRecord, rule: WetnessRule) -> Origins:
    """Observed under a sensor; else the least direct of the values that the estimate rests on."""
    estimated = np.maximum(record.origin, record.origins["rain_mm"] * _rainy_hours(record, rule))
    estimated[sensor_hours(record, rule)] = Origin.OBSERVED
    origins: Origins = estimated * known_hours(record, rule)
    return origins


def _rainy_hours(record: HourlyRecord, rule: WetnessRule) -> Bools:
    return record.rain_mm >= (rule.rain_mm - _ROUNDING if rule.use_rain else np.inf)


def _dew_hours(depression: Floats, onset: float, dry: float) -> Bools:
    """Between the two limits, leaves stay as they were. So they do through missing hours."""
    column = np.arange(1, depression.shape[1] + 1, dtype=np.int32)
    last_wetted = np.maximum.accumulate((depression <= onset + _ROUNDING) * column, axis=1)
    last_dried = np.maximum.accumulate((depression > dry + _ROUNDING) * column, axis=1)
    wet: Bools = (last_wetted > last_dried) & ~np.isnan(depression)
    return wet


def _gaps_between(wet: Bools, gap: Bools) -> Bools:
    """The hours of short gaps that have a wet hour on both sides."""
    bridged = np.zeros(wet.shape, bool)
    open_gap = wet
    for length in range(1, MAX_GAP_HOURS + 1):
        open_gap = open_gap[:, :-1] & gap[:, length:]
        closed = open_gap[:, :-1] & wet[:, length + 1 :]
        for step in range(1, length + 1):
            bridged[:, step : step + closed.shape[1]] |= closed
    return bridged
