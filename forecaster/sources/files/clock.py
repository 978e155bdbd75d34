"""Which clock a file keeps, and its times in UTC."""

from datetime import UTC, datetime, timedelta, tzinfo

import numpy as np
import pandas as pd

from forecaster.sources.files.airport import offsets_from_metars
from forecaster.sources.files.formats import Layout
from forecaster.sources.files.input_file import InputFile
from forecaster.sources.files.vocabulary import Role
from forecaster.sources.files.zones import fixed_zone
from forecaster.sources.readings import DAY_S, HOUR_S, YEAR_S, as_times
from forecaster.weather.arrays import Bools, Floats, Ints

# The daily wave of air temperature peaks at about 15:00 standard time.
_WARMEST_HOUR = 15
_USUAL_PEAK_HOURS, _ODD_PEAK_HOURS = 2.5, 3.5
# Fronts gave an odd peak in 8 of 3,026 spans of five days at 17 airports, and in none of ten days.
_MIN_CYCLE_DAYS, _SURE_CYCLE_DAYS = 5, 10
_MIN_CYCLE_CORRELATION = 0.4


def to_utc(rows: pd.DataFrame, temp: Floats, layout: Layout, file: InputFile) -> Ints:
    """What the file says of its clock comes first, then the user's word, then the site's zone."""
    seconds, offsets = rows["seconds"].to_numpy(np.int64), rows["offset"].to_numpy()
    if Role.METAR in rows and np.isnan(offsets).all():
        offsets = offsets_from_metars(seconds, rows[Role.METAR].to_numpy())
    given = ~np.isnan(offsets)
    utc = seconds - np.nan_to_num(offsets).astype(np.int64)
    if given.all():
        file.tell("zone", "as each row states" if offsets.any() else "UTC, as the file states")
    elif given.any() and not (layout.zone or file.options.zone) and np.ptp(offsets[given]) == 0:
        file.tell("zone", "as some rows state")
        utc = seconds - int(offsets[given][0])
    else:
        utc[~given] = _from_local(seconds[~given], temp[~given], layout, file)
    return utc


def _from_local(seconds: Ints, temp: Floats, layout: Layout, file: InputFile) -> Ints:
    if layout.zone:
        file.tell("zone", f"{layout.zone}, as the file states")
        utc = _wall_to_utc(seconds, layout.zone)[0]
        if clock := layout.earlier_clock:
            utc -= (seconds < clock.until.timestamp()) * int(clock.ahead.total_seconds())
        return utc
    stated = file.options.zone
    zone = stated or layout.place or file.site_zone
    if layout.usually_utc and _seems_utc(seconds, temp, zone, unless_clear=not stated):
        file.tell("zone", "UTC, the default of this format")
        return seconds
    if zone is None:
        raise file.error(
            "its times have no time zone; give the station's with --timezone America/Chicago, or "
            "UTC-6 for a clock that stays on standard time"
        )
    utc, skipped, repeated = _wall_to_utc(seconds, zone)
    standard = _standard_to_utc(seconds, zone)
    if layout.standard_time or np.isin(seconds[skipped] + HOUR_S, seconds).any():
        why = "as its format or title says" if layout.standard_time else "as spring skips no hour"
        file.tell("zone", f"standard time in {zone} all year, {why}")
        utc = standard
    else:
        changing = ", with any daylight saving" if zone.utcoffset(None) is None else ""
        file.tell("zone", f"{zone}{changing}")
        spring = (np.diff(seconds - utc) > 0) & (np.diff(seconds) <= 2 * HOUR_S)
        if (utc != standard).any() and not spring.any() and not repeated.any():
            doubt = (
                "no change of clocks shows whether it keeps daylight saving; if it stays on "
                "standard time, as many loggers do, state "
                f"--timezone {fixed_zone(int(seconds[0] - standard[0]))}"
            )
            if stated:
                file.tell("note", doubt)
            else:
                file.warn(f"read with daylight saving, but {doubt}; if not, state {zone}")
    # A place's name, unlike an offset, says when the sun is up.
    at_a_place = zone.utcoffset(None) is None
    if at_a_place and _hours_off_peak(seconds, temp) > _ODD_PEAK_HOURS:
        text = f"read in {zone}, its days are not warmest in the afternoon"
        if not stated and len(np.unique(seconds[~np.isnan(temp)] // DAY_S)) >= _SURE_CYCLE_DAYS:
            raise file.error(f"{text}; state its clock, as with --timezone UTC, or {zone}")
        file.warn(f"{text}; if its clock is another, state that with --timezone UTC")
    return utc


def _wall_to_utc(seconds: Ints, zone: tzinfo) -> tuple[Ints, Bools, Bools]:
    """With the rows in the hour that spring skips, and in autumn's hour for the second time."""
    wall = pd.DatetimeIndex(as_times(seconds))
    ways = (wall.tz_localize(zone, np.full(len(wall), dst), "NaT") for dst in (True, False))
    utc, later = (way.to_numpy("datetime64[s]").astype(np.int64) for way in ways)
    skipped, doubled = utc == pd.NaT.value, np.flatnonzero(utc != later)
    repeated = np.zeros(len(wall), bool)
    if len(doubled):
        # Rows are oldest first, so a time that steps back or recurs is the later one.
        times = pd.Series(seconds[doubled])
        repeated[doubled] = times.groupby(times // DAY_S).cummax().duplicated()
    utc[repeated], utc[skipped] = later[repeated], _standard_to_utc(seconds[skipped], zone)
    return utc, skipped, repeated


def _standard_to_utc(seconds: Ints, zone: tzinfo) -> Ints:
    """UTC from a clock that keeps the zone's winter time all year."""
    slots, years = pd.factorize(seconds // YEAR_S + 1970)
    # The lower of January's and July's offsets, since Ireland's `dst()` is negative in winter.
    seasons = [[datetime(year, month, 15, tzinfo=zone) for month in (1, 7)] for year in years]
    offsets = [min(day.utcoffset() or timedelta() for day in days) for days in seasons]
    return np.subtract(seconds, np.array(offsets, "timedelta64[s]").astype(np.int64)[slots])


def _seems_utc(seconds: Ints, temp: Floats, zone: tzinfo | None, unless_clear: bool) -> bool:
    """Whether the daily cycle puts the times in UTC and not in `zone`, where it is clear."""
    if zone is None or zone == UTC:
        return True
    as_local = _hours_off_peak(seconds, temp)
    as_utc = _hours_off_peak(2 * seconds - _standard_to_utc(seconds, zone), temp)
    clear = min(as_utc, as_local) < _USUAL_PEAK_HOURS and max(as_utc, as_local) > _ODD_PEAK_HOURS
    return as_utc < as_local if clear else unless_clear


def _hours_off_peak(seconds: Ints, temp: Floats) -> float:
    """How far from mid-afternoon the days are warmest; NaN if they show no clear cycle."""
    known = ~np.isnan(temp)
    days, slots = np.unique(seconds[known] // DAY_S, return_inverse=True)
    if len(days) < _MIN_CYCLE_DAYS:
        return np.nan
    departure = temp[known] - (np.bincount(slots, temp[known]) / np.bincount(slots))[slots]
    phase = 2 * np.pi * (seconds[known] - _WARMEST_HOUR * HOUR_S) / DAY_S
    wave = complex(departure @ np.cos(phase), departure @ np.sin(phase)) / len(phase)
    if abs(wave) * np.sqrt(2) <= _MIN_CYCLE_CORRELATION * departure.std() + 1e-9:
        return np.nan
    return abs(float(np.angle(wave))) * 12 / np.pi
