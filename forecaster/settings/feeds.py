"""The `[weather]` and `[feeds]` tables of the config."""

from typing import Literal

from forecaster.settings.section import Section


class WeatherSettings(Section):
    forecast: Literal["open-meteo", "nws", "none"] = "open-meteo"
    fallback: Literal["open-meteo", "none"] = "open-meteo"


class FeedSettings(Section):
    pass
