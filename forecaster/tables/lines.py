"""Long machine-written tables, a block of lines at a time.

Each line is one row, whatever its quotation marks, so that a damaged line harms no other.
"""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from forecaster.tables.sheet import Sheet

_BLOCK_CHARACTERS = 1 << 17


@dataclass(frozen=True)
class Block:
    columns: list[list[str]]
    """The wanted columns, with a cell for every line."""
    short: Sequence[int] = ()
    """The lines, counted from 0, that end early."""
    overlong: Sequence[int] = ()
    """The lines that have more cells than the header."""


def line_blocks(sheet: Sheet, positions: Sequence[int], skip: int = 0) -> Iterator[Block]:
    """Every line from `skip` lines below the header to the last that is not empty."""
    text, start = sheet.text, 0
    for _ in range(sheet.header_lines + skip):
        start = text.find("\n", start) + 1 or len(text)
    stop = len(text.rstrip("\n"))
    while start < stop:
        end = text.find("\n", start + _BLOCK_CHARACTERS, stop)
        end = stop if end < 0 else end
        yield _split(text[start:end], sheet.delimiter, len(sheet.header), positions)
        start = end + 1


def _split(text: str, delimiter: str, width: int, positions: Sequence[int]) -> Block:
    # One split of the whole block is three times as quick as the csv module. It is right if the
    # line ends fall where they should.
    lines = text.count("\n") + 1
    if text.count(delimiter) == lines * (width - 1):
        cells = text.replace('"', "").replace("\n", f"{delimiter}\n{delimiter}").split(delimiter)
        if cells[width :: width + 1].count("\n") == lines - 1:
            return Block([cells[position :: width + 1] for position in positions])
    rows, short, overlong = [], [], []
    for number, line in enumerate(text.split("\n")):
        row = cells_of(line, delimiter)
        if len(row) < width:
            short.append(number)
        elif len(row) > width and "".join(row[width:]).strip():
            overlong.append(number)
        rows.append(row)
    columns = [[row[p] if p < len(row) else "" for row in rows] for p in positions]
    return Block(columns, short, overlong)


def cells_of(line: str, delimiter: str) -> list[str]:
    if '"' not in line and delimiter != " ":
        return line.split(delimiter)
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return [line]
