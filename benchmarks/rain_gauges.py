"""How well a dead rain gauge is told from a dry spell, and what it costs the leaf blight index.

python -m benchmarks.rain_gauges DATA_FOLDER
"""

import sys
from datetime import date, timedelta, timezone
from pathlib import Path

import numpy as np
import pandas as pd

from forecaster.diseases.weibull import UNKNOWN_RAIN_MARGIN
from forecaster.models.infection import infection_days
from forecaster.models.pathogen import load_pathogen
from forecaster.weather.checks import check
from forecaster.weather.gauge import dead_gauge_days
from forecaster.weather.interpolation import interpolate_short_gaps
from forecaster.weather.record import HourlyRecord, Origin, start_of
from forecaster.weather.wetness import WetnessRule
from tests.weather.real_series import airports

FIRST_DAY, DAYS = date(2019, 4, 1), 214
SUMMER = range(61, 153)
DEATHS = range(0, 150, 15)
# Each with the nearest of the others, 110 to 680 km away. Ellsworth seldom reports rain.
HUMID = {
    "KLIT": "KMCI",
    "KSDF": "KORD",
    "KMCI": "KOMA",
    "KCLE": "KSDF",
    "KORD": "KMKE",
    "KOMA": "KMCI",
    "KMKE": "KORD",
    "KMSP": "KHIB",
    "KHIB": "KMSP",
    "KFAR": "KHIB",
    "KMOT": "KFAR",
    "KJFK": "KCLE",
}
DRY = {"KAPA": "KBZN", "KBZN": "KMSO", "KMSO": "KBZN", "KPSC": "KMSO"}
GRID_SEEDS = 5


def simulated_grid(own, far, seed):
    """The station's rain, up to 3 hours off, wrong by a factor of about 2, and missed on a day in
    five; and on half of the days, half of a distant station's as rain that never fell."""
    random = np.random.default_rng(seed)
    shape = (own.stations, own.days)
    factor = random.lognormal(-0.25, 0.7, shape) * (random.random(shape) > 0.2)
    false = 0.5 * (random.random(shape) < 0.5)
    near = np.roll(np.nan_to_num(own.rain_mm), random.integers(-3, 4), axis=1)
    return near * factor.repeat(24, axis=1) + np.nan_to_num(far.rain_mm) * false.repeat(24, axis=1)


def with_rain(record, rain_mm):
    return record.with_values(Origin.FILLED, rain_mm=rain_mm)


def dead_from(record, day):
    return with_rain(record, record.rain_mm * (np.arange(record.hours) < day * 24))


def nightly_verdicts(record, nearby):
    """Whether each day was rejected by the run at its end, which knew nothing later."""
    days = [
        dead_gauge_days(record.rearranged(lambda a, end=end: a[:, :end]), [nearby[:, :end]])[:, -1]
        for end in range(24, record.hours + 1, 24)
    ]
    return np.transpose(days)


def leaf_blight(record, days=SUMMER):
    zones = [timezone(timedelta(hours=-6))] * record.stations
    first, now = FIRST_DAY + timedelta(days[0]), start_of(record.last_day)
    bridged, rule = interpolate_short_gaps(record), WetnessRule()
    return infection_days(
        bridged, load_pathogen(), rule, zones, first, len(days), now, interval=False
    ).index


def report(name, own, references):
    false, hindsight, delays, indices = [], [], [], []
    for nearby in references:
        false.append(nightly_verdicts(own, nearby).mean())
        hindsight.append(dead_gauge_days(own, [nearby]).mean())
        for day in DEATHS:
            dead = dead_from(own, day)
            rejected = nightly_verdicts(dead, nearby)
            after = rejected[:, day:]
            delays += np.where(after.any(axis=1), after.argmax(axis=1) + 1, DAYS).tolist()
            if day in (0, 60):
                lost = np.arange(own.hours) >= day * 24
                filled = leaf_blight(with_rain(own, np.where(lost, nearby, own.rain_mm)))
                before = leaf_blight(dead)
                indices.append((before, np.where(rejected[:, SUMMER], filled, before)))
    truth, delays = np.nanmean(leaf_blight(own)), np.array(delays)
    changes = [
        " to ".join(f"{np.nanmean(index) / truth - 1:+.0%}" for index in zip(*runs, strict=True))
        for runs in (indices[0::2], indices[1::2])
    ]
    caught = " / ".join(f"{np.mean(delays <= days):.0%}" for days in (14, 28, 56))
    rates = f"{np.mean(false):.1%} / {np.mean(hindsight):.1%}"
    print(name, rates, caught, *changes, f"{truth:.2f}", sep=" | ")


def near_pair(data):
    """Athens and Winder, Georgia, 32 km apart, from the rain groups of their METARs."""
    table = pd.read_csv(data / "forecasts" / "georgia_metar.csv", parse_dates=["time"])
    table["rain_mm"] = table.metar.str.extract(r" P(\d{4})")[0].astype(float).fillna(0) * 0.254
    records = []
    for _, reports in table.groupby("station"):
        hours = reports.groupby(reports.time.dt.tz_localize(None).dt.ceil("h")).agg(
            temp_c=("temp_c", "last"),
            dew_point_c=("dewpoint_c", "last"),
            rain_mm=("rain_mm", "max"),
        )
        records.append(HourlyRecord.from_hours(hours.index.to_numpy(), **hours))
    pair = check(HourlyRecord.stack(records, records[0].first_day, records[0].days)).record
    other = pair.rain_mm[::-1]
    after = [nightly_verdicts(dead_from(pair, day), other)[:, day:] for day in (0, 15, 30)]
    delays = [int(row.argmax()) + 1 if row.any() else None for rows in after for row in rows]
    false = dead_gauge_days(pair, [other]).sum()
    print(f"a real near pair: {false} of {2 * pair.days} days rejected; caught after {delays} days")


def no_gauge(series):
    """Each day from May to October, scored with its rain and with none known."""
    own = HourlyRecord.stack([series[code] for code in (*HUMID, *DRY)], FIRST_DAY, DAYS)
    truth, without = (
        leaf_blight(record, range(30, DAYS - 1))
        for record in (own, with_rain(own, own.rain_mm * np.nan))
    )
    at_risk, low, stands = without[truth >= 1], without[truth < 1], 1 - UNKNOWN_RAIN_MARGIN
    print(
        f"no gauge: of {len(at_risk)} moderate or high days, {(at_risk < 1).sum()} are low by",
        f"humidity alone and {(at_risk < stands).sum()} are shown low;",
        f"{(low >= stands).sum()} of {len(low)} low days have no data",
    )


def main(data):
    series = airports(data)
    print(
        "reference | healthy days rejected, that night / in hindsight",
        "caught within 14 / 28 / 56 days | mean index, dead since April, unchecked to checked",
        "dead since 31 May | true mean index",
        sep=" | ",
    )
    for climate, pairs in (("humid", HUMID), ("dry", DRY)):
        own, far = (
            HourlyRecord.stack([series[code] for code in codes], FIRST_DAY, DAYS)
            for codes in (pairs, pairs.values())
        )
        grids = [simulated_grid(own, far, seed) for seed in range(GRID_SEEDS)]
        report(f"{climate}, simulated grid", own, grids)
        report(f"{climate}, a real distant airport", own, [far.rain_mm])
    near_pair(data)
    no_gauge(series)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
