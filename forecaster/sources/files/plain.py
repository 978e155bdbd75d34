"""Any other table whose columns have names, and perhaps a row of units below them."""

import math
from datetime import tzinfo

from forecaster.sources.files.cells import plain_number
from forecaster.sources.files.layout import Layout
from forecaster.sources.files.vocabulary import UNITS, unit_named
from forecaster.sources.files.zones import MAX_OFFSET_S, fixed_zone
from forecaster.tables.sheet import Sheet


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
