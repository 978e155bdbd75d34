"""Excel workbooks, as the text that their cells show."""

import csv
import io
import warnings
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from forecaster.errors import InputError

MAX_CELLS = 10_000_000


def worksheets_as_csv(path: Path, content: bytes) -> dict[str, str]:
    """Each visible worksheet by title, so that a workbook takes the same path as a CSV file."""
    import openpyxl  # A fifth of a second, which most runs do not need.

    sheets, cells = {}, 0
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                # Some programs state a wrong size, which would cut the sheet short.
                sheet.reset_dimensions()  # type: ignore[attr-defined]
                text = io.StringIO()
                writer = csv.writer(text, lineterminator="\n")
                for row in sheet.iter_rows():
                    cells += len(row) or 1
                    if cells > MAX_CELLS:
                        raise InputError(
                            f"{path}: has more than the limit of {MAX_CELLS:,} cells; "
                            "save it as CSV"
                        )
                    writer.writerow(map(_shown, row))
                sheets[sheet.title] = text.getvalue()
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its XML and zip readers raise.
        raise InputError(
            f"{path}: is not an Excel workbook that can be read; unpack it, or save it as "
            f".xlsx or CSV ({error})"
        ) from None
    return sheets


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str | bool):
        return str(value)
    if isinstance(value, datetime):
        # Times filled down a column drift by fractions of a second.
        return (value + timedelta(seconds=0.5)).isoformat(" ", "seconds")
    if isinstance(value, time):
        value = datetime.combine(datetime.min, value) - datetime.min  # noqa: DTZ901
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if not isinstance(value, int | float):
        return str(value)
    if cell.number_format.endswith("%"):
        return f"{value * 100:.15g}%"
    if set(cell.number_format) == {"0"} and value == int(value):
        return str(int(value)).zfill(len(cell.number_format))
    return f"{value:.15g}"
