"""The table by county as CSV."""

import codecs
import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from functools import cache

from forecaster.models.levels import Level
from forecaster.publish.spreadsheet import safe_cell
from forecaster.publish.surface.areas import Areas, Summary
from forecaster.publish.surface.readings import Readings

_LEVELS = list(reversed(Level))


class AreaCsv:
    """A nation has a third of a million rows, so what recurs in them is written once."""

    def __init__(
        self, areas: Areas, variant_names: Sequence[str], as_of: datetime, simulated: bool
    ) -> None:
        self._variant_names = variant_names
        self._places = [
            _joined([area.fips, safe_cell(area.name), safe_cell(area.region), size])
            for area, size in zip(areas.listed, areas.sizes.tolist(), strict=True)
        ]
        self._end = f"{str(simulated).lower()},{as_of:%Y-%m-%dT%H:%M:%SZ}\r\n"

    def file(self, rows: Iterable[bytes]) -> bytes:
        header = [
            *("fips", "name", "region", "cells", "disease", "date", *self._variant_names),
            *("level", "value", *(f"{level.label}_pct" for level in _LEVELS)),
            *("caveats", "simulated", "as_of"),
        ]
        # Excel reads accents rightly only after a byte order mark.
        return b"".join([codecs.BOM_UTF8, f"{_joined(header)}\r\n".encode(), *rows])

    def rows(
        self,
        layer: tuple[str, date, Mapping[str, str]],
        summary: Summary,
        readings: Readings,
        place_caveats: Sequence[tuple[str, ...]],
    ) -> bytes:
        """`layer` is a disease's key, a date and a variant."""
        key, day, variant = layer
        which = _joined([key, day, *(variant.get(name, "") for name in self._variant_names)])
        worst = [readings.listed[n] for n in readings.numbers(summary.worst.codes).tolist()]
        values = summary.worst.value.tolist()
        percents = summary.percents[_LEVELS].T.tolist()
        return "".join(
            f"{place},{which},{reading.level.label},{value if reading.text else ''},"
            f"{a},{b},{c},{d},{e},{_caveats(reading.caveats + own) if reading.text else ''},"
            f"{self._end}"
            for place, reading, value, (a, b, c, d, e), own in zip(
                self._places, worst, values, percents, place_caveats, strict=True
            )
        ).encode()


@cache
def _caveats(caveats: tuple[str, ...]) -> str:
    return _joined([safe_cell("; ".join(caveats))]) if caveats else ""


def _joined(cells: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue().removesuffix("\r\n")
