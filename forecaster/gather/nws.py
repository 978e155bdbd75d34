"""Pulling forecasts from the US National Weather Service."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from forecaster.gather.connection import Pull
from forecaster.sources import nws
from forecaster.sources.feed import FRESH_FOR, FeedError, Point
from forecaster.store.feeds import Source, current_faults, load_sources, save_sources
from forecaster.store.weather import add_hours, forecast_issue_times, save_forecasts

if TYPE_CHECKING:
    from forecaster.sources.http import Client

PREFIX = "nws:"
# Each place takes a request of its own, so many places are not refreshed at every pull.
FEW_POINTS, INTERVAL = 50, timedelta(hours=6)
_RECHECK_OUTSIDE = timedelta(days=7)
# The NWS keeps no past. The first hours of each forecast are kept, to show its bias.
_KEPT_FOR_BIAS = FRESH_FOR


def pull_nws(pull: Pull, stations: Mapping[Point, Sequence[str]]) -> list[str]:
    with pull.engine.connect() as connection:
        sources, issued = load_sources(connection), forecast_issue_times(connection)
        troubled = {f.station for f in current_faults(connection) if f.feed == nws.NAME}
    interval = INTERVAL if len(stations) > FEW_POINTS else timedelta(0)
    failed: dict[str, str] = {}
    outside: dict[str, str] = {}
    if stations:
        with pull.client(nws.NAME, pull.config.feeds.nws) as client:
            for point in sorted(stations, key=lambda point: stations[point][0] in troubled):
                source = sources[f"{PREFIX}{point}"]
                age = abs(pull.now - source.refreshed) if source.refreshed else timedelta.max
                try:
                    if age >= (_RECHECK_OUTSIDE if source.cell == "" else interval):
                        source = _refresh(pull, client, point, source, issued)
                    if not source.cell:
                        outside |= dict.fromkeys(stations[point], "it has no forecast for there")
                    elif pull.now - (when := issued[source.source]) >= FRESH_FOR:
                        raise FeedError(f"its forecast of {when:%Y-%m-%d %H:%M} UTC is too old")
                except FeedError as error:
                    failed |= dict.fromkeys(stations[point], str(error))
    return pull.report(nws.NAME, failed, outside)


def _refresh(
    pull: Pull, client: "Client", point: Point, source: Source, issued: dict[str, datetime]
) -> Source:
    url, key = pull.config.feeds.nws.url, source.source
    forecast = None
    cell = source.cell
    if cell:
        try:
            forecast = nws.fetch_forecast(client, url, cell)
        except FeedError as error:
            # Offices redraw their grids now and then.
            if error.status != 404:
                raise
    if forecast is None and (cell := nws.find_cell(client, url, point)):
        forecast = nws.fetch_forecast(client, url, cell)
    source = replace(source, cell=cell or "", refreshed=pull.now)
    with pull.engine.begin() as connection:
        save_sources(connection, [source])
        # Its servers can disagree, and an older forecast must not replace a newer one.
        if forecast and forecast.issued >= issued.get(key, forecast.issued):
            issued[key] = min(forecast.issued, pull.now)
            forecast = replace(forecast, issued=issued[key])
            save_forecasts(connection, {key: forecast})
            add_hours(connection, {key: forecast.record.through(forecast.issued + _KEPT_FOR_BIAS)})
    return source
