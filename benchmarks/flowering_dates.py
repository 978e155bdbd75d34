"""How far the degree-day flowering date is out, on real weather and real trials.

    python benchmarks/flowering_dates.py DATA

DATA holds fhb/trials.csv, and the weather that docs/validation/weather.md lists.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from forecaster.crops import StageReport, WheatType
from forecaster.models.flowering import (
    DailyTemperatures,
    daily_temperatures,
    degree_days,
    flowering_from_degree_days,
)
from forecaster.models.flowering.stages import stage_evidence
from forecaster.models.stages import parse_stage
from forecaster.sources.files import FileOptions, read_weather
from forecaster.weather.checks import check
from forecaster.weather.interpolation import interpolate_short_gaps
from forecaster.weather.record import HourlyRecord

LEADS = 3, 7, 10, 20, 40
PLANTINGS = (4, 1), (4, 15), (5, 1), (5, 15)
# Degree-days from the middle of each stage to flowering.
STAGES = {"flag leaf": 450, "boot": 260, "heading": 115, "Feekes 10.5.1": 0}
AIRPORTS = {"Fort Wayne": ("725330*", 40.97), "Lansing": ("725390*", 42.78)}
# The nearest station that has each trial's year.
NEAREST = {"Urbana": "Champaign", "WLafayette": "Champaign", "ELansing": "Lansing"}


def stations(data: Path) -> Iterator[tuple[str, float, DailyTemperatures]]:
    def daily(record: HourlyRecord, offset: int) -> DailyTemperatures:
        return daily_temperatures(interpolate_short_gaps(check(record).record), np.array([offset]))

    folder = data / "weather"
    for row in pd.read_csv(folder / "isd_lite/stations.csv").itertuples():
        files = sorted(folder.glob(f"isd_lite/{row.station}*"))
        record = read_weather(files, FileOptions(), None).record
        yield row.icao, row.lat, daily(record, round(row.lon / 15))
    for name, (pattern, latitude) in AIRPORTS.items():
        files = list(folder.glob(f"lcd/{pattern}"))
        record = read_weather(files, FileOptions(timezone="UTC-5"), None).record
        yield name, latitude, daily(record, -5)
    hours = pd.read_csv(next(folder.glob("other/champaign*")))
    years = (hours.year.to_numpy(int) - 1970).astype("datetime64[Y]").astype("datetime64[h]")
    ends = years + ((hours.doy - 1) * 24 + hours.hour + 6).to_numpy(int)
    record = HourlyRecord.from_hours(ends, temp_c=hours.temp, rh_pct=hours.rh * 100)
    yield "Champaign", 40.05, daily(record, -6)


def known_before(weather: DailyTemperatures, today: date) -> DailyTemperatures:
    days = (today - weather.first_day).days
    return replace(weather, min_c=weather.min_c[:, :days], max_c=weather.max_c[:, :days])


def projection_errors(latitude: float, weather: DailyTemperatures) -> Iterator[dict]:
    """Estimates made some days ahead, with no forecast, against the date seen in hindsight."""
    last_day = weather.first_day + timedelta(weather.min_c.shape[1])
    for year in range(weather.first_day.year, last_day.year + 1):
        crops = [(WheatType.SPRING, date(year, *day)) for day in PLANTINGS]
        for crop in (*crops, (WheatType.WINTER, None)):
            truth = flowering_from_degree_days(weather, 0, *crop, latitude, date(year, 8, 31))
            if truth is None or truth.date >= last_day:
                continue
            for lead in LEADS:
                today = truth.date - timedelta(lead)
                early = known_before(weather, today)
                if seen := flowering_from_degree_days(early, 0, *crop, latitude, today):
                    error = (seen.date - truth.date).days
                    yield {
                        "wheat": crop[0].value,
                        "lead": lead,
                        "bias": error,
                        "mean error": abs(error),
                        "covered": seen.earliest <= truth.date <= seen.latest,
                    }


def stage_errors(
    latitude: float, weather: DailyTemperatures, random: np.random.Generator
) -> Iterator[dict]:
    """Simulated spring wheat on real weather, estimated with no forecast after each report.

    The crops differ as the model assumes, so this shows only what the weather adds.
    """
    extremes = np.array([weather.min_c[0], weather.max_c[0]])
    years = range(weather.first_day.year, weather.first_day.year + extremes.shape[1] // 365 + 1)
    for planting in (date(year, *day) for year in years for day in PLANTINGS * 3):
        start = (planting - weather.first_day).days
        with patch.dict(degree_days.FLOWERS_AT, {WheatType.SPRING: random.normal(1739, 110)}):
            crop = WheatType.SPRING, planting, latitude
            truth = flowering_from_degree_days(weather, 0, *crop, planting + timedelta(130))
        if start < 0 or truth is None or (truth.date - weather.first_day).days >= len(extremes[0]):
            continue
        end = (truth.date - weather.first_day).days
        left = np.nancumsum(degree_days.daily_warmth(extremes[:, start : end + 1])[::-1])
        pace, reports = random.normal(1, 0.15), []
        for name, warmth in STAGES.items():
            days_before = int(left.searchsorted(warmth * pace + random.normal(0, 30)))
            today = truth.date - timedelta(days_before)
            if reports and today <= reports[-1].day:
                continue
            reports.append(StageReport(today, parse_stage(name, ("wheat",))))
            early = known_before(weather, today)
            if prior := flowering_from_degree_days(early, 0, *crop, today):
                evidence = stage_evidence(reports, WheatType.SPRING, early, 0, latitude, today)
                for basis, seen in {
                    "degree-days": prior,
                    "and stages": evidence.estimate(prior),
                }.items():
                    yield {
                        "at": name,
                        "basis": basis,
                        "mean error": abs((seen.date - truth.date).days),
                        "width": (seen.latest - seen.earliest).days,
                        "covered": seen.earliest <= truth.date <= seen.latest,
                    }


def trial_errors(data: Path, weather: dict[str, tuple[float, DailyTemperatures]]) -> pd.DataFrame:
    trials = pd.read_csv(data / "fhb/trials.csv", usecols=["fdate", "location", "type"])
    later = pd.read_csv(data / "fhb/lansing_2015_predictors.csv", usecols=["fdate"])
    trials = pd.concat([trials, later.assign(location="ELansing", type="winter")])
    rows = []
    for trial in trials.drop_duplicates().itertuples():
        if trial.type != "winter" or trial.location not in NEAREST:
            continue
        day = date.fromisoformat(trial.fdate)
        latitude, temperatures = weather[NEAREST[trial.location]]
        today = date(day.year, 8, 31)
        if seen := flowering_from_degree_days(
            temperatures, 0, WheatType.WINTER, None, latitude, today
        ):
            covered, width = seen.earliest <= day <= seen.latest, (seen.latest - seen.earliest).days
            rows.append((trial.location, day.year, (seen.date - day).days, covered, width))
    return pd.DataFrame(rows, columns=["place", "year", "error", "covered", "width"])


def main() -> None:
    data = Path(sys.argv[1])
    weather = {name: (latitude, daily) for name, latitude, daily in stations(data)}
    # Fields are made nearly alike, so that the interval holds the weather's part alone.
    with patch.dict(degree_days.FIELD_SD, dict.fromkeys(WheatType, 5.0)):
        errors = pd.DataFrame(
            row | {"station": name}
            for name, each in weather.items()
            for row in projection_errors(*each)
        )
    print("Projection, in days. Each station counts once.")
    by_station = errors.groupby(["wheat", "lead", "station"]).mean()
    print(by_station.groupby(["wheat", "lead"]).mean().round(2))
    print(f"{errors.station.nunique()} stations, {len(errors) // len(LEADS)} crops")

    random = np.random.default_rng(1)
    staged = pd.DataFrame(row for each in weather.values() for row in stage_errors(*each, random))
    by_stage = staged.groupby(["at", "basis"], sort=False)
    print("\nSimulated spring wheat with reported stages, in days")
    print(by_stage.mean().round(2).assign(crops=by_stage.size()))

    trials = trial_errors(data, weather)
    print("\nWinter wheat, estimate less trial date, in days")
    print(trials.groupby(["place", "year"]).error.agg(list).to_string())
    print(
        f"{len(trials)} dates: median error {trials.error.abs().median():g}, mean "
        f"{trials.error.abs().mean():.1f}, median bias {trials.error.median():g}; "
        f"{trials.covered.sum()} inside the interval, which is {trials.width.mean():.0f} days wide"
    )


if __name__ == "__main__":
    main()
