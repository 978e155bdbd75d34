"""The formats of weather tables, and what each says beyond the names of its columns."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import pairwise

from forecaster.sources.files import zones
from forecaster.sources.files.cells import plain_number
from forecaster.sources.files.vocabulary import UNITS, Role, recognise, unit_named
from forecaster.tables.aligned import is_data
from forecaster.tables.names import key_of
from forecaster.tables.sheet import Sheet

# Not every zone in a title is the readings': "Downloaded 3 May 09:15 CDT".
_OF_THE_CLOCK = re.compile(
    r"time.?zone|\b(times?|timestamps?|hours)( are| is| in)|\bin (UTC|GMT|LST)\b", re.IGNORECASE
)
_UNIT_OF_NAME = re.compile(r"^(\w+) .*\((.*)\) *$", re.MULTILINE)
_LONGITUDE = re.compile(r"longitude +(-?[0-9]{1,3}(\.[0-9]+)?)", re.IGNORECASE)
_HOBO_SENSOR = re.compile(r"SEN S/N: *(\w+)", re.IGNORECASE)
_IN_OR_OUT = re.compile("(in|out)(doors?|side)?", re.IGNORECASE)


@dataclass(frozen=True)
class EarlierClock:
    """The one that a provider kept before it changed to the layout's `zone`."""

    until: datetime
    ahead: timedelta


@dataclass(frozen=True)
class Layout:
    name: str
    sign: str = ""
    """A pattern that finds the format in its column names, in lower case without punctuation."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Our name for each column that its own would not settle, with a pattern for that."""
    zone: tzinfo | None = None
    """The clock that the file states, or that the format always has."""
    place: tzinfo | None = None
    """The station's own zone, if the file says where it stands."""
    standard_time: bool = False
    """Times are local, without daylight saving."""
    earlier_clock: EarlierClock | None = None
    usually_utc: bool = False
    """Times are UTC, unless whoever made the file asked for something else."""
    names: Sequence[str] = ()
    """The columns' whole names, where the header holds only their second lines."""
    unit_row: Sequence[str] = ()
    skip: int = 0
    """Rows between the header and the readings; -1 if the first of them stands for a header."""
    fixed_units: bool = False
    """The provider wrote the units, so the values need not bear them out."""
    in_parts: bool = False
    """Each of a station's variables may come in a file of its own."""
    airport: bool = False
    """Rows are routine and special reports, whose rain is a running total."""
    rain_only_in_us: bool = False
    """It shows zeros for other stations."""
    has_codes: bool = False
    """Each variable is followed by codes for its quality and for how it was measured."""
    units_by_decimals: bool = False
    """Whole degrees mean F, inches and mph; tenths mean C, mm and m/s."""
    reanalysis_rain: bool = False
    """Rain is in metres beside kelvins, and may be the total since 00:00 UTC."""
    rounding: float = 1.0
    """Degrees by which two rows of one time may differ and still be the same reading."""


IEM = Layout(
    "IEM ASOS download",
    r"^(?=.*\bvalid(utc)?\b).*\b(station|p01i|p01m)\b",
    usually_utc=True,
    fixed_units=True,
    airport=True,
    rain_only_in_us=True,
)
LCD = Layout(
    "NOAA LCD", r"\bhourlydrybulbtemp", standard_time=True, airport=True, units_by_decimals=True
)
GHCNH = Layout(
    "NOAA GHCNh",
    r"\bprecipitationmeasurementcode\b|\btemperaturequalitycode\b.*\bdewpointtemperature\b",
    {"temp_c": "temperature", "rain_mm": "precipitation", "wind_ms": "windspeed"}
    | {"report_type": "precipitationreporttype"},
    UTC,
    fixed_units=True,
    airport=True,
    has_codes=True,
)
# The endings of its names changed in 2019.
INMET = Layout(
    "INMET",
    r"\bhorautc\b.*\btemperaturadoarbulboseco",
    {"temp_c": "temperaturadoarbulboseco.*", "dew_point_c": "temperaturadopontodeorvalho.*"}
    | {"rh_pct": "umidaderelativadoar.*", "rain_mm": "precipita.*", "wind_ms": "ventovelocidade.*"},
    UTC,
    fixed_units=True,
)
DWD = Layout(
    "DWD",
    r"\bstationsid messdatum\b",
    {"station": "stationsid", "time": "messdatum", "rain_mm": "r1|rws10", "wind_ms": "f|ff10"}
    | {"temp_c": "tt(tu|10|std)?", "rh_pct": "rf(tu|10|std)", "dew_point_c": "td(10|std)?"},
    UTC,
    fixed_units=True,
    in_parts=True,
)
DWD_TEN_MINUTES = replace(
    DWD,
    sign=DWD.sign + r".*\b(tt|rf|rws|ff)10\b",
    earlier_clock=EarlierClock(datetime(2000, 1, 1, tzinfo=UTC), timedelta(hours=1)),
)
ERA5 = Layout(
    "ERA5",
    r"^(?=.*\b(t2m|validtime)\b).*\b(d2m|tp|u10)\b",
    {"dew_point": "d2m", "rain": "tp", "wind_ms": "u10", "north_wind": "v10"},
    usually_utc=True,
    in_parts=True,
    reanalysis_rain=True,
    rounding=0.001,  # The cells of its grid differ by less than a logger's rounding may.
)
_KNOWN_BY_NAMES = IEM, LCD, GHCNH, INMET, DWD_TEN_MINUTES, DWD, ERA5


def layout_of(sheet: Sheet) -> Layout:
    if not sheet.known and is_data(sheet.header):
        return Layout("table with no header", skip=-1)
    keys, notes = " ".join(sheet.keys), "\n".join(map(" ".join, sheet.preamble))
    known = (each for each in _KNOWN_BY_NAMES if re.search(each.sign, keys))
    other = Layout("table", airport="metar" in sheet.keys)
    layout = _with_what_it_states(next(known, other), sheet, notes)
    if layout.name == LCD.name:
        return replace(layout, place=_zone_of_station(sheet))
    if "-END HEADER-" in notes:
        # Its LST is no standard time, but the solar time of a band 15 degrees wide.
        if layout.standard_time and (longitude := _LONGITUDE.search(notes)):
            hours = round((float(longitude[1]) + 180) % 360 / 15) - 12
            layout = replace(layout, zone=zones.fixed_zone(hours * 3600))
        units = {key_of(name): unit for name, unit in _UNIT_OF_NAME.findall(notes)}
        row, columns = (
            [units.get(k, "") for k in sheet.keys],
            {"rain": "prectot.*", "wind": "ws10m"},
        )
        return replace(layout, name="NASA POWER", columns=columns, unit_row=row)
    if notes.upper().startswith("TOA5 ") or "\nTOA5 " in notes.upper():
        # A line about the logger, then names, units and processing.
        return Layout("Campbell TOA5", unit_row=sheet.first_row, skip=2)
    return _hobo(sheet) if "lgrsn" in keys else layout


def _with_what_it_states(layout: Layout, sheet: Sheet, notes: str) -> Layout:
    """The clock in a title, and units in a row below the names."""
    below = sheet.first_row
    numbers = any(cell[:2].isdigit() or not math.isnan(plain_number(cell)) for cell in below)
    units = not numbers and any(unit_named(role, cell) for cell in below for role in UNITS)
    clock = " ".join(filter(_OF_THE_CLOCK.search, notes.splitlines()))
    # "Local time (UTC-6 in winter)" is no fixed offset.
    zone = None if "local" in clock.lower() else zones.zone_in_name(clock)
    # Open-Meteo's downloads give their one offset in a small table above the weather.
    above = {n: v for pair in pairwise(sheet.preamble) for n, v in zip(*pair, strict=False)}
    if abs(offset := plain_number(above.get("utc_offset_seconds", ""))) <= zones.MAX_OFFSET_S:
        zone = zones.fixed_zone(offset)
    return replace(
        layout,
        zone=layout.zone or zone,
        standard_time=layout.standard_time or zones.says_standard_time(clock),
        names=_two_line_names(sheet),
        unit_row=below if units else (),
        skip=int(units),
    )


def _zone_of_station(sheet: Sheet) -> tzinfo | None:
    row = dict(zip(sheet.keys, sheet.first_row, strict=False))
    latitude, longitude = (plain_number(row.get(key, "")) for key in ("latitude", "longitude"))
    if not (abs(latitude) <= 90 and abs(longitude) <= 180):
        return None
    from tzfpy import get_tz  # Its map takes a while to load.

    return zones.parse_zone(name) if (name := get_tz(longitude, latitude)) else None


def _hobo(sheet: Sheet) -> Layout:
    """Onset's soil probes are also called Temp. The air's is the one in the humidity sensor."""
    sensors = [
        (label.role, serial[1], key)
        for name, key in zip(sheet.header, sheet.keys, strict=True)
        if (label := recognise(name)) and (serial := _HOBO_SENSOR.search(name))
    ]
    humidity = {serial for role, serial, _ in sensors if role is Role.RH}
    air = [key for role, serial, key in sensors if role is Role.TEMP and serial in humidity]
    return Layout("HOBO", columns={"temp": air[0]} if len(air) == 1 else {})


def _two_line_names(sheet: Sheet) -> list[str]:
    """Davis writes Temp above Out and Hi above Temp, so the lower line alone would mislead.
    Ecowitt writes Indoor above only the first of several columns."""
    above = sheet.preamble[-1] if sheet.preamble else []
    fits = len(above) == len(sheet.header) and not above[0] and sum(map(bool, above)) > 1
    if not fits and not any(map(_IN_OR_OUT.fullmatch, above[1:])):
        return []
    names, group = [], ""
    for top, name in zip([*above, *[""] * len(sheet.header)], sheet.header, strict=False):
        top = "" if top == name else top  # A cell that is merged down both rows.
        group = top or (group if _IN_OR_OUT.fullmatch(group) and len(group) > 3 else "")
        is_unit = top != "In" and any(unit_named(role, top) for role in UNITS)
        names.append(f"{name} {top}" if is_unit else f"{group} {name}".strip())
    return names
