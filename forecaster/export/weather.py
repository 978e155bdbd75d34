"""The stations' hours as plain rows."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

import numpy as np
from sqlalchemy import Connection, func, select

from forecaster.export.rows import Rows, of_sites
from forecaster.gather.load import load_weather
from forecaster.risk.assess import WEATHER_SHOWN
from forecaster.settings.config import Config
from forecaster.store.risks import risks
from forecaster.store.runs import runs
from forecaster.weather.record import HourlyRecord, Origin, start_of
from forecaster.weather.station import Station
from forecaster.weather.variables import VARIABLES

_STATIONS_AT_ONCE = 25
_ORIGIN_WORDS = np.array([origin.name.lower() for origin in Origin], object)
_COLUMNS = (
    "station",
    "time",
    *(name for name, variable in VARIABLES.items() if not variable.optional_column),
    "origin",
    *(name for name, variable in VARIABLES.items() if variable.optional_column),
    *(f"{name}_origin" for name in VARIABLES),
)


def weather_rows(
    connection: Connection, config: Config, first: date, last: date, sites: Collection[str]
) -> Rows:
    """Each station's hours as the models get them, checked and filled, but with no forecast."""
    scored = func.min(risks.c.day), func.max(risks.c.day), func.max(runs.c.as_of)
    query = select(risks.c.station, *scored).join(runs).where(of_sites(connection, sites))
    stations: Iterable[tuple[str, date, date, datetime]] = connection.execute(
        query.group_by(risks.c.station).order_by(risks.c.station)
    )
    spans = []
    for station, first_scored, last_scored, now in stations:
        # Left open, the span is that of the station's risks; it may be widened by up to a year.
        start = first_scored - WEATHER_SHOWN if first == date.min else first
        start = max(start, first_scored - timedelta(366))
        if (days := (min(last, last_scored) - start).days + 1) > 0:
            spans.append((station, start, days, now))

    def hours() -> Iterator[Sequence[Any]]:
        for (start, days, now), same in groupby(spans, itemgetter(1, 2, 3)):
            end = min(now, start_of(start + timedelta(days + 1)))
            while some := [Station(span[0], "") for span in islice(same, _STATIONS_AT_ONCE)]:
                weather = load_weather(connection.engine, config, some, start, end, True)
                yield from _rows_of(some, weather.record.window(start, days))

    count = 24 * sum(days for _, _, days, _ in spans)
    return Rows(_COLUMNS, count, hours())


def _rows_of(stations: Sequence[Station], record: HourlyRecord) -> Iterator[Sequence[Any]]:
    origin = record.origin
    cells: dict[str, list[Any]] = {}
    cells["time"] = np.datetime_as_string(record.hour_ends, "m", "UTC").tolist()
    for row, station in enumerate(stations):
        cells["station"] = [station.key] * record.hours
        cells["origin"] = _ORIGIN_WORDS[origin[row]].tolist()
        for name in VARIABLES:
            values = record.values[name][row].round(2)
            cells[name] = [None if math.isnan(v) else v for v in values.tolist()]
            cells[f"{name}_origin"] = _ORIGIN_WORDS[record.origins[name][row]].tolist()
        yield from zip(*(cells[column] for column in _COLUMNS), strict=True)
