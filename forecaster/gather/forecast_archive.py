"""Keeping some stations' forecasts for good, so that a whole season's can be checked."""

import heapq
import zlib
from collections.abc import Iterable

from sqlalchemy import Engine

from forecaster.settings.config import Config
from forecaster.sources.registry import MODELS
from forecaster.store.feeds import load_links
from forecaster.store.past_forecasts import archive_forecasts
from forecaster.weather.station import Station, StationId

# Nearby stations' forecasts err alike, so more would add only to the store.
ARCHIVED_STATIONS = 100


def archive_sample(engine: Engine, config: Config, stations: Iterable[Station]) -> None:
    """The same stations each night. A model's cell has no observations to be checked against."""
    if config.weather.forecast == "none":
        return
    real = (s.key for s in stations if StationId.of(s.key).source not in MODELS)
    sample = heapq.nsmallest(ARCHIVED_STATIONS, real, key=lambda key: zlib.crc32(key.encode()))
    services = config.weather.forecast, config.weather.fallback
    with engine.begin() as connection:
        links = load_links(connection, sample)
        sources = {key: list(map(link.key_at, services)) for key, link in links.items()}
        archive_forecasts(connection, sources)
