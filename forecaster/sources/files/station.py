"""One station's record from its files."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from forecaster.sources.files.options import FileOptions
from forecaster.tables import Column, Number, Text, read_table
from forecaster.tables.content import read_content
from forecaster.weather.record import TRACE_MM, VARIABLES, HourlyRecord


@dataclass(frozen=True)
class FileWeather:
    record: HourlyRecord
    """One station, unchecked, in C, % and mm."""
    first_hour: datetime
    last_hour: datetime
    understood: tuple[str, ...]
    """Lines for the user: each file's format, columns, units and clock."""
    warnings: tuple[str, ...]


def read_weather(
    paths: Sequence[Path], options: FileOptions, default_zone: ZoneInfo | None
) -> FileWeather:
    """Merge one station's files; where they overlap, the later name wins.

    `default_zone` is for files that state no zone. Raises InputError if they are unusable.
    """
    parts = [_read(path) for path in sorted(paths)]
    first = min(part.first_day for part in parts)
    days = (max(part.last_day for part in parts) - first).days + 1
    values = {name: np.full((1, days * 24), np.nan) for name in VARIABLES}
    for part in parts:
        wide = part.window(first, days)
        for name, array in values.items():
            np.copyto(array, getattr(wide, name), where=~np.isnan(getattr(wide, name)))
    record = HourlyRecord.from_arrays(first, **values)
    known = np.flatnonzero(record.origin[0])
    ends = record.end_of_hour(int(known[0])), record.end_of_hour(int(known[-1]))
    return FileWeather(record, *ends, (), ())


def _read(path: Path) -> HourlyRecord:
    content = read_content(path)
    if content[:4].isdigit():
        rows = np.loadtxt(io.BytesIO(content), np.int64, ndmin=2)
        months = ((rows[:, 0] - 1970) * 12 + rows[:, 1] - 1).astype("datetime64[M]")
        hours = months.astype("datetime64[h]") + (rows[:, 2] - 1) * 24 + rows[:, 3]
        tenths = np.where(rows == -9999, np.nan, rows / 10)
        rain = np.where(rows[:, 10] == -1, TRACE_MM, tenths[:, 10])
        return HourlyRecord.from_hours(
            hours, temp_c=tenths[:, 4], dew_point_c=tenths[:, 5], rain_mm=rain
        )
    table = read_table(
        path, [Column("time", Text(), required=True), *(Column(v, Number()) for v in VARIABLES)]
    )
    table.raise_problems()
    times = np.array([text.removesuffix("Z") for text in table["time"]], "datetime64[h]")
    return HourlyRecord.from_hours(times, **{name: table.numbers(name) for name in VARIABLES})
