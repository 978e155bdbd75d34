"""The rows of a weather table: its chosen columns, less the rows that are damaged.

Each line is one row, whatever its quotation marks, so that a damaged line harms no other.
"""

import csv
import io
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from forecaster.sources.files.airport import GAUGE_OUT
from forecaster.sources.files.cells import CLOCK_OF, split_stamps, where
from forecaster.sources.files.input_file import InputFile
from forecaster.sources.files.vocabulary import Role, is_recognised
from forecaster.tables.names import key_of
from forecaster.tables.sheet import Sheet
from forecaster.weather.arrays import Bools, Ints

# Rows that end early are a habit of the file if they are this common, and damage if not.
_USUALLY_SHORT = 0.05
# Full-width digits, and the marks of dates and times. Not the comma, which would split a cell.
_FULL_WIDTH = re.compile("[\uff0b\uff0d-\uff1a\u3000]+")


def read_rows(
    sheet: Sheet, skip: int, places: Mapping[str, int], file: InputFile, stamp: str = "S48"
) -> pd.DataFrame:
    """Text, from `skip` lines below the header, indexed by the row that a spreadsheet shows."""
    width, first = len(sheet.header), len(sheet.preamble) + 2 + skip
    data, counts = _lines(sheet, sheet.header_lines + skip)
    # These are seldom the same twice. Of a METAR, only the time that opens it is kept.
    uncoded = {Role.TIME: stamp, Role.DATE: stamp, Role.METAR: "S12"}
    kinds: Any = dict.fromkeys(places.values(), "category")
    kinds |= {places[role]: kind for role, kind in uncoded.items() if role in places}
    table = pd.read_csv(
        io.BytesIO(data),
        sep=sheet.delimiter,
        header=None,
        usecols=list(kinds),
        dtype=kinds,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=len(counts) > 20_000,
    )
    columns: dict[str, Any] = {name: table[p].array for name, p in places.items()}
    if Role.METAR in places:
        ends = [0, *(remark.start() for remark in re.finditer(GAUGE_OUT.encode(), data))]
        lines = np.cumsum([data.count(b"\n", *between) for between in pairwise(ends)])
        columns[GAUGE_OUT] = np.isin(np.arange(len(counts)), lines)
    del data, table  # Each is larger than the file.
    for role in CLOCK_OF.keys() & places:
        columns[role], columns[CLOCK_OF[role]] = split_stamps(np.asarray(columns[role], "S"))
    rows = pd.DataFrame(columns, np.arange(len(counts)) + first - 1, copy=False)

    blank = np.ones(len(rows), bool)
    for name in columns:
        if blank[1:].any() and name not in (Role.WIND, Role.METAR, GAUGE_OUT):
            blank &= ~where(rows[name], str.strip)
    keep = ~blank & ~_repeated_headers(sheet, rows, file)
    short, overlong = counts < width, counts > width
    damaged = np.flatnonzero(short & keep)
    if len(damaged) > _USUALLY_SHORT * len(rows):
        cut_off = short[-1] and not short[-2] and sheet.text[-1] != "\n"
        damaged = damaged[-1:] if cut_off else damaged[:0]
    keep[damaged] = keep[overlong] = False
    file.warn_of_rows(rows.index[damaged], "left out, as it ends early")
    text = "has more cells than the header"
    if overlong.sum() >= max(keep.sum(), 1):
        mend = "save it with decimal points, or with semicolons between the columns"
        raise file.error(f"{text}; if it has decimal commas, {mend}", rows.index[overlong][0])
    file.warn_of_rows(rows.index[overlong], f"left out, as it {text}")
    return rows.iloc[1:] if keep[1:].all() else rows[keep]


def _lines(sheet: Sheet, above: int) -> tuple[bytes, Ints]:
    """With no quote left open, and each line's count of cells: pandas pads and cuts in silence."""
    width, delimiter = len(sheet.header), sheet.delimiter.encode()
    # A first row of empty cells sets the table's width, and keeps 007 from being read as 7.
    whole, text = delimiter * (width - 1), io.BytesIO(_in_ascii_digits(sheet.text).encode())
    start = sum(len(text.readline()) for _ in range(above))
    ending = b"" if sheet.text.endswith("\n") else b"\n"
    data = b"".join([whole, b"\n", memoryview(text.getvalue())[start:], ending])
    outline = data.translate(None, bytes({*range(256)} - {*delimiter, *b'"\n'})).replace(b'""', b"")
    counts = np.full(outline.count(b"\n"), width)
    sheet.check_cells(len(counts), written=len(outline))
    if outline == (whole + b"\n") * len(counts):
        return data, counts
    lines = data.split(b"\n")
    for number, marks in enumerate(outline.split(b"\n")[:-1]):
        if marks != whole:
            cells = _cells_of(lines[number].decode(), sheet.delimiter)
            if not cells or cells[-1].endswith("\n"):
                lines[number] = lines[number] + b'"' if cells else b""
            if len(cells) < width or "".join(cells[width:]).strip():
                counts[number] = len(cells)
    return b"\n".join(lines), counts


def _in_ascii_digits(text: str) -> str:
    return text if text.isascii() else _FULL_WIDTH.sub(lambda m: normalize("NFKC", m[0]), text)


def _cells_of(line: str, delimiter: str) -> list[str]:
    """If a quotation mark is left open, the last cell ends in a line break."""
    try:
        return next(csv.reader([line + "\n"], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []


def _repeated_headers(sheet: Sheet, rows: pd.DataFrame, file: InputFile) -> Bools:
    """Where files were pasted together. They must have the same columns, in the same units."""
    role = next(role for role in (Role.TIME, Role.DATE, Role.YEAR, Role.DAY) if role in rows)
    names = {text for text in rows[role].cat.categories.tolist() if text[:1].isalpha()}
    names = {n for n in names if n in sheet.header or (not n[-1].isdigit() and is_recognised(n))}
    repeated = where(rows[role], names.__contains__)
    if repeated.any():
        lines, above = sheet.text.split("\n"), sheet.header_lines - len(sheet.preamble) - 2
        for number in rows.index[repeated][:10_000]:
            header = _cells_of(lines[number + above], sheet.delimiter)
            if list(map(key_of, header)) != sheet.keys:
                text = "starts a second table with other columns; save each in a file of its own"
                raise file.error(text, number)
    return repeated
