"""From a weather table of any format to its readings."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from forecaster.sources.files import airport, formats
from forecaster.sources.files.cells import each, plain_number, read_numbers, where
from forecaster.sources.files.clock import to_utc
from forecaster.sources.files.columns import AIR, Columns, Source, choose_columns
from forecaster.sources.files.input_file import InputFile, NoReadingsError
from forecaster.sources.files.rows import read_rows
from forecaster.sources.files.timeline import with_times
from forecaster.sources.files.units import convert
from forecaster.sources.files.vocabulary import VARIABLE_OF, Role, is_recognised
from forecaster.sources.files.zones import says_standard_time, zone_in_name
from forecaster.sources.readings import Readings, as_times
from forecaster.tables.names import key_of, quoted
from forecaster.tables.sheet import load_sheet
from forecaster.weather.arrays import Floats, Ints
from forecaster.words import some_of

# A station with no more rows than this, beside a far larger one, is a damaged id.
_DAMAGED_ID_ROWS = 2
_SUMMARIES, _AIRPORT_REPORT = ("sod", "som"), re.compile("FM-?1[56]|METAR|SPECI", re.IGNORECASE)


def read_weather_table(content: str | bytes, file: InputFile) -> Readings:
    picked = {key_of(name) for name in file.options.columns.values()}
    sheet = load_sheet(file.name, content, lambda n: is_recognised(n) or key_of(n) in picked)
    layout = formats.layout_of(sheet)
    file.tell("format", layout.name)
    sources = choose_columns(sheet, layout, file)
    places = {role.value: source.position for role, source in sources.items()}
    codes = airport.code_columns(sheet.keys, places) if layout.has_codes else {}
    rows = read_rows(sheet, layout.skip, places | codes, file)
    if Role.REPORT_TYPE in rows:
        if where(rows[Role.REPORT_TYPE], _AIRPORT_REPORT.search).any():
            layout = replace(layout, airport=True)
        rows = rows[~where(rows[Role.REPORT_TYPE], lambda kind: key_of(kind) in _SUMMARIES)]
    if rows.empty:
        raise NoReadingsError(f"{file.name}: has a header, but no readings")

    rows, time_roles = with_times(_of_one_station(rows, file), file)
    values = _numbers(rows, sources, file)
    known = {role for role, column in values.items() if not np.isnan(column).all()}
    lacking = [] if layout.in_parts and known else [n for n in AIR if known.isdisjoint(AIR[n])]
    if len(lacking) == len(AIR):
        text = f"none of its {len(rows):,} rows has a temperature or humidity; the station seems"
        raise NoReadingsError(*file.warnings, file.message(f"{text} to have been out of service"))
    for what in lacking:
        file.warn(f"no row has its {what}")
    if layout.rain_only_in_us and Role.STATION in rows:
        if not any(airport.has_rain(_id(name)) for name in rows[Role.STATION].unique()):
            file.tell("rain", "unknown, as this source has none outside the US")
            values.pop(Role.RAIN, None)
    elif Role.REPORT_TYPE in rows and Role.RAIN in values and not layout.fixed_units:
        # Synoptic reports repeat rain over other periods.
        values[Role.RAIN][where(rows[Role.REPORT_TYPE], lambda kind: "12" in kind)] = np.nan

    # The time columns' names, or a column of zones, may tell the clock.
    file.tell("time", ", ".join(quoted(sources[role].name) for role in time_roles))
    clocks = [f"{sources[role].name} {sources[role].unit_cell}" for role in time_roles]
    clocks.append(" ".join(rows[Role.UTC_OFFSET].unique()[:10]) if Role.UTC_OFFSET in rows else "")
    layout = replace(
        layout,
        zone=next(filter(None, map(zone_in_name, clocks)), layout.zone),
        standard_time=layout.standard_time or any(map(says_standard_time, clocks)),
    )
    temp = values.setdefault(Role.TEMP, np.full(len(rows), np.nan))
    utc = to_utc(rows, temp, layout, file)
    _check_repeats(rows, utc, temp, layout.rounding, file)

    raw = Readings.from_rows(as_times(utc), **values)
    converted = convert(Columns(raw.seconds, raw.values, sources, layout, file))
    readings = Readings(raw.seconds, converted)
    return airport.hourly_reports(readings) if layout.airport else readings


def _of_one_station(rows: pd.DataFrame, file: InputFile) -> pd.DataFrame:
    wanted = file.options.station
    if Role.STATION not in rows and wanted:
        text = f"has no column of stations to find {wanted} in; name it with --column station=NAME"
        raise file.error(text)
    ids = each(rows[Role.STATION], _id, object) if Role.STATION in rows else np.empty(0, object)
    if not (counts := dict(Counter(filter(None, ids)).most_common())):
        return rows
    listed, chosen = some_of(list(map(quoted, counts)), 10), _id(wanted or next(iter(counts)))
    chosen = chosen if chosen in counts else chosen.removeprefix("K")
    if chosen not in counts:
        raise file.error(f"has no station {quoted(wanted or '')}; it has {listed}")
    others = [count for station, count in counts.items() if station != chosen]
    if others and not wanted and (others[0] > _DAMAGED_ID_ROWS or sum(others) * 10 > len(rows)):
        raise file.error(f"holds several stations ({listed}); choose one with --station ID")
    file.tell("station", quoted(chosen))
    # With one station, an empty cell is a spreadsheet's way to say "the same".
    own = (ids == chosen) | (not others)
    if not wanted:
        file.warn_of_rows(rows.index[~own], f"left out, as its station is not {quoted(chosen)}")
    return rows.iloc[np.flatnonzero(own)]


def _id(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().upper()


def _numbers(rows: pd.DataFrame, sources: dict[Role, Source], file: InputFile) -> dict[str, Floats]:
    """Each variable's values. The sources gain any units that their cells give."""
    values: dict[str, Floats] = {}
    for role in (role for role in VARIABLE_OF if role in sources):
        numbers, unreadable, units = read_numbers(rows[role], role)
        name = quoted(sources[role].name)
        if unreadable.any():
            text = quoted(rows[role][unreadable].iloc[0].strip())
            file.warn_of_rows(rows.index[unreadable], f"{text} in {name} is not a number")
        if len(units := units | set(filter(None, [sources[role].unit]))) > 1:
            mixed = f"{name} mixes the units {' and '.join(sorted(units))}; keep to one"
            if role is not Role.WIND:
                raise file.error(mixed)
            file.warn(f"wind is left unknown, since {mixed}")
            continue
        sources[role] = sources[role]._replace(unit=next(iter(units), None))
        values[role] = airport.as_coded(numbers, role, rows)
    if Role.WIND in values and key_of(sources[Role.WIND].name) == "u10":
        northward = each(rows[Role.NORTH_WIND], plain_number) if Role.NORTH_WIND in rows else np.nan
        values[Role.WIND] = np.hypot(values[Role.WIND], northward)
    return values


def _check_repeats(
    rows: pd.DataFrame, utc: Ints, temp: Floats, rounding: float, file: InputFile
) -> None:
    if (np.diff(utc) > 0).all():
        return
    order = np.argsort(utc, kind="stable")
    clash = (np.diff(utc[order]) == 0) & (abs(np.diff(temp[order])) > rounding)
    numbers = rows.index[order[1:][clash]]
    text = "repeats the time of another row, with a different temperature"
    if len(numbers) > max(3, len(rows) / 5):
        raise file.error(
            f"{text}, as do {len(numbers) - 1:,} more; the file may mix places, lack AM and PM, "
            "or have its minutes in a column that was not read",
            numbers[0],
        )
    file.warn_of_rows(numbers, f"{text}, and replaces it")
