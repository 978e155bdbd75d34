"""Stored weather. It is kept unchecked, so that better checks can later see what was sent."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date, datetime

import numpy as np
from sqlalchemy import Connection, delete, func, select

from forecaster.sources.feed import Forecast
from forecaster.store.packing import FLOAT, Hours, pack, unpack
from forecaster.store.past_forecasts import keep_forecasts
from forecaster.store.schema import upsert
from forecaster.store.weather_tables import weather_blocks, weather_files, weather_forecasts
from forecaster.weather.arrays import Bools
from forecaster.weather.record import HourlyRecord, Origin, utc_day_of
from forecaster.weather.variables import RAIN, VARIABLES

# float32 holds a reading to about six digits; rounding gives back the number that was saved.
_DECIMALS = 4
_BLOCK_DAYS = 8
_BLOCK_HOURS = _BLOCK_DAYS * 24
_SOURCES_AT_ONCE = 1000

# By variable, an array of sources by hours.
_Stored = dict[str, Hours]


def load_hours(
    connection: Connection,
    stations: Sequence[str],
    first_day: date,
    days: int,
    names: Collection[str] = VARIABLES,
) -> HourlyRecord:
    """One row for each station or other source; whatever is not stored is missing.

    Fewer `names` are quicker to unpack.
    """
    stored = _read(connection, stations, _blocks(first_day, days), names)
    start = first_day.toordinal() % _BLOCK_DAYS * 24
    values = {name: array[:, start : start + days * 24] for name, array in stored.items()}
    return _as_record(HourlyRecord.empty(first_day, days, len(stations)), values)


def first_stored_day(connection: Connection, stations: Sequence[str]) -> date:
    """Nothing is stored for any of these before it."""
    table = weather_blocks.c
    first = connection.scalar(select(func.min(table.block)).where(table.source.in_(stations)))
    return date.max if first is None else date.fromordinal(first * _BLOCK_DAYS)


def remove_hours_after(connection: Connection, stations: Sequence[str], moment: datetime) -> None:
    table = weather_blocks.c
    blocks = _blocks(utc_day_of(moment), 1)
    nothing = HourlyRecord.empty(_first_day_of(blocks), _BLOCK_DAYS)
    later = np.arange(_BLOCK_HOURS) >= nothing.hours_through(moment)
    for start in range(0, len(stations), _SOURCES_AT_ONCE):
        some = stations[start : start + _SOURCES_AT_ONCE]
        beyond = table.source.in_(some), table.block > blocks[0]
        connection.execute(delete(weather_blocks).where(*beyond))
        _write(connection, some, blocks, {}, lambda *_: later)


def replace_hours(
    connection: Connection, station: str | Sequence[str], record: HourlyRecord, hours: Bools
) -> None:
    """Make these hours those of `record`, gaps included. The others stay.

    The record has a row for the station, or for each of several.
    """
    stations = [station] if isinstance(station, str) else station
    blocks = _blocks(record.first_day, record.days)
    new = _as_stored(_off_ties(record).window(_first_day_of(blocks), len(blocks) * _BLOCK_DAYS))
    before = (record.first_day - _first_day_of(blocks)).days * 24
    replaced = np.pad(hours, (before, len(blocks) * _BLOCK_HOURS - before - record.hours))
    _write(connection, stations, blocks, new, lambda *_: replaced)


def add_hours(
    connection: Connection, records: Mapping[str, HourlyRecord], *, zeros_lapse: bool = False
) -> None:
    """Store each source's values. Where its record has none, what is stored stays.

    With `zeros_lapse`, an hour that is reported again with unknown rain loses a stored zero,
    which is also what an airport's broken gauge shows.
    """
    if not records:
        return
    first_day = min(record.first_day for record in records.values())
    last_day = max(record.last_day for record in records.values())
    blocks = _blocks(first_day, (last_day - first_day).days + 1)
    days = len(blocks) * _BLOCK_DAYS
    new = _as_stored(HourlyRecord.stack(list(records.values()), _first_day_of(blocks), days))

    given = {name: ~np.isnan(values) for name, values in new.items()}
    reported = np.any(list(given.values()), axis=0)

    def replaced(name: str, old: Hours) -> Bools:
        lapsed: Bools = (zeros_lapse and name == RAIN.name) & reported & (old == 0)
        return lapsed | given.get(name, False)

    _write(connection, list(records), blocks, new, replaced)


def save_forecasts(connection: Connection, forecasts: Mapping[str, Forecast]) -> None:
    rows = [
        {
            "source": source,
            "issued": forecast.issued,
            "first_day": forecast.record.first_day,
            **_as_floats(_as_stored(forecast.record)),
        }
        for source, forecast in forecasts.items()
    ]
    upsert(connection, weather_forecasts, rows)
    keep_forecasts(connection, forecasts)


def remove_forecasts(connection: Connection, sources: Sequence[str]) -> None:
    connection.execute(delete(weather_forecasts).where(weather_forecasts.c.source.in_(sources)))


def forecast_issue_times(connection: Connection) -> dict[str, datetime]:
    table = weather_forecasts.c
    return dict(connection.execute(select(table.source, table.issued)).all())


def load_forecasts(
    connection: Connection, sources: Sequence[str], issued_after: datetime
) -> dict[str, HourlyRecord]:
    table = weather_forecasts.c
    query = select(table.source, table.first_day, table.variables, table.hours).where(
        table.source.in_(sources), table.issued > issued_after
    )
    alike: dict[tuple[date, str, int], dict[str, bytes]] = defaultdict(dict)
    for source, first_day, variables, blob in connection.execute(query).all():
        alike[first_day, variables, len(blob)][source] = blob
    forecasts: dict[str, HourlyRecord] = {}
    for (first_day, variables, _), blobs in alike.items():
        names, joined = variables.split(), np.frombuffer(b"".join(blobs.values()), FLOAT)
        values = joined.reshape(len(blobs), len(names), -1 if names else 24).swapaxes(0, 1)
        nothing = HourlyRecord.empty(first_day, values.shape[-1] // 24, len(blobs))
        record = _as_record(nothing, dict(zip(names, values, strict=True)))
        forecasts |= {source: record.select(slice(n, n + 1)) for n, source in enumerate(blobs)}
    return forecasts


def file_fingerprints(connection: Connection) -> dict[str, str]:
    return dict(connection.execute(select(weather_files)).all())


def save_file_fingerprint(connection: Connection, station: str, fingerprint: str) -> None:
    upsert(connection, weather_files, [{"station": station, "fingerprint": fingerprint}])


def _blocks(first_day: date, days: int) -> range:
    first = first_day.toordinal()
    return range(first // _BLOCK_DAYS, (first + days - 1) // _BLOCK_DAYS + 1)


def _first_day_of(blocks: range) -> date:
    return date.fromordinal(blocks.start * _BLOCK_DAYS)


def _off_ties(record: HourlyRecord) -> HourlyRecord:
    """An RH of 89.99496 would come back as 89.995, and be checked as 90. It is stored as 89.99.

    So a file gives the same hours at a station as in Python, or in a grid.
    """
    values = {}
    for name, exact in record.values.items():
        decimals, exact = VARIABLES[name].decimals, exact.clip(-1e30, 1e30)
        back, rounded = exact.astype(FLOAT).astype(float).round(_DECIMALS), exact.round(decimals)
        values[name] = np.where(back.round(decimals) == rounded, exact, rounded)
    return record.with_values(Origin.OBSERVED, **values)


def _as_stored(record: HourlyRecord) -> _Stored:
    names = filter(record.has, VARIABLES)
    return {name: record.values[name].clip(-1e30, 1e30).astype(FLOAT) for name in names}


def _as_record(nothing: HourlyRecord, stored: _Stored) -> HourlyRecord:
    values = {name: stored[name].astype(np.float64) for name in VARIABLES if name in stored}
    for array in values.values():
        array.round(_DECIMALS, out=array)
    return nothing.with_values(Origin.OBSERVED, **values)


def _as_floats(stored: _Stored) -> dict[str, str | bytes]:
    return {"variables": " ".join(stored), "hours": b"".join(v.tobytes() for v in stored.values())}


def _read(
    connection: Connection,
    sources: Sequence[str],
    blocks: range,
    names: Collection[str] | None = None,
) -> _Stored:
    """Those of `names` that any of the blocks holds; by default, all that they hold."""
    table = weather_blocks.c
    row_of = {source: row for row, source in enumerate(dict.fromkeys(sources))}
    query = select(table.variables, table.source, table.block, table.hours).where(
        table.source.in_(list(row_of)), table.block.between(blocks[0], blocks[-1])
    )
    alike = defaultdict(list)
    for variables, source, block, blob in connection.execute(query).all():
        alike[variables].append((row_of[source], block - blocks.start, blob))

    shape = len(row_of), len(blocks), _BLOCK_HOURS
    stored: _Stored = defaultdict(lambda: np.full(shape, np.nan, FLOAT))
    for variables, rows in alike.items():
        at_source, at_block, blobs = zip(*rows, strict=True)
        places = np.array(at_source), np.array(at_block)
        for name, values in unpack(variables, blobs, _BLOCK_HOURS, names):
            stored[name][places] = values
    order = [row_of[source] for source in sources] if len(row_of) < len(sources) else slice(None)
    return {name: array[order].reshape(len(sources), -1) for name, array in stored.items()}


def _write(
    connection: Connection,
    sources: Sequence[str],
    blocks: range,
    new: _Stored,
    where: Callable[[str, Hours], Bools],
) -> None:
    """`where` chooses a variable's hours, given those stored. Only changed blocks are written."""
    old = _read(connection, sources, blocks)
    nothing = np.full((len(sources), len(blocks) * _BLOCK_HOURS), np.nan, FLOAT)
    shape = len(sources), len(blocks), _BLOCK_HOURS
    changed, merged = np.zeros(shape[:2], bool), {}
    held: dict[str, Bools] = {}
    for name in dict.fromkeys([*VARIABLES, *old]):
        if name in old or name in new:
            before = old.get(name, nothing)
            after = np.where(where(name, before), new.get(name, nothing), before)
            same = (after == before) | (np.isnan(after) & np.isnan(before))
            changed |= ~same.reshape(shape).all(axis=2)
            merged[name] = after.reshape(shape)
            held[name] = np.asarray(~np.isnan(merged[name]).all(axis=2))
    places = np.argwhere(changed).tolist()
    packed = pack(
        [{name: merged[name][row, n] for name in merged if held[name][row, n]} for row, n in places]
    )
    rows = [
        {"source": sources[row], "block": blocks[n]} | columns
        for (row, n), columns in zip(places, packed, strict=True)
    ]
    upsert(connection, weather_blocks, rows)
