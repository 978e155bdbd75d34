"""Every weather service. Nothing but this list and a service's own module names it."""

import re
from pkgutil import resolve_name

from forecaster.sources.feed import Feed, ForecastService, GriddedWeather, Network
from forecaster.weather.station import FILE, GRID, StationId

_SERVICES = (
    "forecaster.sources.iem:Iem",
    "forecaster.sources.open_meteo:OpenMeteo",
    "forecaster.sources.nws:Nws",
    "forecaster.sources.noaa:Noaa",
)

FEEDS: dict[str, type[Feed]] = {feed.key: feed for feed in map(resolve_name, _SERVICES)}
NETWORKS = {key: feed for key, feed in FEEDS.items() if issubclass(feed, Network)}
GRIDDED = {key: feed for key, feed in FEEDS.items() if issubclass(feed, GriddedWeather)}
FORECASTS = {key: feed for key, feed in FEEDS.items() if issubclass(feed, ForecastService)}
MODELS = (*GRIDDED, GRID)
"""The sources of weather for any place: the services, and the office's own grid."""
DEFAULT_GRIDDED = next(iter(GRIDDED))


def parse_station(text: str) -> StationId:
    """What a site's `station` says. Gridded weather has no code until the place is known."""
    name, _, code = (part.strip() for part in text.partition(":"))
    spelt = (key for key in (FILE, GRID, *FEEDS) if _letters(key) == _letters(name))
    source = next(spelt, "")
    if source == FILE and code:
        return StationId(FILE, code.replace("\\", "/"))
    if source in NETWORKS and (parsed := NETWORKS[source].parse_code(code)):
        return StationId(source, parsed)
    if source in MODELS and not code:
        return StationId(source, "")
    forms = [f"{key}:ID (as {feed.key_of(feed.example_code)})" for key, feed in NETWORKS.items()]
    raise ValueError(f"{text!r} is not {', '.join([*forms, *MODELS])}, file:PATH or empty")


def _letters(name: str) -> str:
    return re.sub("[- ]", "", name.casefold())
