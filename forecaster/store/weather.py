"""Stored weather. It is kept unchecked, so that better checks can later see what was sent."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, select

from forecaster.arrays import Bools
from forecaster.sources.feed import Forecast
from forecaster.store.schema import upsert
from forecaster.store.weather_tables import weather_blocks, weather_files, weather_forecasts
from forecaster.weather.record import VARIABLES, HourlyRecord

_STORED = np.dtype("<f4")
# float32 holds a reading to about six digits; rounding gives back the number that was saved.
_DECIMALS = 4
_BLOCK_DAYS = 8
_BLOCK_HOURS = _BLOCK_DAYS * 24

# Variables by sources by hours.
_Packed = NDArray[np.float32]


def load_hours(
    connection: Connection, stations: Sequence[str], first_day: date, days: int
) -> HourlyRecord:
    """One row for each station or other source; whatever is not stored is missing."""
    blocks = _blocks(first_day, days)
    start = first_day.toordinal() % _BLOCK_DAYS * 24
    stored = _read(connection, stations, blocks)
    return _unpack(first_day, stored[:, :, start : start + days * 24])


def replace_hours(connection: Connection, station: str, record: HourlyRecord, hours: Bools) -> None:
    """Make these hours those of `record`, gaps included. The others stay."""
    blocks = _blocks(record.first_day, record.days)
    new = _pack(record.window(_first_day_of(blocks), len(blocks) * _BLOCK_DAYS))
    before = (record.first_day - _first_day_of(blocks)).days * 24
    replaced = np.pad(hours, (before, new.shape[-1] - before - record.hours))
    _write(connection, [station], blocks, new, replaced)


def add_hours(connection: Connection, records: Mapping[str, HourlyRecord]) -> None:
    """Store each source's values. Where its record has none, what is stored stays."""
    if not records:
        return
    first_day = min(record.first_day for record in records.values())
    last_day = max(record.last_day for record in records.values())
    blocks = _blocks(first_day, (last_day - first_day).days + 1)
    days = len(blocks) * _BLOCK_DAYS
    new = _pack(HourlyRecord.stack(list(records.values()), _first_day_of(blocks), days))
    _write(connection, list(records), blocks, new, ~np.isnan(new))


def save_forecasts(connection: Connection, forecasts: Mapping[str, Forecast]) -> None:
    rows = [
        {
            "source": source,
            "issued": forecast.issued,
            "first_day": forecast.record.first_day,
            "hours": _pack(forecast.record).tobytes(),
        }
        for source, forecast in forecasts.items()
    ]
    upsert(connection, weather_forecasts, rows)


def forecast_issue_times(connection: Connection) -> dict[str, datetime]:
    table = weather_forecasts.c
    return dict(connection.execute(select(table.source, table.issued)).all())


def load_forecasts(
    connection: Connection, sources: Sequence[str], issued_after: datetime
) -> dict[str, HourlyRecord]:
    table = weather_forecasts.c
    query = select(table.source, table.first_day, table.hours).where(
        table.source.in_(sources), table.issued > issued_after
    )
    return {
        source: _unpack(first_day, np.frombuffer(blob, _STORED).reshape(len(VARIABLES), 1, -1))
        for source, first_day, blob in connection.execute(query)
    }


def file_fingerprints(connection: Connection) -> dict[str, str]:
    return dict(connection.execute(select(weather_files)).all())


def save_file_fingerprint(connection: Connection, station: str, fingerprint: str) -> None:
    upsert(connection, weather_files, [{"station": station, "fingerprint": fingerprint}])


def _blocks(first_day: date, days: int) -> range:
    first = first_day.toordinal()
    return range(first // _BLOCK_DAYS, (first + days - 1) // _BLOCK_DAYS + 1)


def _first_day_of(blocks: range) -> date:
    return date.fromordinal(blocks.start * _BLOCK_DAYS)


def _pack(record: HourlyRecord) -> _Packed:
    return np.stack([getattr(record, name) for name in VARIABLES]).clip(-1e30, 1e30).astype(_STORED)


def _unpack(first_day: date, packed: _Packed) -> HourlyRecord:
    values = packed.astype(np.float64)
    values.round(_DECIMALS, out=values)
    return HourlyRecord.from_arrays(first_day, **dict(zip(VARIABLES, values, strict=True)))


def _read(connection: Connection, sources: Sequence[str], blocks: range) -> _Packed:
    table = weather_blocks.c
    row_of = {source: row for row, source in enumerate(dict.fromkeys(sources))}
    query = select(weather_blocks).where(
        table.source.in_(list(row_of)), table.block.between(blocks[0], blocks[-1])
    )
    values = np.full((len(VARIABLES), len(row_of), len(blocks), _BLOCK_HOURS), np.nan, _STORED)
    if rows := connection.execute(query).all():
        keys, numbers, blobs = zip(*rows, strict=True)
        stored = np.frombuffer(b"".join(blobs), _STORED).reshape(len(rows), len(VARIABLES), -1)
        where = [row_of[key] for key in keys], np.array(numbers) - blocks.start
        values[:, *where] = stored.swapaxes(0, 1)
    if len(row_of) < len(sources):
        values = values[:, [row_of[source] for source in sources]]
    return values.reshape(len(VARIABLES), len(sources), len(blocks) * _BLOCK_HOURS)


def _write(
    connection: Connection, sources: Sequence[str], blocks: range, new: _Packed, where: Bools
) -> None:
    """Only the blocks that change are written."""
    old = _read(connection, sources, blocks)
    shape = (len(VARIABLES), len(sources), len(blocks), _BLOCK_HOURS)
    before, after = old.reshape(shape), np.where(where, new, old).reshape(shape)
    same = (after == before) | (np.isnan(after) & np.isnan(before))
    rows = [
        {"source": sources[row], "block": blocks[n], "hours": after[:, row, n].tobytes()}
        for row, n in np.argwhere(~same.all(axis=(0, 3))).tolist()
    ]
    upsert(connection, weather_blocks, rows)
