"""Campbell Scientific's TOA5: a line about the logger, then names, units and processing."""

from forecaster.sources.files.layout import Layout
from forecaster.tables.sheet import Sheet


def detect(sheet: Sheet) -> Layout | None:
    if not any(row and row[0].upper() == "TOA5" for row in sheet.preamble):
        return None
    return Layout("Campbell TOA5", unit_row=next(iter(sheet.first_rows(1)), []), skip=2)
