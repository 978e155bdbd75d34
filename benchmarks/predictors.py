"""Predictors beside the same in pandas, and both risks from hourly arrays.

    python -m benchmarks.predictors [STATIONS]

Each pair is checked to give the same numbers. Times are CPU seconds.
"""

import operator
import sys
import time
from datetime import timedelta
from functools import reduce
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from benchmarks import nation
from forecaster.crops import CropField
from forecaster.diseases.kinds import shipped_diseases
from forecaster.models.ensemble import Fields
from forecaster.models.fhb import load_model
from forecaster.models.infection import infection_days
from forecaster.models.measures import Statistic
from forecaster.models.pathogen import load_pathogen
from forecaster.models.predictor_table import PREDICTORS, TRIAL_TABLE_NAMES
from forecaster.models.predictors import compute_predictors
from forecaster.nightly.plan import BATCH_STATIONS
from forecaster.weather.checks import check
from forecaster.weather.station import Station, StationWeather
from forecaster.weather.wetness import WetnessRule

COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

TWO_DISEASES = [d for d in shipped_diseases(WetnessRule()) if d.about.key in ("fhb", "nlb")]


def timed(work, *arguments):
    started = time.process_time()
    result = work(*arguments)
    return result, time.process_time() - started


def best_of(times, work, *arguments):
    return min((timed(work, *arguments) for _ in range(times)), key=operator.itemgetter(1))


def report(what, ours, rival, theirs):
    print(f"{what}: {ours:.3f} s; {rival} {theirs:.3f} s; {theirs / ours:.1f}x", flush=True)


def ours(record, names):
    return compute_predictors(record, names, record.first_day, record.days)


def as_frame(record):
    return pd.DataFrame(
        {
            "station": np.repeat(np.arange(record.stations), record.hours),
            "time": np.tile(record.hour_ends, record.stations),
        }
        | {name: values.ravel() for name, values in record.values.items()}
    )


def in_pandas(frame):
    """Group by station and day once for each measure, then roll. It has no missing-data rule."""
    start = frame.time - pd.Timedelta(hours=1)
    saturation = 0.6108 * np.exp(17.27 * frame.temp_c / (frame.temp_c + 237.3))
    frame = frame.assign(
        day=start.dt.floor("D"),
        dew_point_depression_c=(frame.temp_c - frame.dew_point_c).round(6),
        vpd_kpa=saturation * (1 - frame.rh_pct / 100),
    )
    half_days = frame[(start.dt.hour < 8) | (start.dt.hour >= 20)]

    def by_day(measure):
        hours = half_days if measure.hours_ending else frame

        def meets(values):
            tests = (
                COMPARE[c.comparison](values(c.variable.name), c.limit) for c in measure.conditions
            )
            return reduce(operator.and_, tests)

        if measure.statistic is Statistic.HOURS:
            return meets(hours.get).groupby([hours.station, hours.day]).sum()
        days = hours.groupby(["station", "day"])[measure.variable.name]
        match measure.statistic:
            case Statistic.MEAN:
                return days.mean()
            case Statistic.DAILY_MINIMUM:
                return days.min()
            case Statistic.DAILY_RANGE:
                return days.max() - days.min()
            case Statistic.DAILY_SD:
                return days.std()
        mean = days.mean().round(9)
        return meets(lambda _: mean).astype(int)

    predictors = [PREDICTORS[name] for name in TRIAL_TABLE_NAMES]
    daily = {measure: by_day(measure) for measure in {p.measure for p in predictors}}
    columns = []
    for p in predictors:
        window = daily[p.measure].groupby("station").rolling(p.last_day - p.first_day + 1)
        rolled = window.sum() if p.measure.conditions else window.mean()
        columns.append(rolled.droplevel(0).groupby("station").shift(-p.last_day))
    return pd.concat(columns, axis=1, keys=TRIAL_TABLE_NAMES)


def beside_pandas(record):
    found, our_time = timed(ours, record, TRIAL_TABLE_NAMES)
    table, their_time = timed(in_pandas, as_frame(record))
    for name, values in zip(TRIAL_TABLE_NAMES, found, strict=True):
        theirs = table[name].to_numpy().reshape(values.shape)
        # In the last days pandas cannot shift in windows that ended earlier.
        both = np.isfinite(theirs)
        assert both.any() and np.allclose(values[both], theirs[both], atol=1e-6), name
    report("320 predictors", our_time, "pandas", their_time)


def both_risks(record):
    """The longer FHB horizon and the blight index, for every station and day."""
    horizon, pathogen = load_model().horizons[-1], load_pathogen()
    zone, end = ZoneInfo("America/Chicago"), record.end_of_hour(record.hours - 1)
    for start in range(0, record.stations, BATCH_STATIONS):
        batch = record.select(slice(start, start + BATCH_STATIONS))
        weather = ours(batch, horizon.predictors).reshape(len(horizon.predictors), -1)
        no = np.zeros(weather.shape[1], bool)
        horizon.probability(weather, Fields(np.ones(len(no), np.int64), no, no))
        zones = [zone] * batch.stations
        infection_days(
            batch, pathogen, WetnessRule(), zones, batch.first_day, batch.days, end, interval=False
        )


def both_daily_risks(record):
    """The same through `daily_risk`, which adds both horizons, levels and each day's shares."""
    field = CropField(latitude=45, longitude=-95, zone=ZoneInfo("America/Chicago"))
    weather = StationWeather((Station("", ""),) * record.stations, record, {})
    period = record.first_day, record.days, record.end_of_hour(record.hours - 1)
    for disease in TWO_DISEASES:
        disease.daily_risk(weather, [field] * record.stations, *period, interval=False)


def main(stations):
    whole, _ = nation.weather(*nation.places(stations))
    record = check(whole.window(nation.NOW.date() - timedelta(110), 120)).record
    # pandas has no rule for missing hours, so the few stations that lost any are replaced.
    good = np.flatnonzero(record.complete.all(axis=1))
    record = record.select(np.resize(good, stations))
    print(f"{stations:,} stations x {record.days} days")
    beside_pandas(record)
    for name, work in (("Both risks", both_risks), ("Through daily_risk", both_daily_risks)):
        rate = record.origin.size / best_of(3, work, record)[1] / 1e6
        print(f"{name}: {rate:.1f} million station-hours per CPU second")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
