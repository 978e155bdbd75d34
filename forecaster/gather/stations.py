"""Which station serves each site."""

import hashlib
from datetime import date, datetime, timedelta

from sqlalchemy import Engine

from forecaster.gather.connection import Pull
from forecaster.gather.search import Search
from forecaster.risk.site import Site
from forecaster.settings.config import Config
from forecaster.settings.grid import NOAA
from forecaster.settings.setup import Setup
from forecaster.sources.feed import Point
from forecaster.sources.registry import DEFAULT_GRIDDED, FEEDS, GRIDDED, MODELS, NETWORKS
from forecaster.weather.station import GRID, Station, StationId


def assign_stations(
    engine: Engine, setup: Setup, now: datetime, replay: bool, since: date | None = None
) -> dict[str, Station]:
    """Each site's station, by site id. Sites that share a key share one `Station`.

    `since` is the first date to be scored, where these stations must serve a whole past season.
    """
    named = {
        s.station: _place(s) for s in setup.sites if s.station and s.station.source in NETWORKS
    }
    places = list(dict.fromkeys(_place(site) for site in setup.sites if not site.station))
    search = Search(Pull(engine, setup.config, now, replay))
    chosen, fallback = search.run(places, named), setup.config.weather.fallback
    # With nothing to fill its gaps, a station that works tonight may leave the season unscored.
    if since and fallback == "none":
        days_read = max(disease.about.days_read for disease in setup.diseases)
        chosen = search.best_since(since - timedelta(days_read), chosen)

    grid = setup.config.grid
    usual = GRID if grid and grid.kind == NOAA else DEFAULT_GRIDDED
    last_resort = StationId(fallback if fallback in MODELS else usual, "")
    stations: dict[StationId, Station] = {}
    assigned = {}
    # A station is published, so it takes its name from a public site if it has one.
    for site in sorted(setup.sites, key=lambda site: (not site.public, not site.station_name)):
        id_ = site.station or chosen.get(_place(site), last_resort)
        if id_.source in GRIDDED:
            id_ = StationId(id_.source, str(Point.rounded(site.latitude, site.longitude)))
        elif id_.source == GRID:
            # Rounding could move the site into another cell than the map shows it in.
            id_ = StationId(GRID, f"{site.latitude},{site.longitude}")
        if id_ not in stations:
            stations[id_] = _station(id_, site, search, setup.config)
        assigned[site.id] = stations[id_]
    return assigned


def _place(site: Site) -> Point:
    return Point(round(site.latitude, 3), round(site.longitude, 3))


def _station(id_: StationId, site: Site, search: Search, config: Config) -> Station:
    if id_.source in NETWORKS:
        return search.station(id_)
    if feed := GRIDDED.get(id_.source):
        point = Point.rounded(site.latitude, site.longitude)
        return Station(id_.key, f"{feed.name} grid", point.latitude, point.longitude, feed.credit)
    if config.grid and id_.source == GRID:
        name = FEEDS[config.grid.kind].name if config.grid.kind in FEEDS else "Local"
        point = Point.rounded(site.latitude, site.longitude)
        credit = config.credit_of(GRID)
        return Station(id_.key, f"{name} grid", point.latitude, point.longitude, credit)
    # A file's name may say whose farm it is, so the public sees only a short code for it.
    code = hashlib.sha256(id_.key.encode()).hexdigest()[:6]
    return Station(id_.key, site.station_name or f"Local station {code}")
