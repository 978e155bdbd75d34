"""What the shipped diseases say in real seasons: at US airports, and at Oak Park in Ireland."""

from datetime import date, timedelta
from functools import cache
from types import SimpleNamespace

import pandas as pd
import tzfpy

import forecaster
from forecaster.interface.catalogue import find_disease

# The others lie on the high plains or beyond, where these crops need irrigation.
EAST_OF = -100
FIELDS = {
    "white_mold": {
        "Dryland": {},
        "Irrigated, 15-inch rows": {"irrigated": True, "row_spacing": 15},
        "Irrigated, 30-inch rows": {"irrigated": True, "row_spacing": 30},
    }
}


@cache
def airports_2019(data):
    folder = data / "weather" / "isd_lite"
    return [
        (listed, forecaster.read_weather(folder / f"{listed.station}-2019.gz"))
        for listed in pd.read_csv(folder / "stations.csv").itertuples()
    ]


def high_at_airports(data, key):
    """A sentence for each kind of field, which has no planting date and is never sprayed."""
    season = find_disease(key, None).season.rule
    for name, field in FIELDS.get(key, {"": {}}).items():
        counts = {True: [], False: []}
        for listed, weather in airports_2019(data):
            zone = tzfpy.get_tz(listed.lon, listed.lat)
            level = forecaster.daily_risk(weather, key, timezone=zone, **field).level
            level = level[[season.holds(day.date(), listed.lat, None) for day in level.index]]
            scored = level[level != "no_data"]
            counts[listed.lon > EAST_OF].append(((scored == "high").sum(), len(scored)))
        east, west = (pd.DataFrame(counts[side], columns=["high", "days"]) for side in counts)
        shares = east.high / east.days
        least, most = shares.min(), shares.max()
        spread = f" (from {least:.0%} to {most:.0%} by airport)" * bool(least < most)
        yield (
            f"{f'{name}: in' if name else 'In'} 2019, high on "
            f"{east.high.sum() / east.days.sum():.0%} of {east.days.sum():,} days in season at "
            f"{len(east)} US airports east of 100° W{spread}, and on "
            f"{west.high.sum() / west.days.sum():.0%} at "
            f"{len(west)} to the west."
        )


def oak_park_seasons(data):
    """Both late blight rules, from 21 days after planting to the end of September."""
    folder = data / "diseases"
    hours = pd.read_csv(folder / "oak_park_hourly_2007_2016.csv.gz", index_col=0, parse_dates=True)
    # Its dew point and its RH are each rounded; the RH is the one that was measured.
    hours = hours[["temp_c", "rh_pct", "rain_mm"]]
    for year in pd.read_csv(folder / "oak_park_blight_onset.csv").itertuples():
        planting, seen = pd.to_datetime([year.planting_date, year.disease_observed], dayfirst=True)
        in_season = slice(planting + timedelta(21), pd.Timestamp(date(year.year, 9, 30)))
        risks = {
            key: forecaster.daily_risk(
                hours.loc[str(year.year)], key, timezone="Europe/Dublin", planting=planting
            ).loc[in_season]
            for key in ("late_blight", "hutton")
        }
        yield SimpleNamespace(seen=seen, risks=risks)
