"""What time the office's weather services say it is."""

from collections.abc import Iterator
from datetime import datetime

from forecaster.settings.setup import Setup
from forecaster.sources.registry import FEEDS, NETWORKS


def service_times(setup: Setup) -> Iterator[datetime]:
    """Of each that answers, asked only when its turn comes. One that is not in use is not asked."""
    weather = setup.config.weather
    used = {weather.forecast, weather.fallback}
    used |= {site.station.source for site in setup.sites if site.station}
    used |= {setup.config.grid.kind} if setup.config.grid else set()
    if weather.max_station_km and not all(site.station for site in setup.sites):
        used |= NETWORKS.keys()
    # Networks come last, as they ask for the longest pause between requests.
    for key in sorted(used & FEEDS.keys(), key=lambda key: (key in NETWORKS, key)):
        # Imported only now: a run on files alone does not need requests, which is slow to load.
        from forecaster.sources.http import ask_the_time

        if moment := ask_the_time(setup.config.feeds[key]):
            yield moment
