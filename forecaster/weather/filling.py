"""Filling a station's gaps from another source, corrected for how the two usually differ."""

from collections.abc import Iterable

import numpy as np

from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.coverage import MIN_COVERAGE, interpolated_hours
from forecaster.weather.humidity import (
    dew_point_from_relative_humidity,
    relative_humidity_from_dew_point,
)
from forecaster.weather.record import HourlyRecord, Origin
from forecaster.weather.variables import DEW_POINT, RH, TEMPERATURE, VARIABLES, Filling

UNCORRECTED = [name for name, v in VARIABLES.items() if v.filling is Filling.UNCORRECTED]
BIAS_DAYS = 21
MIN_SHARED_HOURS = 48
PATCHY_HOURS = 72

# Each hour of the day shares its bias with the two on either side, which steadies the estimate
# and covers a station that reports only every third hour.
_APART = np.abs((np.arange(24) - np.arange(24)[:, None] + 12) % 24 - 12)
HOUR_SHARING = np.maximum(3.0 - _APART, 0.0)
LOWEST_RH_PCT = 2.0


def as_donor(modelled: HourlyRecord) -> HourlyRecord:
    """A model's weather without its absurd values. It has no sensors to be checked."""
    values = {
        name: np.where(absurd, np.nan, raw)
        for name, raw in modelled.values.items()
        if (absurd := VARIABLES[name].implausible(raw)).any()
    }
    donor = modelled.with_values(Origin.OBSERVED, **values)
    rh = relative_humidity_from_dew_point(donor.temp_c, donor.dew_point_c)
    if donor.has("rh_pct"):
        rh = np.where(np.isnan(donor.rh_pct), rh, donor.rh_pct)
    np.minimum(rh, 100.0, out=rh)
    return donor.with_values(Origin.OBSERVED, rh_pct=rh)


def hours_to_fill(record: HourlyRecord) -> Bools:
    """The hours of an interpolated record that need another source.

    Short gaps stay interpolated, unless there are so many that no window would be covered.
    """
    interpolated = interpolated_hours(record)
    wanted = ~record.complete
    allowed = (1 - MIN_COVERAGE) * PATCHY_HOURS
    rows = np.flatnonzero(interpolated.sum(axis=1) > allowed)
    count = interpolated[rows].cumsum(axis=1, dtype=np.int32)
    count[:, PATCHY_HOURS:] = count[:, PATCHY_HOURS:] - count[:, :-PATCHY_HOURS]
    wanted[rows] |= interpolated[rows] & (count > allowed)
    return wanted


def fill(
    record: HourlyRecord, rows: Ints, donor: HourlyRecord, wanted: Bools, origin: Origin
) -> Bools:
    """Give the `wanted` hours the donor's temperature and humidity, in place. Returns those given.

    `donor` and `wanted` have one row for each of the record's `rows`, and its span. The donor's
    mean error at each hour of the day is removed, which corrects its level and its daily range.
    """
    usable = np.isfinite(donor.temp_c) & np.isfinite(donor.rh_pct)
    given = wanted & usable
    busy = np.flatnonzero(given.any(axis=1))
    if not len(busy):
        return given
    station, hour = _places(given[busy])
    here, there = (rows[busy][station], hour), (busy[station], hour)

    warmer, drier = usual_difference(record, rows[busy], donor, busy, station, hour)
    rh = shift_dryness(donor.rh_pct[there], drier)
    put_estimates(record, here, donor.temp_c[there] + warmer, rh, origin)
    return given


def usual_difference(
    record: HourlyRecord,
    rows: Ints,
    donor: HourlyRecord,
    donor_rows: Ints,
    pair: Ints,
    hour: Ints,
) -> tuple[Floats, Floats]:
    """Station minus donor, in temperature and in `dryness`, as known at some hours.

    `rows` and `donor_rows` are pairs, and `pair` says which of them each `hour` is of.
    """
    shared = record.origin[rows] == Origin.OBSERVED.value
    shared &= np.isfinite(record.rh_pct)[rows]
    shared &= (np.isfinite(donor.temp_c) & np.isfinite(donor.rh_pct))[donor_rows]
    bias = _Bias(shared, pair, hour)
    own, other = (rows, bias.columns), (donor_rows, bias.columns)
    return (
        bias.of(record.temp_c[own] - donor.temp_c[other]),
        bias.of(dryness(record.rh_pct[own]) - dryness(donor.rh_pct[other])),
    )


def put_estimates(
    record: HourlyRecord, here: tuple[Ints, Ints], temp: Floats, rh: Floats, origin: Origin
) -> None:
    """Set temperature, dew point and RH at these rows and hours so that they agree, in place."""
    dew = dew_point_from_relative_humidity(temp, rh)
    # A measured temperature is kept. A humidity without one cannot be checked, so it is not.
    measured = record.origins["temp_c"][here] == Origin.OBSERVED.value
    temp = np.where(measured, record.temp_c[here], temp).round(TEMPERATURE.decimals)
    dew = np.minimum(dew, temp).round(DEW_POINT.decimals)
    record.put("temp_c", (here[0][~measured], here[1][~measured]), temp[~measured], origin)
    record.put("dew_point_c", here, dew, origin)
    rh = relative_humidity_from_dew_point(temp, dew).round(RH.decimals)
    record.put("rh_pct", here, rh, origin)


def fill_uncorrected(
    record: HourlyRecord,
    rows: Ints,
    donor: HourlyRecord,
    wanted: Bools,
    origin: Origin,
    names: Iterable[str] = UNCORRECTED,
) -> Bools:
    """As `fill`, for rain and wind: where unknown, each takes the donor's value as it is."""
    given = np.zeros((len(rows), record.hours), bool)
    for name in donor.values.keys() & names:
        lacking = wanted & np.isnan(record.values[name])[rows] & np.isfinite(donor.values[name])
        station, hour = _places(lacking)
        record.put(name, (rows[station], hour), donor.values[name][station, hour], origin)
        given |= lacking
    return given


def _places(hours: Bools) -> tuple[Ints, Ints]:
    """As `np.nonzero`, which is several times slower in two dimensions."""
    return np.divmod(np.flatnonzero(hours), hours.shape[1])


def dryness(rh_pct: Floats) -> Floats:
    """A scale that stretches near saturation, so that a correction keeps foggy hours foggy."""
    return np.sqrt(101 - rh_pct)


def shift_dryness(rh_pct: Floats, drier: Floats) -> Floats:
    """The RH whose `dryness` is greater by so much."""
    shifted: Floats = 101 - np.maximum(dryness(rh_pct) + drier, 1) ** 2
    return np.clip(shifted, LOWEST_RH_PCT, 100)


class _Bias:
    """Means of station minus donor, for some hours, over the shared hours just before each."""

    def __init__(self, shared: Bools, station: Ints, hour: Ints) -> None:
        by_day = shared.reshape(len(shared), -1, 24)
        days = np.arange(by_day.shape[1])
        has_shared = by_day.any(axis=2)
        # A long gap keeps the bias from before it. A gap at the start borrows from after it.
        latest = np.maximum.accumulate(np.where(has_shared, days, 0), axis=1)
        earliest = np.minimum(has_shared.argmax(axis=1) + BIAS_DAYS - 1, days[-1])
        end = np.maximum(latest[station, hour // 24], earliest[station]) + 1
        windows, self._window = np.unique(station * (len(days) + 1) + end, return_inverse=True)
        self._station, end = np.divmod(windows, len(days) + 1)
        skipped = max(int(end.min()) - BIAS_DAYS, 0)
        self._start, self._end = np.maximum(end - BIAS_DAYS, 0) - skipped, end - skipped
        self.columns = slice(skipped * 24, int(end.max()) * 24)
        self._shared = shared[:, self.columns]
        self._hour = hour % 24
        self._counts = self._totals(self._shared)

    def of(self, difference: Floats) -> Floats:
        totals = self._totals(np.where(self._shared, difference, 0.0))
        weights = self._counts @ HOUR_SHARING
        level = totals.sum(axis=1) / np.maximum(self._counts.sum(axis=1), 1)
        by_hour = np.where(
            weights > 0, totals @ HOUR_SHARING / np.maximum(weights, 1), level[:, None]
        )
        by_hour[self._counts.sum(axis=1) < MIN_SHARED_HOURS] = 0.0
        # Rounded, since running sums differ in their last bits with the day that they start on.
        bias: Floats = by_hour[self._window, self._hour].round(6)
        return bias

    def _totals(self, values: Floats | Bools) -> Floats:
        by_day = values.reshape(len(values), -1, 24)
        running = np.zeros((len(values), by_day.shape[1] + 1, 24))
        np.cumsum(by_day, axis=1, out=running[:, 1:])
        totals: Floats = running[self._station, self._end] - running[self._station, self._start]
        return totals
