"""Pulling forecasts from a service that gives one place at a time."""

import random
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from forecaster.faults import Fault
from forecaster.gather.connection import Pull
from forecaster.sources.feed import FRESH_FOR, FeedError, Forecast, ForecastService, Point
from forecaster.store.feeds import Source, current_faults, save_sources
from forecaster.store.weather import add_hours, forecast_issue_times, save_forecasts

_LOOK_UP_EVERY = timedelta(days=7)
# Such a service keeps no past. The first hours of each forecast are kept, to show its bias.
_KEPT_FOR_BIAS = FRESH_FOR


def pull_forecasts(
    pull: Pull, feed: ForecastService, stations: Mapping[Point, Sequence[str]]
) -> list[Fault]:
    with pull.engine.connect() as connection:
        issued = forecast_issue_times(connection)
        failed_before = {f.station for f in current_faults(connection, feed.name)}
    interval = feed.refresh_interval(len(stations))
    failed: dict[str, str] = {}
    outside: dict[str, str] = {}
    if stations:
        # Those that failed last time go last, and in a new order, so that none is always cut off.
        points = random.Random(pull.now.timestamp()).sample(list(stations), len(stations))
        points.sort(key=lambda point: stations[point][0] in failed_before)
        with pull.client(feed) as client:
            for point in points:
                source = pull.sources[feed.key_of(point)]
                kept_for = _LOOK_UP_EVERY if source.cell == "" else interval
                try:
                    if source.age(pull.now) >= kept_for:
                        look_again = _is_due_for_look_up(source, pull.now)
                        found = feed.fetch_forecast(client, point, source.cell, look_again)
                        source = _store(pull, source, found, issued)
                    if source.cell and pull.now - (when := issued[source.source]) >= FRESH_FOR:
                        raise FeedError(f"its forecast of {when:%Y-%m-%d %H:%M} UTC is too old")
                except FeedError as error:
                    # A place outside its area loses nothing when it cannot be asked again.
                    if source.cell != "":
                        failed |= dict.fromkeys(stations[point], str(error))
                if source.cell == "":
                    outside |= dict.fromkeys(stations[point], "it has no forecast for there")
    return pull.report(feed.name, failed, outside)


def _is_due_for_look_up(source: Source, now: datetime) -> bool:
    """Whether the place's own day of the week has begun since it was last fetched."""

    def week(moment: datetime) -> int:
        return (moment.toordinal() + zlib.crc32(source.source.encode())) // _LOOK_UP_EVERY.days

    return source.refreshed is None or week(source.refreshed) != week(now.astimezone(UTC))


def _store(
    pull: Pull, source: Source, found: tuple[str, Forecast] | None, issued: dict[str, datetime]
) -> Source:
    cell, forecast = found or ("", None)
    key, source = source.source, replace(source, cell=cell, refreshed=pull.now)
    pull.sources[key] = source
    with pull.engine.begin() as connection:
        save_sources(connection, [source])
        # Its servers can disagree, and an older forecast must not replace a newer one.
        if forecast and forecast.issued >= issued.get(key, forecast.issued):
            issued[key] = min(forecast.issued, pull.now)
            forecast = replace(forecast, issued=issued[key])
            save_forecasts(connection, {key: forecast})
            add_hours(connection, {key: forecast.record.through(forecast.issued + _KEPT_FOR_BIAS)})
    return source
