"""From hourly weather to the daily infected fraction, its index, and the wet spells behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import date, datetime, timedelta, tzinfo
from itertools import pairwise
from typing import Annotated

import numpy as np
from pydantic import Field

from forecaster.models.daily import blocks_of
from forecaster.models.infection_interval import index_interval
from forecaster.models.noon_days import NoonDays, window_sums
from forecaster.models.pathogen import Pathogen
from forecaster.models.spells import Spells
from forecaster.models.tabulated import looked_up
from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.coverage import counted_hours, is_enough
from forecaster.weather.local_time import hours_to_noon
from forecaster.weather.record import HOUR, HourlyRecord, Origin, start_of, utc_day_of
from forecaster.weather.rolling import from_each_hour
from forecaster.weather.wetness import WetnessRule, known_hours, sensor_hours, wet_hours

# How far back the start of a spell is looked for.
LEAD_IN_DAYS = 7
# A night's dew is taken to have dried by 08:00.
_DRY_HOURS_BEFORE_NOON = 4
# A day counts as one of much infection when this share of spores would have infected.
INFECTION_DAY = 0.25
# As a day's fraction is shown.
_DECIMALS = 4


@dataclass(frozen=True, eq=False)
class InfectionDays:
    """Arrays of (station, day), for local noon-to-noon days that bear the morning's date.

    `fraction` and `wet_hours` are the day's own, and NaN if it lacks over a tenth of its hours.
    The rest describe the index's window, which ends with that day. The index and its 90% interval
    are NaN where the window has too little weather, or where lost hours put a low index in doubt.
    The shares are of the hours that were used. `night_to_come` is the hours of today's night that
    have neither happened nor been forecast. `infecting_days` counts those of much infection.
    """

    fraction: Floats
    wet_hours: Floats
    index: Floats
    index_low: Floats
    index_high: Floats
    coverage: Floats
    filled_share: Floats
    forecast_share: Floats
    sensor_share: Floats
    rain_unknown_share: Floats
    night_to_come: Floats
    infecting_days: Floats


@dataclass(frozen=True, slots=True)
class WetSpell:
    """From the start of the first wet hour to the end of the last, in UTC.

    `hours` counts the wet ones. `forecast` is true if any of them is forecast.
    """

    start: datetime
    end: datetime
    hours: int
    mean_temp_c: float
    fraction: Annotated[float, Field(ge=0, le=1)]
    forecast: bool


def infection_days(
    record: HourlyRecord,
    pathogen: Pathogen,
    rule: WetnessRule,
    zones: Sequence[tzinfo],
    first_date: date,
    days: int,
    now: datetime,
    *,
    interval: bool = True,
) -> InfectionDays:
    """Score `days` days from `first_date` on a checked, gap-filled record, with a zone a station.

    Hours after `now` are used where the record has them. The day that bears today's local date does
    not need them; later days do. Without `interval`, which is most of the work, its ends are NaN.
    """
    if len(zones) != record.stations:
        raise ValueError(f"{record.stations} stations need as many zones, not {len(zones)}")
    window = pathogen.index_days
    # The day to spare at either end holds local noon in every zone.
    lead = window + LEAD_IN_DAYS + 1
    first_day, span = first_date - timedelta(lead), lead + days + 1
    noons = hours_to_noon(zones, first_date - timedelta(window), window + days, first_day)
    todays = {zone: (now.astimezone(zone).date() - first_date).days for zone in set(zones)}
    today = np.array([todays[zone] for zone in zones])[:, None]

    unread = {"wind_ms"}
    if rule.method == "humidity" and "wet" not in record.values:
        unread.add("dew_point_c")
    found = np.empty((len(fields(InfectionDays)), record.stations, days))
    for rows in blocks_of(record.stations, 24 * span):
        block = _window(record.select(rows), first_day, span, unread)
        by_day = NoonDays(noons[rows], block.hours)
        scored = _score(block, pathogen, rule, by_day, today[rows], now, interval)
        for out, values in zip(found, vars(scored).values(), strict=True):
            out[rows] = values
    return InfectionDays(*found)


def _window(record: HourlyRecord, first_day: date, days: int, unread: set[str]) -> HourlyRecord:
    values = {name: array for name, array in record.values.items() if name not in unread}
    return replace(record, values=values).window(first_day, days)


def _score(
    record: HourlyRecord,
    pathogen: Pathogen,
    rule: WetnessRule,
    by_day: NoonDays,
    today: Ints,
    now: datetime,
    interval: bool,
) -> InfectionDays:
    """`today` is each station's, in days from the first that is scored."""
    window, noons = pathogen.index_days, by_day.noons
    days = noons.shape[1] - window
    known = known_hours(record, rule)
    wet = wet_hours(record, rule) & known
    # The hours after `now` are the last columns, and often few.
    future = slice(min(max(record.hours_through(now), 0), record.hours), None)
    hour, unknown = np.arange(record.hours)[future], ~known
    days_ahead = np.arange(days) - today

    def own(daily: Floats) -> Floats:
        return daily[:, window - 1 :]

    length, used = np.diff(noons).astype(float), by_day.count(known)
    awaited = np.zeros_like(known)
    awaited[:, future] = unknown[:, future]
    excused = own(by_day.count(awaited)) * (days_ahead == 0)
    day_due, window_due = own(length) - excused, window_sums(length, window) - excused
    day_is_whole = is_enough(own(used) + excused, 24) & (own(used) > 0)
    counted = window_sums(by_day.count(counted_hours(record, known)), window)
    coverage = counted / np.maximum(window_due, 1)
    scored = is_enough(coverage, 1) & (day_is_whole | (days_ahead <= 0))

    # Hours past both `now` and the end of the forecast are not lost: they are yet to come.
    after_last_known = record.hours - known[:, ::-1].argmax(axis=1)
    awaited[:, future] &= hour >= after_last_known[:, None]
    lost, to_come = unknown ^ awaited, awaited
    todays_noon = np.take_along_axis(noons, (today + window).clip(0, window + days - 1), axis=1)
    to_come[:, future] &= hour < todays_noon - _DRY_HOURS_BEFORE_NOON
    least, most = _fractions(record, pathogen, rule, by_day, wet, lost | to_come)
    # A night that is lost or not yet over is not a dry night: it counts as the worst night seen in
    # the window, as far as its unknown hours could make it so. A whole day keeps its fraction.
    worst_seen = from_each_hour(np.maximum, least, window)
    index = sum(np.minimum(most[:, day : day + days], worst_seen) for day in range(window))
    hidden = np.where(is_enough(24 - by_day.count(lost), 24), 0, most - least)
    could_be_moderate = window_sums(least + hidden, window) >= pathogen.index.moderate
    in_doubt = could_be_moderate | (own(hidden) >= INFECTION_DAY)
    index = np.where(scored & ~(in_doubt & (index < pathogen.index.moderate)), index, np.nan)

    if interval:
        low, high = index_interval(
            record, pathogen, rule, by_day, known, _dry_break(pathogen, rule)
        )
        high = np.minimum(high + window_sums(most - least, window), window)
    else:
        low = high = np.full(index.shape, np.nan)

    used_in_window = np.maximum(window_sums(used, window), 1)

    def share(hours: Bools) -> Floats:
        if not hours.any():
            return np.zeros(index.shape)
        return window_sums(by_day.count(hours & known), window) / used_in_window

    infects = least.round(_DECIMALS) >= INFECTION_DAY
    whole = (infects & is_enough(used, 24)).astype(float)
    earlier_infecting = window_sums(whole, window) - own(whole)
    sensed, origin = sensor_hours(record, rule), record.origin
    wet_count = np.round(own(by_day.count(wet)) * day_due / np.maximum(own(used), 1))
    return InfectionDays(
        fraction=np.where(day_is_whole, own(least), np.nan),
        wet_hours=np.where(day_is_whole, wet_count, np.nan),
        index=index,
        index_low=np.minimum(low, index),
        index_high=np.maximum(high, index),
        coverage=coverage,
        filled_share=share((origin == Origin.INTERPOLATED.value) | (origin == Origin.FILLED.value)),
        forecast_share=share(origin == Origin.FORECAST.value),
        sensor_share=share(sensed),
        rain_unknown_share=share(
            np.isnan(record.rain_mm) & known & ~sensed if rule.use_rain else known & unknown
        ),
        night_to_come=own(by_day.count(to_come)),
        infecting_days=earlier_infecting + (infects[:, window - 1 :] & day_is_whole),
    )


def wet_spells(
    record: HourlyRecord, pathogen: Pathogen, rule: WetnessRule, since: datetime
) -> list[list[WetSpell]]:
    """Each station's spells that end after `since`, in order. A missing hour is in no spell."""
    first_day = max(record.first_day, utc_day_of(since) - timedelta(LEAD_IN_DAYS))
    record = record.window(first_day, max((record.last_day - first_day).days + 1, 1))
    wet = wet_hours(record, rule) & known_hours(record, rule)
    spells = Spells.find(wet, _dry_break(pathogen, rule))
    first = np.flatnonzero(spells.opens)
    hours = np.diff(first, append=len(spells.hours))
    temp = record.temp_c.take(spells.hours)
    mean_temp = np.add.reduceat(temp, first) / hours
    fraction = pathogen.curve.fraction_after(np.add.reduceat(pathogen.curve.rate(temp), first))
    is_forecast = record.origin.take(spells.hours) == Origin.FORECAST.value
    forecast = np.logical_or.reduceat(is_forecast, first)
    station, start = np.divmod(spells.hours[first], record.hours)
    end = spells.hours[first + hours - 1] % record.hours + 1

    recent = end > record.hours_through(since)
    clock = start_of(first_day) + np.arange(record.hours + 1, dtype=object) * HOUR
    columns = (clock[start], clock[end], hours, mean_temp, fraction, forecast)
    found = list(map(WetSpell, *(column[recent].tolist() for column in columns)))
    edges = np.searchsorted(station[recent], np.arange(record.stations + 1))
    return [found[left:right] for left, right in pairwise(edges)]


def _dry_break(pathogen: Pathogen, rule: WetnessRule) -> int:
    return pathogen.dry_break_hours if rule.dry_break_hours is None else rule.dry_break_hours


def _fractions(
    record: HourlyRecord,
    pathogen: Pathogen,
    rule: WetnessRule,
    by_day: NoonDays,
    wet: Bools,
    lost: Bools,
) -> tuple[Floats, Floats]:
    """Each day's fraction if its lost hours were dry, and if they were wet at the optimum."""
    curve, dry_break = pathogen.curve, _dry_break(pathogen, rule)
    spells = Spells.find(wet, dry_break)
    reached = by_day.peaks(spells, looked_up(curve.rate, record.temp_c.take(spells.hours)))
    least = curve.fraction_after(reached)
    if not lost.any():
        return least, least
    # Only a spell that has a lost hour can have reached further.
    spells = Spells.find(wet | lost, dry_break).touching(np.flatnonzero(lost))
    temp = np.where(lost.take(spells.hours), curve.t_opt, record.temp_c.take(spells.hours))
    at_most = by_day.peaks(spells, looked_up(curve.rate, temp))
    most, further = least.copy(), at_most > reached
    most[further] = curve.fraction_after(at_most[further])
    return least, most
