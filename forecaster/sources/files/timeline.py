"""Putting a file's rows on the UTC clock, and finding those that have strayed from it."""

from datetime import UTC, datetime, timedelta, tzinfo

import numpy as np
import pandas as pd

from forecaster.sources.files.airport import offsets_from_metars
from forecaster.sources.files.cells import CLOCK_OF
from forecaster.sources.files.formats import Layout
from forecaster.sources.files.input_file import InputFile
from forecaster.sources.files.stamps import read_stamps
from forecaster.sources.files.vocabulary import Role
from forecaster.sources.files.zones import fixed_zone
from forecaster.sources.readings import DAY_S, HOUR_S, YEAR_S, as_times, span_problem
from forecaster.tables.names import quoted
from forecaster.weather.arrays import Bools, Floats, Ints

_STRAY_GAP_S = 300 * DAY_S
_STRAY_ROWS = 3
_LEAP_S = 20 * DAY_S
# A logger that loses its clock counts from 1900, 1970 or 2000 until someone sets it.
_RESET_GAP_S, _LONGEST_RESET_S = 10 * YEAR_S, 30 * DAY_S
# The daily wave of air temperature peaks at about 15:00 standard time.
_WARMEST_HOUR = 15
_USUAL_PEAK_HOURS, _ODD_PEAK_HOURS = 2.5, 3.5
# Fronts gave an odd peak in 8 of 3,026 spans of five days at 17 airports, and in none of ten days.
_MIN_CYCLE_DAYS, _SURE_CYCLE_DAYS = 5, 10
_MIN_CYCLE_CORRELATION = 0.4


def with_times(rows: pd.DataFrame, file: InputFile) -> tuple[pd.DataFrame, list[Role]]:
    """The rows whose times can be read and believed, oldest first as far as they are in order."""
    seconds, offsets, roles = read_stamps(rows, file)
    kept, unread = np.flatnonzero(~np.isnan(seconds)), np.flatnonzero(np.isnan(seconds))
    stray = strays(seconds[kept].astype(np.int64))
    for bad, why in ((unread, "is not a date and time"), (kept[stray], "is far from the others")):
        if len(bad):
            cells = rows.iloc[bad[0]]
            text = " ".join(cells[role] + cells.get(CLOCK_OF.get(role), "") for role in roles)
            text = f"{quoted(text.strip())} {why}"
            if len(bad) > len(kept):
                raise file.error(f"{text}, such as 2027-06-15 13:00", rows.index[bad[0]])
            file.warn_of_rows(rows.index[bad], f"left out, as {text}")
    kept = kept[~stray][:: -1 if np.sign(np.diff(seconds[kept])).sum() < 0 else 1]
    return rows.iloc[kept].assign(seconds=seconds[kept], offset=offsets[kept]), roles


def strays(seconds: Ints) -> Bools:
    """Rows with a mistyped date: far from both neighbours, or from all the other rows."""
    stray = np.zeros(len(seconds), bool)
    leaps = abs(np.diff(seconds)) > _LEAP_S
    if not leaps.any():
        return stray
    if leaps.sum() <= max(2, len(seconds) // 50):
        stray[1:-1] = leaps[:-1] & leaps[1:] & (abs(seconds[2:] - seconds[:-2]) <= DAY_S)
    times = np.sort(seconds)
    groups = np.split(times, np.flatnonzero(np.diff(times) > _STRAY_GAP_S) + 1)
    main = max(groups, key=len)
    for group in (group for group in groups if len(group) < len(main)):
        reset = main[0] - group[-1] > _RESET_GAP_S and np.ptp(group) < _LONGEST_RESET_S
        if (
            len(group) <= min(_STRAY_ROWS, len(main) / _STRAY_ROWS)
            or reset
            or span_problem([group[0], main[-1]])
        ):
            stray |= (seconds >= group[0]) & (seconds <= group[-1])
    return stray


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
