"""The `[weather]` and `[feeds]` tables of the config."""

import math
import os
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from forecaster.settings.section import Section, WebAddress
from forecaster.sources import open_meteo
from forecaster.sources.quota import DAY, HOUR, MINUTE

API_KEY_VARIABLE = "FORECASTER_OPEN_METEO_KEY"


def _base_address(url: str) -> str:
    parts = urlsplit(url)
    if not parts.hostname or parts.query or parts.fragment:
        raise ValueError("give only the base address, such as http://127.0.0.1:8001")
    return url.rstrip("/")


BaseAddress = Annotated[WebAddress, AfterValidator(_base_address)]


class WeatherSettings(Section):
    forecast: Literal["open-meteo", "nws", "none"] = "open-meteo"
    fallback: Literal["open-meteo", "none"] = "open-meteo"
    forecast_days: int = Field(10, ge=2, le=16)
    max_station_km: float = Field(40.0, ge=0, le=200)
    """How far a site's automatic station, or a station's neighbour, may be."""


class Feed(Section):
    """Times are in seconds."""

    url: BaseAddress
    timeout: float = Field(30.0, gt=0, le=600)
    pause: float = Field(0.2, ge=0, le=60)
    backoff: float = Field(2.0, ge=0, le=60)


class IemFeed(Feed):
    url: BaseAddress = "https://mesonet.agron.iastate.edu"
    pause: float = Field(2.0, ge=0, le=60)


class NwsFeed(Feed):
    url: BaseAddress = "https://api.weather.gov"


class OpenMeteoFeed(Feed):
    url: BaseAddress = ""
    archive_url: BaseAddress = ""
    calls_per_minute: float | None = Field(None, ge=10)
    calls_per_hour: float | None = Field(None, ge=10)
    calls_per_day: float | None = Field(None, ge=10)

    @property
    def api_key(self) -> str:
        return os.environ.get(API_KEY_VARIABLE, "").strip()

    def address(self, archive: bool) -> str:
        own = (self.archive_url if archive else "") or self.url
        return own or open_meteo.public_url(archive, paying=bool(self.api_key))

    def limits(self) -> dict[int, float]:
        """The calls allowed in each period: those of free use, unless there is a key."""
        given = {MINUTE: self.calls_per_minute, HOUR: self.calls_per_hour, DAY: self.calls_per_day}
        usual = {} if self.api_key else open_meteo.FREE_CALLS
        limits = {period: calls or usual.get(period, math.inf) for period, calls in given.items()}
        return {period: calls for period, calls in limits.items() if calls < math.inf}


class FeedSettings(Section):
    iem: IemFeed = IemFeed()
    open_meteo: OpenMeteoFeed = Field(OpenMeteoFeed(), alias="open-meteo")
    nws: NwsFeed = NwsFeed()
