"""`daily_risk` on an xarray grid, beside xclim working out the same window statistics.

    python -m benchmarks.beside_xclim [CELLS_ON_A_SIDE]

Each pair is checked to give the same numbers, and is then timed by turns, in CPU seconds. xclim
is called through its plain functions, which are quicker than its indicators, and the days are
UTC's. It is spared the checks, the bridging of gaps, the rule for missing hours, the
equations and the levels. Whatever helps it, such as numbagg or flox, is used if it is installed.
"""

import sys
import time
import warnings
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, partial, reduce
from operator import and_

import numba
import numpy as np
import xarray as xr
from xclim.compute import generic

import forecaster
from forecaster.models.fhb import load_model
from forecaster.models.inputs import Input
from forecaster.models.measures import Statistic
from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.predictors import compute_predictors
from forecaster.models.windows import window_statistics
from forecaster.weather.checks import check, with_both_humidities
from forecaster.weather.humidity import (
    dew_point_from_relative_humidity,
    saturation_vapour_pressure,
)
from forecaster.weather.record import HourlyRecord
from forecaster.weather.simulation import simulate

FIRST_DAY, DAYS, WEEK = date(2024, 5, 1), 126, 7
_PLACES_SIMULATED = 200
_REDUCERS = {Statistic.MEAN: "mean", Statistic.DAILY_MINIMUM: "min"}


@dataclass(frozen=True)
class Grid:
    side: int
    dtype: str = "float32"
    time_first: bool = True
    gaps: bool = False

    def __str__(self):
        order = "first" if self.time_first else "last"
        return f"{self.side**2:,} cells, {self.dtype}, time {order}" + ", gaps" * self.gaps

    def weather(self):
        """With gaps, a tenth of the cells are sea, and another tenth each lack some hours."""
        random, cells = np.random.default_rng(0), self.side**2
        places = random.uniform((38, -95), (45, -85), (_PLACES_SIMULATED, 2)).T
        record = check(simulate(*places, FIRST_DAY, DAYS, seed=0)).record
        rows = np.resize(np.flatnonzero(record.complete.all(axis=1)), cells)
        lost = np.zeros((cells, record.hours), bool)
        if self.gaps:
            lost[-cells // 10 :] = True
            for cell in range(0, cells, 10):
                start = random.integers(record.hours)
                lost[cell, start : start + random.integers(1, 9)] = True
        weather = xr.Dataset(coords={"time": record.hour_ends.astype("datetime64[ns]")})
        for name, units in (("temp_c", "degC"), ("rh_pct", "%")):
            values = np.where(lost, np.nan, record.values[name][rows]).astype(self.dtype)
            array = xr.DataArray(values.reshape(self.side, self.side, -1), dims=("y", "x", "time"))
            array = array.transpose("time", ...) if self.time_first else array
            weather[name] = array.copy(data=np.ascontiguousarray(array)).assign_attrs(units=units)
        return weather


GRIDS = (
    Grid(10),
    Grid(30),
    Grid(60),
    Grid(60, time_first=False),
    Grid(60, "float64"),
    Grid(60, "float64", time_first=False),
    Grid(60, gaps=True),
)


def by_day(hours, statistic):
    return generic.statistics(hours, statistic, "D")


def mean_of_last(days, daily):
    return daily.rolling(time=days).mean()


def tar_spot(weather):
    # The night from 20:00 to 06:00 bears its morning's date.
    night = weather.rh_pct.isel(time=np.flatnonzero((weather.time.dt.hour + 4) % 24 <= 10))
    night = night.assign_coords(time=night.time + np.timedelta64(4, "h"))
    return {
        "Tmean30": mean_of_last(30, by_day(weather.temp_c, "mean")),
        "RHmax30": mean_of_last(30, by_day(weather.rh_pct, "max")),
        "N90_14": mean_of_last(14, generic.count_occurrences(night, ">=", "90 %", "D")),
    }


def frogeye(weather):
    return {
        "Tmax30": mean_of_last(30, by_day(weather.temp_c, "max")),
        "H80_30": mean_of_last(30, generic.count_occurrences(weather.rh_pct, ">=", "80 %", "D")),
    }


def fhb(weather):
    """Each daily statistic once, and then each of the model's windows."""
    # Its days are of the hours that end at 01:00 to 24:00.
    hours = weather.assign_coords(time=weather.time - np.timedelta64(1, "h"))
    temp, rh = hours.temp_c, hours.rh_pct
    dew_point = dew_point_from_relative_humidity(temp, rh)
    hours["dew_point_c"], hours["dew_point_depression_c"] = dew_point, temp - dew_point
    hours["vpd_kpa"] = saturation_vapour_pressure(temp) * (1 - rh / 100)
    for array in hours.values():
        array.attrs["units"] = "1"

    @cache
    def daily(statistic, name):
        return by_day(hours[name], statistic)

    @cache
    def days_of(measure):
        if measure.statistic is Statistic.DAYS:
            return measure.conditions[0].met_by(daily("mean", measure.variable.name)) * 1.0
        if measure.statistic is Statistic.HOURS:
            met = reduce(and_, (c.met_by(hours[c.variable.name]) for c in measure.conditions))
            return by_day(met.assign_attrs(units="1"), "sum")
        if measure.statistic is Statistic.DAILY_SD:
            return daily("std", measure.variable.name) * np.sqrt(24 / 23)
        return daily(_REDUCERS[measure.statistic], measure.variable.name)

    def window(predictor):
        days = days_of(predictor.measure).rolling(time=predictor.days)
        rolled = days.sum() if predictor.measure.conditions else days.mean()
        return rolled.shift(time=-predictor.last_day)

    return {name: window(PREDICTORS[name]) for name in load_model().horizons[-1].predictors}


def by_turns(*works):
    """The least CPU time of each."""
    times = np.empty((3, len(works)))
    for turn, which in np.ndindex(times.shape):
        started = time.process_time()
        works[which]()
        times[turn, which] = time.process_time() - started
    return times.min(axis=0)


def whole_cells(weather):
    return weather.temp_c.notnull().all("time")


def confirm(weather, theirs):
    """On the cells without gaps, and the dates whose windows are whole."""
    whole, dates = whole_cells(weather).values.ravel(), np.s_[30 : DAYS - 8]
    expected = theirs(weather)
    if theirs is fhb:
        # `daily_risk` does not give its predictors.
        record = with_both_humidities(as_record(weather))
        found = compute_predictors(record, list(expected), FIRST_DAY, DAYS)
    else:
        risk = forecaster.daily_risk(weather, theirs.__name__, timezone="UTC", details=True)
        found = [as_rows(risk[name].rename(date="time")) for name in expected]
    for ours, (name, array) in zip(found, expected.items(), strict=True):
        same = abs(ours[whole, dates] - as_rows(array)[whole, dates]) < 5e-3
        # In float32 a rare hour falls on the other side of a limit.
        assert same.mean() > 0.98 if theirs is fhb else same.all(), (name, same.mean())


def as_rows(array):
    return np.ascontiguousarray(array.transpose(..., "time")).reshape(-1, array.sizes["time"])


def as_record(weather):
    return HourlyRecord.from_arrays(FIRST_DAY, **{n: as_rows(a) for n, a in weather.items()})


def diseases(grid):
    weather = grid.weather()
    for theirs in (fhb, tar_spot, frogeye):
        confirm(weather, theirs)
        ours = partial(forecaster.daily_risk, weather, theirs.__name__, timezone="UTC")
        *our_times, their_time = by_turns(
            partial(ours, sensors=False), ours, partial(theirs, weather)
        )
        print(
            f"  {theirs.__name__}: xclim {their_time:.3f} s; sensors=False {our_times[0]:.3f} s, "
            f"{their_time / our_times[0]:.2f}x; with a station's checks {our_times[1]:.3f} s, "
            f"{their_time / our_times[1]:.2f}x",
            flush=True,
        )


def statistics(grid):
    """Of RH over a week, from each side's own arrays: ours are always float64, with time last.

    Ours is for every date in each case. xclim has the longest run only for whole weeks.
    """
    weather = grid.weather()
    # xclim stamps an hour by its start.
    rh = weather.rh_pct.assign_coords(time=weather.time - np.timedelta64(1, "h"))
    record, whole = as_record(weather), whole_cells(weather).values.ravel()
    mean = partial(generic.statistics, rh, "mean")
    count = partial(generic.count_occurrences, rh, ">=", "90 %")
    run = partial(generic.spell_length_statistics, rh, 1, "min", ">=", "90 %", "max")
    for statistic, step, theirs in (
        ("mean", 1, lambda: mean("D").rolling(time=WEEK).mean().isel(time=slice(WEEK - 1, None))),
        ("mean", WEEK, partial(mean, f"{WEEK}D")),
        ("hours", 1, lambda: count("D").rolling(time=WEEK).sum().isel(time=slice(WEEK - 1, None))),
        ("hours", WEEK, partial(count, f"{WEEK}D")),
        ("longest_run", WEEK, partial(run, f"{WEEK}D")),
    ):
        limit = None if statistic == "mean" else 90
        predictor = Input(statistic=statistic, of="rh_pct", days=WEEK, at_least=limit).predictor
        dates = FIRST_DAY + timedelta(WEEK - 1), DAYS - WEEK + 1
        ours = partial(window_statistics, record, [predictor], *dates)
        expected = as_rows(theirs())
        assert np.allclose(ours()[0, whole, ::step], expected[whole], atol=1e-3), statistic
        our_time, their_time = by_turns(ours, theirs)
        print(
            f"  {statistic}, every {'day' if step == 1 else 'week'}: xclim {their_time:.3f} s; "
            f"{our_time:.4f} s, {their_time / our_time:.1f}x",
            flush=True,
        )


def main(grids):
    # Its idle threads spin, which would count against xclim.
    numba.set_num_threads(1)
    warnings.filterwarnings("ignore", "Unable to find the sampling frequency")
    for part in (diseases, statistics):
        for grid in grids:
            print(grid)
            part(grid)


if __name__ == "__main__":
    main([Grid(int(side), gaps=True) for side in sys.argv[1:]] or GRIDS)
