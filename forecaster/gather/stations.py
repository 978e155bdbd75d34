"""Which station serves each site."""

import hashlib
from datetime import datetime

from sqlalchemy import Engine

from forecaster.settings.setup import Setup
from forecaster.settings.sites import Site
from forecaster.weather.station import Station


def assign_stations(
    engine: Engine, setup: Setup, now: datetime, replay: bool
) -> dict[str, Station]:
    """Each site's station, by site id. Sites that share a key share one `Station`."""
    stations: dict[str, Station] = {}
    for site in setup.sites:
        if site.station not in stations:
            stations[site.station] = _file_station(site)
    return {site.id: stations[site.station] for site in setup.sites}


def _file_station(site: Site) -> Station:
    # A file's name may say whose farm it is, so the public sees only a short code for it.
    code = hashlib.sha256(site.station.encode()).hexdigest()[:6]
    return Station(site.station, site.station_name or f"Local station {code}")
