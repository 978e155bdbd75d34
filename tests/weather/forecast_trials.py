"""Forecasts, real and simulated, replayed day by day with only what was known at the time."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pandas as pd

from forecaster.sources.feed import FRESH_FOR
from forecaster.weather.filling import as_donor, fill
from forecaster.weather.hour_numbers import hour_number
from forecaster.weather.lead_time import LEARNED_DAYS
from forecaster.weather.past_forecasts import PastForecasts, correct_by_lead
from forecaster.weather.record import HourlyRecord, Origin, start_of

LEADS = 7 * 24


@dataclass(frozen=True)
class Trial:
    """One place. The records share their span."""

    observed: HourlyRecord
    forecasts: HourlyRecord
    """One in each row, in order."""
    issued: np.ndarray
    """The column of each one's first hour."""
    analysis: HourlyRecord | None = None
    """The source's own past. Without one, the first hours of its forecasts serve, as the NWS's."""


def georgia(data, airport):
    """The NWS's forecasts for Statham, and the last report of each hour at KAHN or KWDR."""
    reports = pd.read_csv(data / "forecasts/georgia_metar.csv").query("station == @airport")
    reports = reports.groupby(_utc(reports.time).dt.ceil("h")).last()
    table = pd.read_csv(data / "forecasts/georgia_nws_forecasts.csv")
    days = [day for _, day in table.groupby("fetched")]
    records = [
        HourlyRecord.from_hours(_utc(day.valid).to_numpy(), temp_c=day.temp_c, rh_pct=day.rh_pct)
        for day in days
    ]
    span = records[0].first_day, (records[-1].last_day - records[0].first_day).days + 1
    observed = HourlyRecord.from_hours(
        reports.index.to_numpy(), temp_c=reports.temp_c, dew_point_c=reports.dewpoint_c
    )
    forecasts = HourlyRecord.stack(records, *span)
    issued = np.array([forecasts.hours_through(pd.Timestamp(d.fetched.iloc[0])) for d in days])
    return Trial(as_donor(observed.window(*span)), forecasts, issued)


def _utc(texts):
    return pd.to_datetime(texts).dt.tz_localize(None)


def simulated(observed, seed, too_dry=True):
    """A forecast each morning whose random error grows with lead time.

    If `too_dry`, its nights are also too warm and its RH is drawn towards the usual, both more so
    further ahead. Like NOAA's blend, it then has about 2 to 3 too few humid hours a day.
    """
    random = np.random.default_rng(seed)
    issued = np.arange(8, observed.hours - LEADS, 24)
    hour = np.arange(observed.hours)
    ahead = (hour - issued[:, None]) / LEADS
    slow = random.normal(size=(2, len(issued), observed.days + 1))
    noise = np.apply_along_axis(lambda v: np.interp(hour / 24, range(len(v)), v), 2, slow)
    temp = observed.temp_c + (1 + 2 * ahead) * noise[0]
    dryness = np.sqrt(101 - observed.rh_pct)
    usual = np.tile(np.nanmean(dryness.reshape(-1, 24), axis=0), observed.days)
    anomaly, kept = dryness - usual, (0.93 - 0.35 * ahead).clip(0, 1)
    anomaly = kept * anomaly + np.sqrt(1 - kept**2) * np.nanstd(anomaly) * 1.2 * noise[1]
    if too_dry:
        night = (usual.max() - usual) / np.ptp(usual)
        temp = temp + (0.4 + 0.8 * ahead) * night
        anomaly = anomaly * (0.85 - 0.15 * ahead) + (0.65 + 0.6 * ahead) * night
    rh = (101 - np.maximum(usual + anomaly, 1) ** 2).clip(5, 100)
    forecasts = HourlyRecord.from_arrays(observed.first_day, temp_c=temp, rh_pct=rh)
    return Trial(observed, forecasts.keep((ahead >= 0) & (ahead < 1)), issued, observed)


def replay(trial):
    """By method, temperature and RH as (variable, forecast, lead hour)."""
    count, hour = len(trial.issued), np.arange(trial.observed.hours)
    rows, ahead = np.arange(count), hour >= trial.issued[:, None]
    numbers = trial.issued + hour_number(start_of(trial.observed.first_day))
    # Each row is the station as it was on one morning.
    truth = trial.observed.select([0] * count)
    record, donor = truth.keep(~ahead), _donor(trial, ahead)

    def leads(of):
        columns = np.minimum(trial.issued[:, None] + np.arange(LEADS), of.hours - 1)
        return np.array([values[rows[:, None], columns] for values in (of.temp_c, of.rh_pct)])

    found = {"observed": leads(truth), "raw": leads(trial.forecasts)}
    given = fill(record, rows, donor, ahead, Origin.FORECAST)
    found["usual difference"] = leads(record)

    kept = PastForecasts.sample(trial.forecasts, numbers)
    age = trial.issued[:, None] - trial.issued
    morning, earlier = np.nonzero((age >= 0) & (age < LEARNED_DAYS * 24))
    past = PastForecasts.from_bytes(morning, numbers[earlier], kept.as_bytes()[earlier])
    correct_by_lead(record, given, donor, past)
    return found | {"by lead time": leads(record)}


def _donor(trial, ahead):
    values = {}
    for name in ("temp_c", "rh_pct"):
        forecasts = trial.forecasts.values[name]
        if trial.analysis:
            past = trial.analysis.values[name]
        else:
            past = np.full(forecasts.shape, np.nan)
            for row, first in enumerate(trial.issued):
                hours = slice(first, first + FRESH_FOR // timedelta(hours=1))
                past[row:, hours] = forecasts[row, hours]
        values[name] = np.where(ahead, forecasts, past)
    return HourlyRecord.from_arrays(trial.forecasts.first_day, **values)


def scores(found, method, forecasts=slice(None)):
    """By lead day: mean absolute error of temperature and RH, and bias in humid hours a day."""
    said, seen = (found[name][:, forecasts] for name in (method, "observed"))
    known = np.isfinite(said + seen + found["raw"][:, forecasts]).all(axis=0)
    errors = [*np.abs(said - seen), 24 * ((said[1] >= 90) * 1.0 - (seen[1] >= 90))]

    def by_day(values):
        return np.where(known, values, 0).reshape(-1, LEADS // 24, 24).sum(axis=(0, 2))

    return np.array([by_day(error) / np.maximum(by_day(1), 1) for error in errors])
