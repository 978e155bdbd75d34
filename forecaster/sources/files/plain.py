"""Any other table with named columns and perhaps a row of units, and the CSV that we write."""

import math
from datetime import timedelta, tzinfo
from typing import TextIO

import numpy as np

from forecaster.sources.files.cells import plain_number
from forecaster.sources.files.layout import Layout
from forecaster.sources.files.vocabulary import UNITS, unit_named
from forecaster.sources.files.zones import MAX_OFFSET_S, fixed_zone
from forecaster.tables.numbers import number_cell
from forecaster.tables.sheet import Sheet
from forecaster.weather.record import VARIABLES, HourlyRecord

_DECIMALS = 3  # Enough for a trace of rain.


def layout_of(sheet: Sheet) -> Layout:
    below = next(iter(sheet.first_rows(1)), [])
    has_numbers = any(not math.isnan(plain_number(cell)) for cell in below)
    units = not has_numbers and any(unit_named(r, cell) for cell in below for r in UNITS)
    units = units and not any(cell[:2].isdigit() for cell in below)
    return Layout("table", _zone_above(sheet), unit_row=below if units else (), skip=int(units))


def _zone_above(sheet: Sheet) -> tzinfo | None:
    """Open-Meteo's downloads give their one offset in a small table above the weather."""
    for names, values in zip(sheet.preamble, sheet.preamble[1:], strict=False):
        seconds = plain_number(dict(zip(names, values, strict=False)).get("utc_offset_seconds", ""))
        if abs(seconds) <= MAX_OFFSET_S:
            return fixed_zone(seconds)
    return None


def write_plain_csv(record: HourlyRecord, file: TextIO) -> None:
    """One station, from its first hour that has a value to its last. Gaps are empty cells."""
    file.write(",".join(("time", *VARIABLES)) + "\n")
    values = np.concatenate([getattr(record, name) for name in VARIABLES])
    known = np.flatnonzero(~np.isnan(values).all(axis=0))
    if len(known) == 0:
        return
    hours = slice(known[0], known[-1] + 1)
    days = [str(record.first_day + timedelta(day)) for day in range(record.days + 1)]
    clocks = [f"T{hour:02}:00Z" for hour in range(24)]
    columns = [[day + clock for day in days for clock in clocks][1:][hours]]
    for variable in values[:, hours]:
        distinct, places = np.unique(variable, return_inverse=True)
        texts = np.array([number_cell(value, _DECIMALS) for value in distinct.tolist()], object)
        columns.append(texts[places].tolist())
    file.write("\n".join(map(",".join, zip(*columns, strict=True))) + "\n")
