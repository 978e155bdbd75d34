"""Finding weather for a field that is on no list: the grid's, or the nearest working station's.

Whatever is fetched goes to a scratch store, so the office's own is never changed or locked.
"""

import logging
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Engine

from forecaster.faults import Fault
from forecaster.gather.grid_pull import open_grid, pull_grid
from forecaster.gather.load import load_weather
from forecaster.gather.pull import pull_weather
from forecaster.gather.stations import assign_stations
from forecaster.models.levels import Level
from forecaster.nightly.place import PlaceRisk, StoredGrid
from forecaster.nightly.plan import Plan
from forecaster.risk.assess import assess, first_day_needed
from forecaster.risk.site import Site
from forecaster.settings.config import Config
from forecaster.settings.setup import Setup
from forecaster.store.folder import DataFolder
from forecaster.store.runs import RunKind
from forecaster.weather.station import FILE, GRID, StationId, great_circle_km
from forecaster.weather.variables import DEW_POINT, RAIN, TEMPERATURE, WIND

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
    found = []
    with TemporaryDirectory(prefix="forecaster-at-") as scratch:
        trial = DataFolder.of(Config(sites=Path()), Path(scratch))
        with trial.writing() as engine:
            for answer, faults in _answers(engine, setup, folder, trial, site, as_of):
                gaps = sum(risk.level is Level.NO_DATA for risk in answer.detail.summary.risks)
                found.append((gaps, answer, faults))
                if not gaps:
                    break
    _, answer, faults = min(found, key=lambda each: each[0])
    return answer, faults


def _answers(
    engine: Engine,
    setup: Setup,
    folder: DataFolder,
    trial: DataFolder,
    site: Site,
    as_of: datetime | None,
) -> Iterator[tuple[PlaceRisk, list[Fault]]]:
    now, kind = as_of or datetime.now(UTC), RunKind.REPLAY if as_of else RunKind.LIVE
    grid = StoredGrid.last_run(setup.config, folder)
    if grid and as_of and as_of != grid.as_of:
        grid = replace(grid, as_of=as_of, forecast_days=0, kind=kind)
    from_files = setup.config.grid is not None and setup.config.grid.kind == FILE
    if setup.config.grid and site.station in (None, StationId(GRID, "")):
        cell = grid.cell_at(site.latitude, site.longitude) if grid else None
        if grid and cell is not None:
            yield grid.risk_at(site, cell, setup.diseases), []
            if grid.kind is not kind:
                # Today's weather would be no answer to a question about a replay's day.
                return
        if from_files and (cell is not None or not grid):
            # The files may hold days that no run has stored.
            read, faults = _read_grid_files(engine, setup, trial, site, now, kind)
            if (cell := read.cell_at(site.latitude, site.longitude)) is not None:
                yield read.risk_at(site, cell, setup.diseases), faults
                return
        if cell is None:
            log.warning("The grid has no weather stored for that place, so a station is used.")
        site = replace(site, station=None)

    # Without the grid, whose first download is far too large for one answer.
    weather = setup.config.weather
    unused = {name: "none" for name in ("forecast", "fallback") if getattr(weather, name) == GRID}
    config = setup.config.model_copy(
        update={"grid": None, "weather": weather.model_copy(update=unused)}
    )
    for each in _with_stations(site, setup):
        yield _at_station(engine, replace(setup, config=config, sites=[each]), now, kind)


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


def _at_station(
    engine: Engine, setup: Setup, now: datetime, kind: RunKind
) -> tuple[PlaceRisk, list[Fault]]:
    replay = kind is RunKind.REPLAY
    plan = Plan.of(setup, assign_stations(engine, setup, now, replay), now)
    faults = pull_weather(engine, setup, plan.first_days, now, replay)
    (batch,) = plan.batches()
    weather = load_weather(engine, setup.config, list(batch.sites), batch.first_day, now, replay)
    (detail,) = assess(setup.diseases, weather, batch.sites, now)
    return PlaceRisk(detail, now, kind, weather.credits), faults


def _read_grid_files(
    engine: Engine, setup: Setup, trial: DataFolder, site: Site, now: datetime, kind: RunKind
) -> tuple[StoredGrid, list[Fault]]:
    store = open_grid(setup.config, trial.path)
    first_day = first_day_needed(site, setup.diseases, now)
    first_days = {variable.name: first_day for variable in (TEMPERATURE, DEW_POINT, RAIN, WIND)}
    faults = pull_grid(engine, setup.config, store, first_days, now, kind is RunKind.REPLAY)
    return StoredGrid(store, now, 0, kind), faults
