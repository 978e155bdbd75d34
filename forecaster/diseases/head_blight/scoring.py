"""Head blight risk on arrays: every flowering date and cultivar class, for a batch of stations."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta, tzinfo
from typing import Any, NamedTuple

import numpy as np

from forecaster.crops import Resistance, WheatType
from forecaster.diseases.gaps import rests_on_rejected_humidity, window_hours, window_shares
from forecaster.diseases.head_blight.facts import WheatField
from forecaster.diseases.head_blight.parameters import Parameters
from forecaster.diseases.head_blight.table import FloweringTable
from forecaster.diseases.risk import DECIMALS, Shortfall
from forecaster.models.baseline import BASELINE_PREDICTOR, baseline_probability
from forecaster.models.day_log import DayLog
from forecaster.models.ensemble import Fields
from forecaster.models.horizon import Horizon
from forecaster.models.levels import Level
from forecaster.models.predictors import Clock, compute_predictors, days_needed
from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.coverage import counted_hours, is_enough
from forecaster.weather.day_counts import hours_per_day
from forecaster.weather.interpolation import MAX_GAP_HOURS
from forecaster.weather.local_time import utc_offset_hours
from forecaster.weather.record import HOUR
from forecaster.weather.station import StationWeather, is_silent

NO_HORIZON = -1
# Dates are scored this many at a time, so that their predictors stay in the CPU's cache.
_BLOCK_DATES = 16_384


class Crop(NamedTuple):
    """What fields must share to share a table."""

    row: int
    spring: bool
    corn_residue: bool

    @classmethod
    def of(cls, row: int, wheat: WheatField) -> "Crop":
        return cls(row, wheat.wheat_type is WheatType.SPRING, wheat.corn_residue)


class FloweringWeather:
    """The predictors of each station and flowering date, and the horizon that each can use.

    Arrays are (station, date), with dates from `first_date` to the last that weather could reach.
    """

    def __init__(
        self,
        parameters: Parameters,
        weather: StationWeather,
        zones: Sequence[tzinfo],
        first_date: date,
        now: datetime,
        least_dates: int = 0,
        log: DayLog | None = None,
    ) -> None:
        self.first_date, self.zones = first_date, zones
        self.parameters, self.weather, self.now = parameters, weather, now
        record, model = weather.record, parameters.model
        today = _each(lambda zone: self.column(now.astimezone(zone).date()), zones)
        self.dates = max(self.column(record.last_day) + 1, int(today.max()) + 1, least_dates)

        names = list(dict.fromkeys(n for h in parameters.horizons[::-1] for n in h.predictors))
        if model.clock is Clock.UTC and BASELINE_PREDICTOR not in names:
            names.append(BASELINE_PREDICTOR)
        offsets = utc_offset_hours(zones, now.date())
        self._values = compute_predictors(
            record, names, first_date, self.dates, model.clock, offsets, log
        )
        self._rows_of = {
            h.days: [names.index(n) for n in h.predictors] for h in parameters.horizons
        }
        self.baseline_rh = (
            self._values[names.index(BASELINE_PREDICTOR)]
            if model.clock is Clock.UTC
            else compute_predictors(record, [BASELINE_PREDICTOR], first_date, self.dates)[0]
        )

        whole_days = _each(self._last_whole_day, weather.last_covered)
        self._latest = whole_days - parameters.horizons[0].days

        day, lead = np.arange(self.dates), (first_date - record.first_day).days
        too_late_to_spray = day + parameters.spray_days < today[:, None]
        missing = np.isnan(self._values).transpose(0, 2, 1)
        shape = self.baseline_rh.shape
        self.horizon: Ints = np.full(shape, NO_HORIZON)
        self.filled_share: Floats = np.full(shape, np.nan)
        self.forecast_share: Floats = np.full(shape, np.nan)
        self._doubt_from: Floats = np.full(shape, np.inf)
        for horizon in parameters.horizons:
            # The share of missing hours that a window forgives must not stand in for its last day.
            usable = day + horizon.days <= whole_days[:, None]
            usable &= ~missing[self._rows_of[horizon.days]].any(axis=0).T
            if horizon.retrospective:
                # It sends no alerts, so it must not displace one that does while there is time.
                usable &= too_late_to_spray | (self.horizon == NO_HORIZON)
            np.copyto(self.horizon, horizon.days, where=usable)
            window = day + lead, *days_needed(horizon.predictors)
            filled, forecast = window_shares(weather, *window)
            np.copyto(self.filled_share, filled, where=usable)
            np.copyto(self.forecast_share, forecast, where=usable)
            rejected = rests_on_rejected_humidity(weather, *window)
            doubt_from = np.where(rejected, horizon.cut_points.moderate, np.inf)
            np.copyto(self._doubt_from, doubt_from, where=usable)
        self._shortfall = self._shortfalls(whole_days[:, None], day + lead)

    def column(self, day: date) -> int:
        return (day - self.first_date).days

    def latest_date(self, row: int) -> date:
        """The last flowering date that a station's weather reaches."""
        return self.first_date + timedelta(self._latest.item(row))

    def predictors(self, horizon: Horizon, rows: Ints, columns: Ints) -> Floats:
        """As (predictor, pair of row and column), in the order that the horizon takes them."""
        flat = self._values.transpose(0, 2, 1).reshape(len(self._values), -1)
        places = columns * len(self.horizon) + rows
        picked = np.empty((len(horizon.predictors), len(places)))
        for out, row in zip(picked, self._rows_of[horizon.days], strict=True):
            flat[row].take(places, out=out, mode="clip")
        return picked

    def table(self, first_dates: Mapping[Crop, date]) -> FloweringTable:
        """Of these crops in order, each from its own first date on."""
        rows, spring, corn = (np.array(column) for column in zip(*first_dates, strict=True))
        starts = np.array([self.column(day) for day in first_dates.values()])
        wheat = Fields(np.arange(len(Resistance))[:, None], spring, corn)
        return self._table(rows, wheat, np.arange(self.dates) >= starts[:, None])

    def shown_table(self, wheat: Fields, days: int, interval: bool) -> FloweringTable:
        """Of the first `days` dates, with a crop at each station."""
        rows, wanted = np.arange(len(self.horizon)), np.arange(self.dates) < days
        return self._table(rows, wheat, wanted, interval).without_doubtful_lows()

    def _table(
        self, rows: Ints, wheat: Fields, wanted: Bools, interval: bool = True
    ) -> FloweringTable:
        """One table of many crops, whose risk arrays are (..., crop, date).

        Each crop has one of `rows`. The arrays of `wheat` are broadcast to (..., crop), and
        `wanted` to (crop, date). Without `interval` its ends are NaN, unless a level needs them.
        """
        horizons, doubt_from = np.where(wanted, self.horizon[rows], NO_HORIZON), self._doubt_from
        interval = interval or bool(np.isfinite(doubt_from).any())
        traits: tuple[np.ndarray, ...] = wheat.resistance, wheat.spring, wheat.corn_residue
        shape = (*np.broadcast_shapes(rows.shape, *(a.shape for a in traits)), self.dates)
        probability, baseline = np.full((2, *shape), np.nan)
        ends = np.full((2, *shape), np.nan) if interval else np.broadcast_to(np.nan, (2, *shape))
        level = np.full(shape, Level.NO_DATA.value)

        for horizon, crops, columns in self._blocks(horizons):
            at, cells = (rows[crops], columns), (..., crops, columns)
            weather = self.predictors(horizon, *at)
            fields = Fields(*(a if a.shape[-1] == 1 else a[..., crops] for a in traits))
            scored = horizon.probability(weather, fields)
            if interval:
                every = np.broadcast_to(scored, (*shape[:-2], len(crops)))
                low_and_high = horizon.interval(weather, every, self.forecast_share[at])
                ends[cells] = np.round(low_and_high, DECIMALS)
            # Rounded first, so that a level always agrees with the number shown beside it.
            probability[cells] = scored = scored.round(DECIMALS)
            level[cells] = horizon.cut_points.levels(scored)
            published = baseline_probability(self.baseline_rh[at], fields.resistance)
            baseline[cells] = published.round(DECIMALS)

        by_date = horizons, self._shortfall[rows], doubt_from[rows], self.forecast_share[rows]
        low, high = ends
        return FloweringTable(self.first_date, *by_date, probability, low, high, level, baseline)

    def _blocks(self, horizons: Ints) -> Iterator[tuple[Horizon, Ints, Ints]]:
        """The crops and columns that each horizon scores, in the order that the predictors lie."""
        for horizon in self.parameters.horizons:
            columns, crops = np.divmod(np.flatnonzero(horizon.days == horizons.T), len(horizons))
            for start in range(0, len(crops), _BLOCK_DATES):
                block = slice(start, start + _BLOCK_DATES)
                yield horizon, crops[block], columns[block]

    def _last_whole_day(self, last_hour: datetime | None) -> int:
        if last_hour is None:
            return -1
        return self.column((last_hour + MAX_GAP_HOURS * HOUR).date() - timedelta(1))

    def _shortfalls(self, reach: Ints, record_days: Ints) -> Ints:
        """Why each date is scored on less weather than the model would read, as a `Shortfall`.

        `reach` is the column that each station's weather and forecast reach.
        """
        weather, now, horizons = self.weather, self.now, self.parameters.horizons
        wanted = next((h for h in horizons[::-1] if not h.retrospective), horizons[0])
        day, yesterday = np.arange(self.dates), self.column(now.date()) - 1
        silent = _each(lambda hour: is_silent(hour, now), weather.last_known)[:, None]
        no_forecast = _each(lambda hour: not hour or hour <= now, weather.last_covered)[:, None]

        was_due = day + wanted.days <= np.maximum(reach, yesterday)
        # The last date stands in for later ones, which an up-to-date station would have reached.
        stands_in = (reach < yesterday) & (day >= reach)
        at_fault = silent | was_due | stands_in | _too_much_lost(weather, wanted, record_days)
        return np.select(
            [self.horizon >= wanted.days, at_fault, no_forecast],
            [Shortfall.NONE, Shortfall.WEATHER_MISSING, Shortfall.NO_FORECAST],
            Shortfall.NONE,
        )


def _too_much_lost(weather: StationWeather, wanted: Horizon, days: Ints) -> Bools:
    """The hours already lost would keep the horizon out, whatever a forecast added."""
    record = weather.record
    ends = _each(lambda hour: record.hours_through(hour) if hour else 0, weather.last_covered)
    uncounted = ~counted_hours(record, record.complete)
    start = int(ends.min())
    uncounted[:, start:] &= np.arange(start, record.hours) < ends[:, None]
    lost = hours_per_day(uncounted)
    too_much = np.zeros((record.stations, len(days)), bool)
    rows = np.flatnonzero(lost.any(axis=1))
    for first, last in {days_needed([name]) for name in wanted.predictors}:
        hours = 24 * (last - first + 1)
        in_window = window_hours(lost[rows], days, first, last)
        too_much[rows] |= ~is_enough(hours - in_window, hours)
    return too_much


def _each(function: Callable[[Any], Any], values: Sequence[Hashable]) -> np.ndarray:
    """Thousands of rows share a few zones and last hours, so each is worked on once."""
    answers = {value: function(value) for value in set(values)}
    return np.array([answers[value] for value in values])
