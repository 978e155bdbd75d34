"""Earlier forecasts for some places, and what they teach about the present one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.filling import put_estimates, shift_dryness, usual_difference
from forecaster.weather.hour_numbers import hour_number
from forecaster.weather.lead_time import Correction, ForecastHours, Pool, kept_leads
from forecaster.weather.record import HourlyRecord, Origin, start_of

# A value is stored in one byte, as its steps above the lowest: for temperature, then for RH.
_LOWEST, _STEP, _UNKNOWN = np.array([[-65.0], [0.0]]), 0.5, 255


@dataclass(frozen=True)
class PastForecasts:
    """One row for each forecast, with the values at its `kept_leads`."""

    place: Ints
    issued: Ints
    """As an `hour_number`."""
    temp_c: Floats
    rh_pct: Floats

    @classmethod
    def sample(cls, forecasts: HourlyRecord, issued: Ints) -> Self:
        """What is kept of a record with one forecast in each row."""
        place = np.arange(forecasts.stations)
        return cls(place, issued, *_kept(forecasts, place, issued, np.True_))

    @classmethod
    def from_bytes(cls, place: Ints, issued: Ints, codes: NDArray[np.uint8]) -> Self:
        values = np.where(codes == _UNKNOWN, np.nan, _LOWEST + _STEP * codes)
        return cls(place, issued, values[:, 0], values[:, 1])

    def as_bytes(self) -> NDArray[np.uint8]:
        """As (forecast, temperature or RH, hour), to half a degree and half a point."""
        steps = (np.stack([self.temp_c, self.rh_pct], axis=1) - _LOWEST) / _STEP
        return np.asarray(
            np.nan_to_num(steps.round().clip(0, _UNKNOWN - 1), nan=_UNKNOWN), np.uint8
        )

    def outcome(self, observed: HourlyRecord) -> tuple[Floats, Floats]:
        """The temperature and RH that followed, in the hours that were really observed.

        `observed` has a row for each place.
        """
        return _kept(observed, self.place, self.issued, observed.origin == Origin.OBSERVED.value)

    def learn(self, observed: HourlyRecord, pool: Pool = np.asarray) -> Correction:
        leads = kept_leads(self.issued)
        hours = ForecastHours(
            self.place[:, None], leads, self._hours_of_day, self.temp_c, self.rh_pct
        )
        return Correction.learn(hours, *self.outcome(observed), observed.stations, pool)

    def shifted(self, warmer: Floats, drier: Floats) -> Self:
        """By amounts for each place and hour of the day."""
        at = self.place[:, None] * 24 + self._hours_of_day
        rh = shift_dryness(self.rh_pct, drier.take(at))
        return replace(self, temp_c=self.temp_c + warmer.take(at), rh_pct=rh)

    @property
    def _hours_of_day(self) -> Ints:
        return (self.issued[:, None] + kept_leads(self.issued)) % 24


def correct_by_lead(
    record: HourlyRecord, given: Bools, donor: HourlyRecord, past: PastForecasts
) -> None:
    """Correct the hours that `filling.fill` has `given` from each station's forecast, in place.

    Those have lost the donor's usual difference already. So the past forecasts lose it too, and
    only the error that then remains is learned. A station's newest in `past` is the present one.
    """
    rows = np.arange(record.stations)
    if len(past.place) == len(np.unique(past.place)):
        return
    last_day = np.tile(np.arange(record.hours - 24, record.hours), len(rows))
    usual = usual_difference(record, rows, donor, rows, rows.repeat(24), last_day)
    correction = past.shifted(*usual).learn(record)

    issued = np.zeros(record.stations, np.int64)
    np.maximum.at(issued, past.place, past.issued - _first_hour(record))
    learned = np.asarray(correction.temp_c.any(axis=(1, 2)) | correction.rh_pct.any(axis=(1, 2)))
    # Hours before the issue are the source's own past, for a station that is late.
    ahead = np.arange(record.hours) >= issued[:, None]
    here = row, column = np.nonzero(given & ahead & learned[:, None])
    lead = column - issued[row]
    forecast = ForecastHours(row, lead, column % 24, record.temp_c[here], record.rh_pct[here])
    put_estimates(record, (row, column), *correction.apply(forecast), Origin.FORECAST)


def _first_hour(record: HourlyRecord) -> int:
    return hour_number(start_of(record.first_day))


def _kept(
    record: HourlyRecord, rows: Ints, issued: Ints, usable: Bools | np.bool_
) -> tuple[Floats, Floats]:
    """Temperature and RH at the kept leads of forecasts issued then; NaN outside the record."""
    columns = (issued - _first_hour(record))[:, None] + kept_leads(issued)
    inside = (columns >= 0) & (columns < record.hours)
    at = rows[:, None] * record.hours + columns * inside
    inside &= np.broadcast_to(usable, record.temp_c.shape).take(at)
    temp, rh = (np.where(inside, v.take(at), np.nan) for v in (record.temp_c, record.rh_pct))
    return temp, rh
