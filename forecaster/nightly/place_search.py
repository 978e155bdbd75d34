"""Finding weather for a field that is on no list: the grid's, or the nearest working station's."""

import logging
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

from forecaster.faults import Fault
from forecaster.models.levels import Level
from forecaster.nightly.place import PlaceRisk, StoredGrid
from forecaster.risk.site import Site
from forecaster.settings.setup import Setup
from forecaster.store.folder import DataFolder
from forecaster.store.runs import RunKind
from forecaster.weather.station import FILE, GRID, StationId, great_circle_km

log = logging.getLogger(__name__)

# An office's own logger that is this near is tried before any network is asked.
_NEAR_KM = 10
_MOST_LOGGERS = 3


def risk_at_place(
    setup: Setup, folder: DataFolder, site: Site, as_of: datetime | None
) -> tuple[PlaceRisk, list[Fault]]:
    """The first answer with a level for every disease, or else the one with the most.

    With `as_of` it is a replay.
    """
    now, kind = as_of or datetime.now(UTC), RunKind.REPLAY if as_of else RunKind.LIVE
    found = []
    with closing(_answers(setup, folder, site, now, kind)) as answers:
        for answer, faults in answers:
            gaps = sum(risk.level is Level.NO_DATA for risk in answer.detail.summary.risks)
            found.append((gaps, answer, faults))
            if not gaps:
                break
    _, answer, faults = min(found, key=lambda each: each[0])
    return answer, faults


def _answers(
    setup: Setup, folder: DataFolder, site: Site, now: datetime, kind: RunKind
) -> Generator[tuple[PlaceRisk, list[Fault]], None, None]:
    """From each source that is worth trying, the best first."""
    grid = StoredGrid.last_run(setup.config, folder)
    if grid and kind is RunKind.REPLAY and now != grid.as_of:
        grid = replace(grid, as_of=now, forecast_days=0, kind=kind)
    on_grid = setup.config.grid if site.station in (None, StationId(GRID, "")) else None
    cell = grid.cell_at(site.latitude, site.longitude) if grid and on_grid else None
    if grid and cell is not None:
        yield grid.risk_at(site, cell, setup.diseases), []
        if grid.kind is not kind:
            # Today's weather would be no answer to a question about a replay's day.
            return

    # Loaded only now, as the stored grid answers most questions.
    from forecaster.nightly import place_fetching as fetching
    from forecaster.store.scratch import scratch_store

    with scratch_store() as (engine, scratch):
        if on_grid and on_grid.kind == FILE and (cell is not None or not grid):
            # The files may hold days that no run has stored.
            read, faults = fetching.read_grid_files(engine, setup, scratch, site, now, kind)
            if (cell := read.cell_at(site.latitude, site.longitude)) is not None:
                yield read.risk_at(site, cell, setup.diseases), faults
                return
        if on_grid:
            if cell is None:
                log.warning("The grid has no weather stored for that place, so a station is used.")
            site = replace(site, station=None)
        for each in _with_stations(site, setup):
            yield fetching.risk_at_station(engine, setup, each, now, kind)


def _with_stations(site: Site, setup: Setup) -> list[Site]:
    """The site with each station that is worth trying, the best first. None is a network's."""
    if site.station:
        return [site]
    distances = {
        other.station: (great_circle_km(site.latitude, site.longitude, *place), other)
        for other in setup.sites
        if other.file_station and other.public and (place := (other.latitude, other.longitude))
    }
    loggers = sorted(distances.values(), key=lambda found: found[0])[:_MOST_LOGGERS]
    near, far = list[Site](), list[Site]()
    for km, other in loggers:
        if km <= setup.config.weather.max_station_km:
            name = f"{other.station_name or f'The station of {other.name}'}, {km:.0f} km away"
            served = replace(site, station=other.station, station_name=name)
            (near if km <= _NEAR_KM else far).append(served)
    # An office that runs on its own files alone asks a service only where none is near.
    if (near or far) and all(other.file_station for other in setup.sites):
        return [*near, *far]
    return [*near, site, *far]
