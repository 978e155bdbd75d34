"""Pulling observations from a network of stations."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING

import numpy as np

from forecaster.faults import Fault
from forecaster.gather.connection import Pull
from forecaster.sources.feed import FeedError, Network, Observations
from forecaster.store.feeds import current_faults, save_sources
from forecaster.store.weather import add_hours
from forecaster.weather.record import start_of, utc_day_of
from forecaster.weather.station import StationId, is_silent

if TYPE_CHECKING:
    from forecaster.sources.http import Client

log = logging.getLogger(__name__)

_EMPTY = "the reply held no observations"


@dataclass(frozen=True)
class _Request:
    first: date
    last: date
    stations: list[str]


def search_name(network: Network) -> str:
    """The source of faults in choosing stations. They strike a list, or the network itself."""
    return f"{network.name} station search"


def pull_observations(pull: Pull, network: Network, first_days: Mapping[str, date]) -> list[Fault]:
    with pull.engine.connect() as connection:
        failed_before = {fault.station for fault in current_faults(connection, network.name)}
        earlier = current_faults(connection, search_name(network))
    search = {f.station: Fault(f.feed, f.message, f.station) for f in earlier if f.seen == pull.now}
    failed: dict[str, str] = {}
    if down := search.pop(network.name, None):
        # The search for stations has only just waited for it in vain.
        failed = dict.fromkeys(first_days, down.cause)
    elif first_days:
        with pull.client(network) as client:
            failed, empty = fetch_new(pull, network, client, first_days, failed_before)
        # One station may have nothing to report; when all have nothing, the feed is at fault.
        if len(empty) == len(first_days):
            failed = dict.fromkeys(first_days, f"{_EMPTY}; are the station ids right?")
    last_hours = {station: pull.sources[station].last_hour for station in first_days}
    quiet = {key: _silence(hour) for key, hour in last_hours.items() if is_silent(hour, pull.now)}
    return [*search.values(), *pull.report(network.name, failed, quiet)]


def _silence(last_hour: datetime | None) -> str:
    if last_hour is None:
        return "it has no reports from this station; check the id"
    return f"no reports since {last_hour:%Y-%m-%d %H:%M} UTC"


def fetch_new(
    pull: Pull,
    network: Network,
    client: "Client",
    starts: Mapping[str, date],
    failed_before: set[str],
) -> tuple[dict[str, str], set[str]]:
    """Store what is new or may have been revised, from each station's first day.

    Returns why stations failed, and those for which there was simply nothing.
    """
    sources, today = pull.sources, utc_day_of(pull.now)
    spans = {key: sources[key].unsettled(first, today) for key, first in starts.items()}
    # Those that failed last time go last, so that they cannot hold up the rest for ever.
    requests = sorted(_requests(network, spans), key=lambda r: failed_before.issuperset(r.stations))
    failed: dict[str, str] = {}
    empty: set[str] = set()
    for number, request in enumerate(requests, 1):
        if number % 10 == 0 and not client.down:
            log.info("%s: request %d of %d", network.name, number, len(requests))
        until = min(start_of(request.last + timedelta(1)), pull.now, datetime.now(UTC))
        codes = [StationId.of(key).code for key in request.stations]
        try:
            reply = network.fetch_observations(client, codes, request.first, until)
        except FeedError as error:
            failed |= dict.fromkeys(request.stations, str(error))
            continue
        # The span overlaps what is stored, so there should have been rows.
        known = (sources[key].last_hour for key in request.stations)
        if not reply and any(hour and start_of(request.first) < hour <= until for hour in known):
            failed |= dict.fromkeys(request.stations, _EMPTY)
            continue
        _store(pull, network, request, reply, until)
        empty.update(network.key_of(code) for code in codes if code not in reply)
    return failed, empty


def _requests(network: Network, spans: Mapping[str, tuple[date, date] | None]) -> list[_Request]:
    """Stations whose spans end together share a request, if it is not much longer for any."""
    requests: list[_Request] = []
    for last, first, key in sorted((span[1], span[0], key) for key, span in spans.items() if span):
        if requests and (request := requests[-1]).last == last:
            days = (last - request.first).days + 1
            most = min(network.max_stations, network.max_station_days // days)
            if len(request.stations) < most and days <= 2 * ((last - first).days + 1) + 7:
                request.stations.append(key)
                continue
        requests.append(_Request(first, last, [key]))
    return requests


def _store(
    pull: Pull,
    network: Network,
    request: _Request,
    reply: Mapping[str, Observations],
    until: datetime,
) -> None:
    sources, records = pull.sources, {}
    revisable = utc_day_of(pull.now) - timedelta(network.revised_days)
    days = (request.last - request.first).days + 1
    for key in request.stations:
        source = sources[key]
        if observed := reply.get(StationId.of(key).code):
            records[key] = record = observed.record.window(request.first, days).through(until)
            if len(hours := np.flatnonzero(record.reported[0])):
                last_hour = record.end_of_hour(int(hours[-1]))
                # Nothing from its last report on is settled: a backlog may arrive weeks late.
                settled = min(utc_day_of(last_hour), revisable) - timedelta(1)
                latest = max(last_hour, source.last_hour or last_hour)
                source = replace(source.settle(request.first, settled), last_hour=latest)
            if point := observed.point:
                source = replace(source, latitude=point.latitude, longitude=point.longitude)
        sources[key] = source
    with pull.engine.begin() as connection:
        add_hours(connection, records, zeros_lapse=True)
        save_sources(connection, [sources[key] for key in request.stations])
