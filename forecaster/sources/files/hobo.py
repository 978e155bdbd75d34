"""Onset HOBO exports: the UTC offset, units and serial numbers are in the columns' names."""

import re

from forecaster.sources.files.layout import Layout
from forecaster.sources.files.vocabulary import Role, recognise
from forecaster.tables.sheet import Sheet

_SENSOR = re.compile(r"SEN S/N: *(\w+)", re.IGNORECASE)


def detect(sheet: Sheet) -> Layout | None:
    if not any("LGR S/N" in name.upper() for name in sheet.header):
        return None
    sensors = [
        (label.role, serial[1], position)
        for position, name in enumerate(sheet.header)
        if (label := recognise(name)) and (serial := _SENSOR.search(name))
    ]
    # Soil probes are also called Temp. The air's is the one in the humidity sensor.
    humidity = {serial for role, serial, _ in sensors if role is Role.RH}
    air = [place for role, serial, place in sensors if role is Role.TEMP and serial in humidity]
    return Layout("HOBO", positions={Role.TEMP: air[0]} if len(air) == 1 else {})
