"""The `[weather]` and `[feeds]` tables of the config."""

from typing import Any, Literal

from pydantic import Field, create_model

from forecaster.settings.section import Section
from forecaster.sources.registry import DEFAULT_GRIDDED, FEEDS, FORECASTS, GRIDDED
from forecaster.weather.station import GRID


class WeatherSettings(Section):
    forecast: Literal[GRID, *GRIDDED, *FORECASTS, "none"] = DEFAULT_GRIDDED  # type: ignore[valid-type]
    fallback: Literal[GRID, *GRIDDED, "none"] = DEFAULT_GRIDDED  # type: ignore[valid-type]
    forecast_days: int = Field(10, ge=2, le=16)
    max_station_km: float = Field(40.0, ge=0, le=200)
    """How far a site's automatic station, or a station's neighbour, may be."""


_TABLES: dict[str, Any] = {key: (feed, feed.model_validate({})) for key, feed in FEEDS.items()}


class Feeds(create_model("FeedTables", __base__=Section, **_TABLES)):  # type: ignore[misc]
    """Each service, with the settings of its table."""

    def __getitem__(self, key: str) -> Any:
        return getattr(self, key)
