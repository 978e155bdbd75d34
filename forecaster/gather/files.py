"""Stations whose weather comes in files."""

import hashlib
import logging
from collections import defaultdict
from pathlib import Path
from zoneinfo import ZoneInfo

from sqlalchemy import Engine

from forecaster.errors import InputError
from forecaster.settings.setup import Setup
from forecaster.settings.sites import station_files
from forecaster.sources.files import FileOptions, read_weather
from forecaster.store.weather import file_fingerprints, replace_hours, save_file_fingerprint

log = logging.getLogger(__name__)


def import_files(engine: Engine, setup: Setup) -> dict[str, str]:
    """Store every `file:` station whose files have changed, and return why any failed.

    Hours that the files no longer hold stay stored, as a logger may keep only its last weeks.
    """
    zones: dict[str, set[ZoneInfo]] = defaultdict(set)
    for site in setup.sites:
        if site.station.startswith("file:"):
            zones[site.station].add(site.zone)
    with engine.connect() as connection:
        imported = file_fingerprints(connection)

    faults = {}
    for station, site_zones in zones.items():
        options = setup.config.files.get(station.removeprefix("file:"), FileOptions())
        # Where its sites disagree, a file of local times must state its own zone.
        zone = next(iter(site_zones)) if len(site_zones) == 1 else None
        try:
            paths = station_files(station, setup.folder)
            if not paths:
                raise InputError("no such file")
            fingerprint = _fingerprint(paths, options, zone)
            if fingerprint == imported.get(station):
                continue
            weather = read_weather(paths, options, zone)
        except (InputError, OSError) as error:
            faults[station] = str(error)
            continue
        for warning in weather.warnings:
            log.warning("%s", warning)
        with engine.begin() as connection:
            replace_hours(connection, station, weather.record, weather.spanned)
            save_file_fingerprint(connection, station, fingerprint)
    return faults


def _fingerprint(paths: list[Path], options: FileOptions, zone: ZoneInfo | None) -> str:
    stats = [(path.name, (stat := path.stat()).st_size, stat.st_mtime_ns) for path in paths]
    return hashlib.sha256(repr((stats, options, zone)).encode()).hexdigest()
