"""How far the weather forecasts were from what their stations then observed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
from sqlalchemy import Connection

from forecaster.gather.load import LEAD_IN
from forecaster.gather.trust import StoredSpan
from forecaster.settings.config import Config
from forecaster.sources.registry import FEEDS
from forecaster.store.past_forecasts import load_archive
from forecaster.weather.lead_time import LEAD_DAYS, kept_leads
from forecaster.weather.past_forecasts import PastForecasts
from forecaster.weather.record import HourlyRecord

HUMID_FROM_PCT = 90


@dataclass(frozen=True, slots=True)
class LeadErrors:
    """A bias is the forecast less the observation; an error is the mean absolute one."""

    day: int
    """1 for the 24 hours after the forecast was issued."""
    hours: int
    temp_bias: float
    temp_error: float
    rh_bias: float
    rh_error: float
    humid_forecast: float
    humid_observed: float
    """The shares of the hours at `HUMID_FROM_PCT` or more."""


@dataclass(frozen=True, slots=True)
class ServiceErrors:
    name: str
    stations: int
    days: int
    """On which a forecast was issued that could be checked."""
    leads: Sequence[LeadErrors]


def forecast_errors(
    connection: Connection, config: Config, first: date, last: date, now: datetime
) -> list[ServiceErrors]:
    """Of those issued from `first` to `last`, for each service that has any to check."""
    start = first - LEAD_IN
    span = StoredSpan(connection, config.weather, start, (last - start).days + LEAD_DAYS + 2, now)
    found = []
    for service, (stations, forecasts) in load_archive(connection, first, last).items():
        name = FEEDS[service].name if service in FEEDS else "The office's grid"
        found.append(errors_of(name, forecasts, span.trusted(stations).record))
    return [errors for errors in found if errors.leads]


def errors_of(name: str, forecasts: PastForecasts, observed: HourlyRecord) -> ServiceErrors:
    """An hour that was filled, or that the checks rejected, is left out."""
    temp, rh = forecasts.outcome(observed)
    warmer, moister = forecasts.temp_c - temp, forecasts.rh_pct - rh
    known, lead_day = np.isfinite(warmer + moister), kept_leads(forecasts.issued) // 24 + 1
    terms = warmer, abs(warmer), moister, abs(moister)
    humid = forecasts.rh_pct >= HUMID_FROM_PCT, rh >= HUMID_FROM_PCT
    leads = [
        LeadErrors(day, int(hours.sum()), *(float(term[hours].mean()) for term in (*terms, *humid)))
        for day in range(1, LEAD_DAYS + 1)
        if (hours := known & (lead_day == day)).any()
    ]
    checked = known.any(axis=1)
    stations, days = (len(np.unique(a[checked])) for a in (forecasts.place, forecasts.issued // 24))
    return ServiceErrors(name, stations, days, leads)
