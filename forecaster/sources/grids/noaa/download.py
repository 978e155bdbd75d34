"""Fetching hours several at a time, and storing them as they come."""

import logging
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

import numpy as np

from forecaster.sources.feed import FeedError
from forecaster.sources.grids.noaa.files import Field
from forecaster.sources.grids.source import GridStore
from forecaster.weather.arrays import Floats
from forecaster.weather.cells import Cells
from forecaster.weather.record import HOUR, HourlyRecord, start_of, utc_day_of

log = logging.getLogger(__name__)

# A run that is killed has to fetch no more than this again.
_STORED_EVERY_S = 60.0


def note_key(hour: datetime, name: str) -> str:
    return f"{utc_day_of(hour)} {hour.astimezone(UTC):%H} {name}"


@dataclass
class Hour:
    """What came for one hour. A failure leaves what came before it."""

    end: datetime
    fields: dict[str, Field] = field(default_factory=dict)
    stand_ins: dict[str, Field] = field(default_factory=dict)
    """For the cells that have no value, now or in the store."""
    notes: dict[str, str] = field(default_factory=dict)
    causes: list[str] = field(default_factory=list)


Step = Callable[[Hour], None]


@dataclass
class Downloader:
    store: GridStore
    cells: Cells
    connections: int
    notes: dict[str, str]
    causes: list[str] = field(default_factory=list)

    def run(
        self, ends: Sequence[datetime], steps: Sequence[Step], issued: datetime | None = None
    ) -> None:
        """Take each hour through the steps, and store it: as observed, or in the run `issued`."""
        held: list[Hour] = []
        stored_at = time.monotonic()
        for hour in self._fetched(ends, steps):
            self.causes += hour.causes
            overdue = time.monotonic() - stored_at > _STORED_EVERY_S
            if held and (overdue or utc_day_of(hour.end) != utc_day_of(held[0].end)):
                self._store(held, issued)
                held, stored_at = [], time.monotonic()
            held += [hour] if hour.notes else []
        if held:
            self._store(held, issued)

    def _fetched(self, ends: Sequence[datetime], steps: Sequence[Step]) -> Iterator[Hour]:
        """In order. One hour is decoded or stored while the next ones download."""
        pool = ThreadPoolExecutor(self.connections)
        waiting: deque[Future[Hour]] = deque()
        try:
            for end in ends:
                waiting.append(pool.submit(_fetch, end, steps))
                if len(waiting) > 2 * self.connections:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _store(self, hours: Sequence[Hour], issued: datetime | None) -> None:
        day = utc_day_of(hours[0].end)
        fields = {hour.end: hour.fields for hour in hours}
        stand_ins = {hour.end: hour.stand_ins for hour in hours}
        for tile in self.cells.tiles:
            if values := _as_day(fields, day, tile):
                self.store.write(HourlyRecord.from_arrays(day, **values), tile, issued)
            if values := _as_day(stand_ins, day, tile):
                stored = self.store.read(tile, day, 1, issued, values.keys())
                for name, array in values.items():
                    array[np.isfinite(stored.values[name])] = np.nan
                self.store.write(HourlyRecord.from_arrays(day, **values), tile, issued)
        for hour in hours:
            self.notes |= hour.notes
        self.store.save_notes(self.notes)
        if any(fields.values()):
            log.info("NOAA: stored %s of %s.", "the forecast" if issued else "the weather", day)


def _fetch(end: datetime, steps: Sequence[Step]) -> Hour:
    hour = Hour(end)
    for step in steps:
        try:
            step(hour)
        except FeedError as error:
            hour.causes.append(str(error))
    return hour


def _as_day(
    hours: Mapping[datetime, Mapping[str, Field]], day: date, tile: slice
) -> dict[str, Floats]:
    values: dict[str, Floats] = defaultdict(lambda: np.full((tile.stop - tile.start, 24), np.nan))
    for end, fields in hours.items():
        for name, whole in fields.items():
            values[name][:, (end - start_of(day)) // HOUR - 1] = whole[tile]
    return values
