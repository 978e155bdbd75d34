"""Bringing the store's weather up to date."""

from collections.abc import Mapping
from datetime import date, datetime

from sqlalchemy import Engine

from forecaster.gather.files import import_files
from forecaster.settings.setup import Setup
from forecaster.weather.station import Station


def pull_weather(
    engine: Engine, setup: Setup, first_days: Mapping[Station, date], now: datetime, replay: bool
) -> list[str]:
    """Fetch what is new for each station, from the first day that its sites need.

    Returns what failed, in words for the operator. One station's failure stops no other.
    """
    return import_files(engine, setup)
