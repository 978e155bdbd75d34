"""Open-Meteo as a grid: a lattice of places, as fine as a share of the quota allows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from forecaster.sources.feed import FRESH_FOR, FeedError, OutsidePlanError, Point
from forecaster.sources.grids.lattice import finest_lattice
from forecaster.sources.grids.source import Connect, Download, GridStore, Wanted
from forecaster.sources.open_meteo import OpenMeteo
from forecaster.sources.quota import DAY, HOUR, MINUTE, Quota, Usage
from forecaster.weather.cells import Bounds, Cells
from forecaster.weather.geometry import LatLon
from forecaster.weather.local_time import each_day
from forecaster.weather.record import HourlyRecord, utc_day_of

if TYPE_CHECKING:
    from forecaster.sources.http import Client

# A cell costs a call a night, and several on the first. The rest of the quota is the stations'.
_SHARES = {DAY: 0.1, HOUR: 0.2}
_MOST_CELLS = 10_000
# History waits for another night rather than take the last of the day's calls.
_LEFT_FOR_STATIONS = 0.25
# A run within this time of another asks only for what that one did not get.
_REFRESH_EVERY = timedelta(hours=12)
# Five values and a time, as JSON.
_BYTES_AN_HOUR = 34
_ROUND = "round"


@dataclass(frozen=True)
class OpenMeteoLattice:
    feed: OpenMeteo
    bounds: Bounds | None
    states: Sequence[str]
    name = OpenMeteo.name
    credit = OpenMeteo.credit

    def geometry(self) -> LatLon:
        return self._lattice

    @cached_property
    def _lattice(self) -> LatLon:
        """It does not depend on the sites, so that adding one never starts the store afresh."""
        shares = [share * self._quota.limit(period) for period, share in _SHARES.items()]
        return finest_lattice(self.bounds, self.states, max(int(min(*shares, _MOST_CELLS)), 1))

    @property
    def _quota(self) -> Quota:
        return Quota(self.feed.limits(), Usage(), float)

    def own_land(self) -> None:
        return None

    def inspect(self, cells: Cells) -> None:
        return None

    def estimate(self, wanted: Wanted) -> Download:
        cells, ahead = len(wanted.cells), max(wanted.forecast_days, 1)
        first = (wanted.now.astimezone(UTC).date() - wanted.first_day).days + ahead
        later = self.feed.revised_days + 2 + ahead
        older = first - self.feed.days_in_a_call
        calls = cells * (1 + (self.feed.cost_of(older + 1) if older > 0 else 0))
        steps = np.diff(self._lattice.latitudes), np.diff(self._lattice.longitudes)
        apart = f", {step[0]:.3g} degrees apart," if len(step := np.concatenate(steps)) else ""
        remark = f"Its places{apart} take {calls:,.0f} calls at first and {cells:,} a night"
        if self._quota.calls:
            remark += f", of the {self._quota.limit(DAY):,.0f} a day that they share with stations"
        day_bytes = cells * 24 * _BYTES_AN_HOUR
        return Download(first * day_bytes, later * day_bytes, f"{remark}.")

    def pull(self, wanted: Wanted, store: GridStore, connect: Connect) -> Iterator[str]:
        with connect(self.feed) as client:
            pull = _Pull(self.feed, client, wanted, store)
            pull.refresh()
            pull.complete_history()
        yield from pull.faults


class _Pull:
    """The ledger notes, for each batch of cells, its last round and each day that is final."""

    def __init__(self, feed: OpenMeteo, client: "Client", wanted: Wanted, store: GridStore) -> None:
        self._feed, self._client, self._wanted, self._store = feed, client, wanted, store
        self._notes = store.notes()
        self.faults: dict[str, None] = {}
        # The service counts calendar days, and in a replay its today is not the run's.
        self._today = datetime.fromtimestamp(client.quota.clock(), UTC).date()
        self._ahead = max(wanted.forecast_days, 1)
        self._recent = self._today - timedelta(feed.days_in_a_call - self._ahead)
        self._last = min(utc_day_of(wanted.now), self._today)
        size, count = feed.max_calls_in_a_request, len(wanted.cells)
        self._batches = [range(n, min(n + size, count)) for n in range(0, count, size)]

    def refresh(self) -> None:
        """The last weeks and the forecast, which together cost one call a cell."""
        now = self._wanted.now.replace(microsecond=0)
        if self._last < self._recent:
            return
        began = datetime.fromisoformat(self._notes.get(_ROUND, now.isoformat()))
        issued = began if now - _REFRESH_EVERY < began <= now else now
        self._notes[_ROUND] = issued.isoformat()
        this_round = f"{issued.isoformat()} {self._wanted.forecast_days}"
        done = []
        for batch in self._batches:
            key = f"{_ROUND} {batch.start}"
            days = self._open_days(batch, self._recent, self._last)
            if self._notes.get(key) != this_round and (days or self._wanted.forecast_days):
                try:
                    self._fetch(batch, days[0] if days else self._last, self._last, issued)
                except FeedError as error:
                    self.faults[str(error)] = None
                    done.append(False)
                    continue
                self._notes[key] = this_round
                self._store.save_notes(self._notes)
            done.append(True)
        # Part of a new forecast is better than none, but not than the whole of last night's.
        older = self._store.issued
        has_older = older is not None and now - FRESH_FOR < older <= now
        if self._wanted.forecast_days and any(done) and (all(done) or not has_older):
            self._store.use_forecast(issued)

    def complete_history(self) -> None:
        """Older days: from the archive or, on a plan without it, as far as recent days go."""
        has_archive = True
        last = min(self._recent - timedelta(1), self._last)
        for batch in self._batches:
            if not (days := self._open_days(batch, self._wanted.first_day, last)):
                continue
            if not (days := self._affordable(days, len(batch))):
                return
            try:
                if has_archive:
                    try:
                        self._fetch(batch, days[0], days[-1], from_archive=True)
                    except OutsidePlanError:
                        has_archive = False
                if not has_archive:
                    earliest = self._today - timedelta(self._feed.recent_days)
                    if days[0] < earliest:
                        self.faults[self._feed.without_archive] = None
                    if days := [day for day in days if day >= earliest]:
                        self._fetch(batch, days[0], days[-1])
            except FeedError as error:
                self.faults[str(error)] = None
            self._store.save_notes(self._notes)

    def _affordable(self, days: list[date], cells: int) -> list[date]:
        """The latest of them that today's calls allow."""
        quota = self._client.quota
        kept_back = _LEFT_FOR_STATIONS * quota.limit(DAY) if quota.limit(DAY) < math.inf else 0
        calls = min(quota.left(DAY) - kept_back, quota.left_today()) / cells
        some = [day for day in days if self._feed.cost_of((days[-1] - day).days + 2) <= calls]
        if some != days:
            self.faults["the rest of the grid's past waits for another day's calls"] = None
        return some

    def _open_days(self, batch: range, first: date, last: date) -> list[date]:
        days = each_day(max(first, self._wanted.first_day), last)
        return [day for day in days if f"{day} {batch.start}" not in self._notes]

    def _fetch(
        self,
        batch: range,
        first: date,
        last: date,
        issued: datetime | None = None,
        from_archive: bool = False,
    ) -> None:
        """Store these days and, with `issued`, the forecast."""
        feed, wanted, cells = self._feed, self._wanted, self._wanted.cells
        # A day's last hour is stamped 00:00 on the next.
        until = min(last + timedelta(1), self._today) if from_archive else self._today
        ahead = self._ahead if issued else 1
        cost = feed.cost_of((until - first).days + ahead)
        calls = min(feed.max_calls_in_a_request, self._client.quota.limit(MINUTE))
        size = max(int(calls // cost), 1)
        points = [Point(float(cells.latitude[n]), float(cells.longitude[n])) for n in batch]
        records: list[HourlyRecord | None] = []
        for some in (points[n : n + size] for n in range(0, len(points), size)):
            if from_archive:
                records += feed.fetch_archive(self._client, some, first, until)
            else:
                records += feed.fetch_recent(self._client, some, (until - first).days, ahead)
        if not any(records):
            raise FeedError("the reply held no values")

        def span(first_day: date, days: int) -> HourlyRecord:
            nothing = HourlyRecord.empty(first_day, 1)
            return HourlyRecord.stack([record or nothing for record in records], first_day, days)

        # A replay may be as of tomorrow, and the service then sends its forecast as the past.
        now = min(wanted.now, datetime.fromtimestamp(self._client.quota.clock() + 1, UTC))
        past = span(first, (last - first).days + 1).through(now)
        self._store.write(past, batch)
        final = self._today - timedelta(feed.revised_days + 1)
        whole = past.complete.reshape(len(batch), -1, 24).all(axis=2).mean(axis=0) > 0.5
        for number in np.flatnonzero(whole).tolist():
            if (day := first + timedelta(number)) < final:
                self._notes[f"{day} {batch.start}"] = "final"
        if issued and wanted.forecast_days:
            forecast = span(utc_day_of(issued), wanted.forecast_days + 2)
            if not forecast.complete[:, forecast.hours_through(now) + 1 :].any():
                raise FeedError("the reply held no forecast")
            self._store.write(forecast, batch, issued)
