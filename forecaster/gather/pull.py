"""Bringing the store's weather up to date."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date, datetime, timedelta

from sqlalchemy import Engine

from forecaster.gather import airports, grid
from forecaster.gather.connection import Pull, in_words
from forecaster.gather.files import import_files
from forecaster.gather.load import LEAD_IN
from forecaster.gather.nearby import within
from forecaster.gather.nws import pull_nws
from forecaster.gather.stations import named_key
from forecaster.settings.setup import Setup
from forecaster.sources import iem
from forecaster.sources.feed import Point
from forecaster.store.feeds import Links, current_faults, load_sources, save_links
from forecaster.weather.station import Station

NEIGHBOURS = 2


def pull_weather(
    engine: Engine, setup: Setup, first_days: Mapping[Station, date], now: datetime, replay: bool
) -> list[str]:
    """Fetch what is new for each station, from the first day that its sites need.

    Returns what failed, in words for the operator. One station's failure stops no other.
    """
    pull = Pull(engine, setup.config, now, replay)
    starts = {station.key: day - LEAD_IN for station, day in first_days.items()}

    failures = pull.report("Weather file", import_files(engine, setup)) + _search_failures(pull)
    failures += airports.pull_airports(
        pull, {key: day for key, day in starts.items() if key.startswith(airports.PREFIX)}
    )
    places = _places(engine, setup, first_days)
    with engine.begin() as connection:
        save_links(connection, _links(places, setup.config.weather.max_station_km))

    served = defaultdict(list)
    for key, place in places.items():
        served[place].append(key)
    failures += grid.pull_grid(pull, _grid_needs(pull, served, starts))
    from_nws = setup.config.weather.forecast == "nws" and not replay
    return failures + pull_nws(pull, served if from_nws else {})


def _search_failures(pull: Pull) -> list[str]:
    with pull.engine.connect() as connection:
        faults = [f for f in current_faults(connection) if f.feed == airports.SEARCH]
    lists = [(f.station, f.message) for f in faults if f.seen == pull.now and f.station != iem.NAME]
    return in_words(airports.SEARCH, lists)


def _places(engine: Engine, setup: Setup, stations: Collection[Station]) -> dict[str, Point]:
    """Each station's grid point. One whose position is not known is taken to be at its site."""
    with engine.connect() as connection:
        sources = load_sources(connection)
    by_id = sorted(setup.sites, key=lambda site: site.id, reverse=True)
    sites = {named_key(site): site for site in by_id if site.station}
    places = {}
    for station in stations:
        source = sources[station.key]
        # A mistyped id must stay without weather, rather than quietly become the grid.
        unheard = station.key.startswith(airports.PREFIX) and source.last_hour is None
        for one in (station, source, None if unheard else sites.get(station.key)):
            if one and one.latitude is not None and one.longitude is not None:
                places[station.key] = grid.grid_point(one.latitude, one.longitude)
                break
    return places


def _links(places: Mapping[str, Point], km: float) -> list[Links]:
    """Only airports serve as neighbours: a user's own logger may be private, or in a canopy."""
    others = sorted(key for key in places if key.startswith(airports.PREFIX))
    near = within(list(places.values()), [places[key] for key in others], km, NEIGHBOURS + 1)
    links = []
    for (key, place), found in zip(places.items(), near, strict=True):
        neighbours = [others[n] for n in found if others[n] != key]
        on_grid = key.startswith(grid.PREFIX)
        links.append(Links(key, str(place), [] if on_grid else neighbours[:NEIGHBOURS]))
    return links


def _grid_needs(
    pull: Pull, served: Mapping[Point, list[str]], starts: Mapping[str, date]
) -> list[grid.GridNeed]:
    weather = pull.config.weather
    needs = []
    for point, keys in served.items():
        own = f"{grid.PREFIX}{point}"
        first_days = [starts[key] for key in keys if key != own and weather.fallback != "none"]
        if own in keys:
            first_days.append(starts[own] + LEAD_IN - timedelta(1))
        if first_days or (weather.forecast == "open-meteo" and not pull.replay):
            needs.append(grid.GridNeed(point, min(first_days, default=None), keys))
    return needs
