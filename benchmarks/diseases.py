"""The diseases that follow a published rule: their speed, and what they say on real weather.

    python -m benchmarks.diseases speed [STATIONS]
    python -m benchmarks.diseases airports DATA_FOLDER
    python -m benchmarks.diseases oak_park DATA_FOLDER

DATA_FOLDER has NOAA's ISD-Lite files under weather/, and the Oak Park series of Cucak et al. 2019
under diseases/.
"""

import sys
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

import forecaster
from benchmarks import nation
from forecaster.crops import CropField
from forecaster.diseases.kinds import shipped_diseases
from forecaster.nightly.plan import BATCH_STATIONS
from forecaster.weather.checks import check
from forecaster.weather.simulation import simulate
from forecaster.weather.station import Station, StationWeather
from forecaster.weather.wetness import WetnessRule
from tests.diseases.real_seasons import high_at_airports, oak_park_seasons

DAYS = 140


def speed(stations=2000):
    """From checked hours to every day's value and level, without intervals. The best of three."""
    first_day, zone = nation.NOW.date().replace(month=4, day=30), ZoneInfo("America/Chicago")
    record = check(simulate(*nation.places(int(stations)), first_day, DAYS, seed=1)).record
    now = record.end_of_hour(record.hours - 1)
    batches = [
        record.select(slice(start, start + BATCH_STATIONS))
        for start in range(0, record.stations, BATCH_STATIONS)
    ]
    diseases = shipped_diseases(WetnessRule())
    seconds = np.zeros((3, len(diseases)))
    for attempt, batch in ((attempt, batch) for attempt in seconds for batch in batches):
        # A new record, so that nothing is kept from the last attempt.
        weather = StationWeather((Station("", ""),) * batch.stations, replace(batch), {})
        for n, disease in enumerate(diseases):
            field = CropField(latitude=42, longitude=-90, zone=zone, crop=disease.about.crop)
            fields, start = [field] * batch.stations, time.process_time()
            risk = disease.daily_risk(weather, fields, first_day, DAYS, now, interval=False)
            attempt[n] += time.process_time() - start
            assert np.isfinite(risk.value[:, 40:-8]).mean() > 0.5, disease.about.key
    best, hours = seconds[seconds.sum(axis=1).argmin()], record.stations * record.hours
    for disease, spent in zip(diseases, best, strict=True):
        print(f"{disease.about.key}: {spent:.3f} s")
    print(f"All {len(diseases)}: {hours / best.sum() / 1e6:.1f} million station-hours a CPU second")

    # It is the first to read the local days, and so pays for the others.
    ours = best[[disease.about.key for disease in diseases].index("tar_spot")] / record.stations
    start, sample = time.process_time(), range(min(record.stations, 50))
    for row in sample:
        _tar_spot_in_pandas(record, row, zone)
    theirs = (time.process_time() - start) / len(sample)
    print(f"Tar spot is {theirs / ours:.0f} times as fast as in pandas, a station at a time")


def _tar_spot_in_pandas(record, row, zone):
    times = pd.DatetimeIndex(record.hour_ends, tz="UTC").tz_convert(zone)
    hours = pd.DataFrame({"temp": record.temp_c[row], "rh": record.rh_pct[row]}, times)
    month = hours.resample("D").agg({"temp": "mean", "rh": "max"}).rolling(30).mean()
    night = (hours.rh >= 90) & ((times.hour >= 20) | (times.hour <= 6))
    humid = night.shift(4, freq="h").resample("D").sum().rolling(14).mean()
    first = 32.06987 - 0.89471 * month.temp - 0.14373 * month.rh
    second = 20.3595 - 0.91093 * month.temp - 0.2924 * humid
    return (1 / (1 + np.exp(-first)) + 1 / (1 + np.exp(-second))) / 2


def airports(data):
    for key in forecaster.list_diseases().index[1:]:
        print(key, *high_at_airports(Path(data), key), sep="\n  ")


def oak_park(data):
    notices = "days' notice from Wallin | from Hutton"
    print(f"year | blight seen | Wallin sum then | {notices} | Hutton days | in the 14 before")
    for year in oak_park_seasons(Path(data)):
        wallin, hutton = (year.risks[key] for key in ("late_blight", "hutton"))
        warned, met = (risk.index[risk.level == "high"] for risk in (wallin, hutton))
        notice = [(year.seen - days[0]).days if len(days) else "never" for days in (warned, met)]
        lately = ((met <= year.seen) & (met > year.seen - timedelta(14))).sum()
        cells = year.seen.year, f"{year.seen:%d %b}", wallin.value[year.seen], *notice
        print(*cells, len(met), lately, sep=" | ")


if __name__ == "__main__":
    {"speed": speed, "airports": airports, "oak_park": oak_park}[sys.argv[1]](*sys.argv[2:])
