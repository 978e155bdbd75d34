"""What is known of the weather feeds: what has been fetched, from where, and what is failing."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Self

from sqlalchemy import JSON, Column, Connection, Table, Text, delete, select

from forecaster.sources.feed import ListedStation, Point
from forecaster.sources.quota import Usage
from forecaster.store.schema import UtcTime, columns_of, metadata, upsert
from forecaster.weather.station import StationId


@dataclass(frozen=True)
class Source:
    """A station or grid point that a feed has been asked about."""

    source: str
    settled: Sequence[Sequence[int]] = ()
    """The first and last ordinals of each run of days that need not be fetched again."""
    last_hour: datetime | None = None
    refreshed: datetime | None = None
    """When its latest hours and forecast were last fetched."""
    latitude: float | None = None
    longitude: float | None = None
    cell: str | None = None
    """A forecast service's name for the place; empty where it does not forecast."""

    def age(self, now: datetime) -> timedelta:
        return abs(now - self.refreshed) if self.refreshed else timedelta.max

    def unsettled(self, first: date, last: date) -> tuple[date, date] | None:
        """The first and last day of a span that must still be fetched."""
        low, high = first.toordinal(), last.toordinal()
        for start, end in self.settled:
            low = end + 1 if start <= low <= end else low
            high = start - 1 if start <= high <= end else high
        return (date.fromordinal(low), date.fromordinal(high)) if low <= high else None

    def settle(self, first: date, last: date) -> Self:
        if first > last:
            return self
        merged: list[list[int]] = []
        for start, end in sorted([*map(list, self.settled), [first.toordinal(), last.toordinal()]]):
            if merged and start <= merged[-1][1] + 1:
                merged[-1][1] = max(merged[-1][1], end)
            else:
                merged.append([start, end])
        return replace(self, settled=merged)

    def reopen(self, first: date, last: date) -> Self:
        """With these days no longer settled."""
        before = [(start, min(end, first.toordinal() - 1)) for start, end in self.settled]
        after = [(max(start, last.toordinal() + 1), end) for start, end in self.settled]
        return replace(self, settled=[[a, b] for a, b in before + after if a <= b])


class Sources(dict[str, Source]):
    def __missing__(self, key: str) -> Source:
        return Source(key)


@dataclass(frozen=True)
class Links:
    """Where a station's gaps and forecast come from."""

    station: str
    point: str
    neighbours: Sequence[str]

    def key_at(self, source: str) -> str:
        """Under which a model's weather for this station is stored."""
        is_its_own = StationId.of(self.station).source == source
        return self.station if is_its_own else StationId(source, self.point).key


@dataclass(frozen=True)
class StationList:
    fetched: datetime
    stations: Sequence[ListedStation]


@dataclass(frozen=True)
class Choice:
    """The station first chosen for a place, and the one that serves it now."""

    place: str
    home: str
    serving: str


@dataclass(frozen=True)
class FeedFault:
    station: str
    """A station's key or, for a list of stations, the list's name."""
    feed: str
    message: str
    since: datetime
    """When this feed began to fail for this station."""
    seen: datetime


weather_sources = Table("weather_sources", metadata, *columns_of(Source, "source"))
station_links = Table("station_links", metadata, *columns_of(Links, "station"))
station_choices = Table("station_choices", metadata, *columns_of(Choice, "place"))
feed_faults = Table("feed_faults", metadata, *columns_of(FeedFault, "station", "feed"))
feed_usage = Table(
    "feed_usage", metadata, Column("feed", Text, primary_key=True), *columns_of(Usage)
)
station_lists = Table(
    "station_lists",
    metadata,
    # A network's key and the name of one of its lists, spelt as a station's key is.
    Column("network", Text, primary_key=True),
    Column("fetched", UtcTime, nullable=False),
    Column("stations", JSON, nullable=False),
)


def load_sources(connection: Connection) -> Sources:
    return Sources({row[0]: Source(*row) for row in connection.execute(select(weather_sources))})


def save_sources(connection: Connection, sources: Iterable[Source]) -> None:
    upsert(connection, weather_sources, [vars(source) for source in sources])


def load_links(connection: Connection, stations: Collection[str] | None = None) -> dict[str, Links]:
    query = select(station_links)
    if stations is not None:
        query = query.where(station_links.c.station.in_(stations))
    return {row[0]: Links(*row) for row in connection.execute(query)}


def save_links(connection: Connection, links: Iterable[Links]) -> None:
    stored = load_links(connection)
    changed = [vars(new) for new in links if new != stored.get(new.station)]
    upsert(connection, station_links, changed)


def load_station_lists(connection: Connection) -> dict[StationId, StationList]:
    def day(ordinal: int | None) -> date | None:
        return date.fromordinal(ordinal) if ordinal else None

    return {
        StationId.of(network): StationList(
            fetched,
            [
                ListedStation(code, name, Point(latitude, longitude), day(start), day(end), online)
                for code, name, latitude, longitude, start, end, online in rows
            ],
        )
        for network, fetched, rows in connection.execute(select(station_lists))
    }


def save_station_list(connection: Connection, name: StationId, listed: StationList) -> None:
    rows = [
        [
            *(s.code, s.name, s.point.latitude, s.point.longitude),
            *(day and day.toordinal() for day in (s.opened, s.closed)),
            s.online,
        ]
        for s in listed.stations
    ]
    row = {"network": name.key, "fetched": listed.fetched, "stations": rows}
    upsert(connection, station_lists, [row])


def load_choices(connection: Connection) -> dict[str, Choice]:
    return {row[0]: Choice(*row) for row in connection.execute(select(station_choices))}


def save_choices(connection: Connection, choices: Iterable[Choice]) -> None:
    upsert(connection, station_choices, [vars(choice) for choice in choices])


def load_usage(connection: Connection, feed: str) -> Usage:
    row = connection.execute(select(feed_usage).where(feed_usage.c.feed == feed)).first()
    return Usage(*row[1:]) if row else Usage()


def save_usage(connection: Connection, feed: str, usage: Usage) -> None:
    upsert(connection, feed_usage, [{"feed": feed, **vars(usage)}])


def current_faults(connection: Connection, feed: str | None = None) -> list[FeedFault]:
    """What failed at the latest pull, for each station and feed."""
    query = select(feed_faults).order_by(feed_faults.c.feed, feed_faults.c.station)
    if feed:
        query = query.where(feed_faults.c.feed == feed)
    return [FeedFault(*row) for row in connection.execute(query)]


def replace_faults(
    connection: Connection, feed: str, messages: Mapping[str, str], now: datetime
) -> None:
    """Make these a feed's faults, by station. A replay leaves those of later pulls alone."""
    table = feed_faults.c
    stored = {fault.station: fault for fault in current_faults(connection, feed)}
    connection.execute(delete(feed_faults).where(table.feed == feed, table.seen <= now))
    faults = [
        FeedFault(station, feed, message, old.since if old else now, now)
        for station, message in messages.items()
        if not (old := stored.get(station)) or old.seen <= now
    ]
    upsert(connection, feed_faults, [vars(fault) for fault in faults])
