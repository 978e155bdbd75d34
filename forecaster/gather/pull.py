"""Bringing the store's weather up to date."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date, datetime, timedelta

from sqlalchemy import Engine

from forecaster.faults import Fault, Part
from forecaster.gather.connection import Pull
from forecaster.gather.files import import_files
from forecaster.gather.forecasts import pull_forecasts
from forecaster.gather.gridded import Need, pull_gridded
from forecaster.gather.load import LEAD_IN
from forecaster.gather.nearby import within
from forecaster.gather.observations import pull_observations
from forecaster.gather.windless import fetch_again_for_wind
from forecaster.settings.setup import Setup
from forecaster.sources.feed import Point
from forecaster.sources.registry import FORECASTS, GRIDDED, MODELS, NETWORKS
from forecaster.store.feeds import Links, save_links
from forecaster.store.past_forecasts import forget_forecasts
from forecaster.store.runs import surely_past
from forecaster.weather.station import Station, StationId

NEIGHBOURS = 2


def pull_weather(
    engine: Engine,
    setup: Setup,
    first_days: Mapping[Station, date],
    now: datetime,
    replay: bool,
    need_wind: Collection[Station] = (),
) -> list[Fault]:
    """Fetch what is new for each station, from the first day that its sites need.

    One station's failure stops no other.
    """
    pull, feeds = Pull(engine, setup.config, now, replay), setup.config.feeds
    starts = {station.key: day - LEAD_IN for station, day in first_days.items()}

    fetch_again_for_wind(pull, {station.key: first_days[station] for station in need_wind})
    faults = pull.report(Part.FILES, import_files(engine, setup))
    for source in NETWORKS:
        own = {key: day for key, day in starts.items() if StationId.of(key).source == source}
        faults += pull_observations(pull, feeds[source], own)
    places = _places(pull, setup, first_days)
    with engine.begin() as connection:
        save_links(connection, _links(places, setup.config.weather.max_station_km))

    served = defaultdict(list)
    for key, place in places.items():
        served[place].append(key)
    for source in GRIDDED:
        faults += pull_gridded(pull, feeds[source], _needs(pull, source, served, starts))
    for source in FORECASTS:
        wanted = source == setup.config.weather.forecast and not replay
        faults += pull_forecasts(pull, feeds[source], served if wanted else {})
    if not setup.config.grid:
        pull.report(Part.GRID_WEATHER, {})
        pull.report(Part.GRID_STATIONS, {})
    with engine.begin() as connection:
        forget_forecasts(connection, surely_past(connection, now))
    return faults


def _places(pull: Pull, setup: Setup, stations: Collection[Station]) -> dict[str, Point]:
    """Each station's rounded position. One that has none is taken to be at its site."""
    by_id = sorted(setup.sites, key=lambda site: site.id, reverse=True)
    sites = {site.station.key: site for site in by_id if site.station}
    places = {}
    for station in stations:
        source = pull.sources[station.key]
        # A mistyped id must stay without weather, rather than quietly become the grid.
        unheard = StationId.of(station.key).source in NETWORKS and source.last_hour is None
        for one in (station, source, None if unheard else sites.get(station.key)):
            if one and one.latitude is not None and one.longitude is not None:
                places[station.key] = Point.rounded(one.latitude, one.longitude)
                break
    return places


def _links(places: Mapping[str, Point], km: float) -> list[Links]:
    """Only networks give neighbours: a user's own logger may be private, or in a canopy."""
    others = sorted(key for key in places if StationId.of(key).source in NETWORKS)
    near = within(list(places.values()), [places[key] for key in others], km, NEIGHBOURS + 1)
    links = []
    for (key, place), found in zip(places.items(), near, strict=True):
        neighbours = [others[n] for n in found if others[n] != key]
        on_grid = StationId.of(key).source in MODELS
        links.append(Links(key, str(place), [] if on_grid else neighbours[:NEIGHBOURS]))
    return links


def _needs(
    pull: Pull, source: str, served: Mapping[Point, list[str]], starts: Mapping[str, date]
) -> list[Need]:
    weather = pull.config.weather
    needs = []
    for point, keys in served.items():
        own = GRIDDED[source].key_of(point)
        first_days = [starts[key] for key in keys if key != own and weather.fallback == source]
        if own in keys:
            first_days.append(starts[own] + LEAD_IN - timedelta(1))
        if first_days or (weather.forecast == source and not pull.replay):
            needs.append(Need(own, point, min(first_days, default=None), keys))
    return needs
