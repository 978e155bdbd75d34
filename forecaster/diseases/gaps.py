"""Where the weather falls short, and saying why there is no data."""

import math
from collections.abc import Iterable
from datetime import datetime, tzinfo

import numpy as np

from forecaster.diseases.risk import DECIMALS, NOTABLE_SHARE
from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.checks import SensorFault
from forecaster.weather.coverage import MIN_COVERAGE, counted_hours, is_enough
from forecaster.weather.day_counts import hours_per_day
from forecaster.weather.record import HOUR, HUMIDITY, HourlyRecord, Origin
from forecaster.weather.station import StationWeather, is_silent
from forecaster.weather.variables import VARIABLES
from forecaster.words import day_and_month, full_date

# Fewer hours than this lost to one cause are not what emptied a window.
_NOTABLE_HOURS = 6
REJECTED_HUMIDITY = (
    "The station's humidity sensor reads wrong, and the weather that stands in for it cannot rule "
    "out a risk."
)


def good_share(weather: StationWeather, row: int, start: datetime, end: datetime) -> float:
    """The share of the hours from `start` to `end` that count as weather."""
    record = weather.record.select(slice(row, row + 1))
    counted = counted_hours(record, record.complete)[0, _columns(weather, start, end)]
    return float(counted.sum() / ((end - start) // HOUR))


def explain_gap(
    weather: StationWeather, row: int, start: datetime, end: datetime, now: datetime, zone: tzinfo
) -> str:
    """Why the hours from `start` to `end` are too few to score."""
    share = math.floor(100 * good_share(weather, row, start, end))
    days = f"{day_and_month(start)} to {day_and_month((end - HOUR).astimezone(start.tzinfo))}"
    lack = (
        f"Too many of the hours that the model needs from {days} are missing."
        if share >= 100 * MIN_COVERAGE
        else f"Only {share}% of the hours from {days} have good weather, and "
        f"{MIN_COVERAGE:.0%} are needed."
    )
    return f"{lack} {_cause(weather, row, _columns(weather, start, end), now, zone)}".strip()


def explain_lacking(record: HourlyRecord, names: Iterable[str], days: int, now: datetime) -> str:
    """If one of these variables is missing from far more of the last days than temperature."""
    stop = max(record.hours_through(now), 0)
    last_days = np.s_[0, max(stop - 24 * days, 0) : stop]
    reported = int(np.isfinite(record.temp_c[last_days]).sum())
    for name in sorted(set(names) - {"temp_c", *HUMIDITY}):
        known, label = int(np.isfinite(record.values[name][last_days]).sum()), VARIABLES[name].label
        if not is_enough(np.array(known), reported):
            has = f"only {known / (24 * days):.0%} of the hours" if known else "none"
            return f"The model needs {days} days of {label}, and the station has {has}."
    return ""


def lacks_rain(record: HourlyRecord) -> Bools:
    """By row: whether rain is unknown in a notable share of the hours that have weather."""
    # A sample that goes round the clock, since a nation has a billion hours.
    hours = np.s_[:, ::25]
    reported = np.isfinite(record.temp_c[hours])
    unknown = reported & np.isnan(record.rain_mm[hours])
    return np.asarray(unknown.sum(axis=1) > NOTABLE_SHARE * reported.sum(axis=1))


def explain_silence(weather: StationWeather, row: int, now: datetime, zone: tzinfo) -> str:
    """Why a station's weather has stopped."""
    since = weather.last_observed[row] or weather.record.end_of_hour(0)
    return _cause(weather, row, _columns(weather, since, now), now, zone)


def explain_cut_short(
    weather: StationWeather, row: int, start: datetime, now: datetime, zone: tzinfo
) -> str:
    """Why a result without the weather from `start` on is not called low."""
    cause = _cause(weather, row, _columns(weather, start, now), now, zone)
    return f"Too much weather is missing around flowering to rule out a risk. {cause}".strip()


def rests_on_rejected_humidity(weather: StationWeather, days: Ints, first: int, last: int) -> Bools:
    """By station and each of the record's `days`: whether a window around it lost over a tenth.

    Another source stands in for such hours, with no sound sensor to be corrected by. So a result is
    low there only if its whole interval is.
    """
    hours = 24 * (last - first + 1)
    return ~is_enough(hours - window_hours(weather.rejected_humidity, days, first, last), hours)


def window_shares(weather: StationWeather, days: Ints, first: int, last: int) -> list[Floats]:
    """The shares of such windows' hours that were filled or interpolated, and forecast."""
    origin, length = weather.origin, 24 * (last - first + 1)
    forecast = origin == Origin.FORECAST.value
    kinds = (origin > Origin.OBSERVED.value) ^ forecast, forecast
    counts = (window_hours(hours_per_day(hours), days, first, last) for hours in kinds)
    return [(count / length).round(DECIMALS) for count in counts]


def window_hours(daily_hours: Ints, days: Ints, first: int, last: int) -> Ints:
    """Each station's hours from `first` to `last` days after each of `days`."""
    totals = np.pad(daily_hours.cumsum(axis=1), ((0, 0), (1, 0)))
    start, stop = (totals.take(days + edge, axis=1, mode="clip") for edge in (first, last + 1))
    return np.asarray(stop - start)


def _columns(weather: StationWeather, start: datetime, end: datetime) -> slice:
    return slice(*(max(0, weather.record.hours_through(moment)) for moment in (start, end)))


def _cause(weather: StationWeather, row: int, columns: slice, now: datetime, zone: tzinfo) -> str:
    causes = []
    last = weather.last_observed[row]
    if last is None:
        causes.append("The station has given no good weather in these weeks.")
    elif is_silent(last, now):
        causes.append(f"The station's last good reading was on {full_date(last.astimezone(zone))}.")

    # A model that lacks rain or wind says so itself.
    harmless = SensorFault.DEAD_RAIN_GAUGE, SensorFault.STUCK_WIND
    faults = [fault for fault in weather.removed if fault not in harmless]
    fault, hours = max(
        ((fault, int(weather.removed[fault][row, columns].sum())) for fault in faults),
        key=lambda counted: counted[1],
        default=("", 0),
    )
    temp, rh = weather.record.temp_c[row, columns], weather.record.rh_pct[row, columns]
    if hours >= _NOTABLE_HOURS:
        causes.append(f"The checks removed {hours} hours for {fault}.")
    elif (hours := int((np.isnan(rh) & ~np.isnan(temp)).sum())) >= _NOTABLE_HOURS:
        causes.append(f"Humidity is missing for {hours} hours.")
    return " ".join(causes)
