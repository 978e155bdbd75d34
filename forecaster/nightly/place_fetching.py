"""Fetching weather for a field that is on no list, into a scratch store."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from sqlalchemy import Engine

from forecaster.faults import Fault
from forecaster.gather.load import load_weather
from forecaster.gather.pull import pull_weather
from forecaster.gather.stations import assign_stations
from forecaster.nightly.place import PlaceRisk, StoredGrid
from forecaster.nightly.plan import Plan
from forecaster.risk.assess import assess, first_day_needed
from forecaster.risk.site import Site
from forecaster.settings.setup import Setup
from forecaster.store.runs import RunKind
from forecaster.weather.station import GRID
from forecaster.weather.variables import DEW_POINT, RAIN, TEMPERATURE, WIND


def risk_at_station(
    engine: Engine, setup: Setup, site: Site, now: datetime, kind: RunKind
) -> tuple[PlaceRisk, list[Fault]]:
    """Without the grid, whose first download is far too large for one answer."""
    sources = setup.config.weather
    unused = {name: "none" for name in ("forecast", "fallback") if getattr(sources, name) == GRID}
    config = setup.config.model_copy(
        update={"grid": None, "weather": sources.model_copy(update=unused)}
    )
    setup, replay = replace(setup, config=config, sites=[site]), kind is RunKind.REPLAY
    plan = Plan.of(setup, assign_stations(engine, setup, now, replay), now)
    faults = pull_weather(engine, setup, plan.first_days, now, replay)
    (batch,) = plan.batches()
    weather = load_weather(engine, config, list(batch.sites), batch.first_day, now, replay)
    (detail,) = assess(setup.diseases, weather, batch.sites, now)
    return PlaceRisk(detail, now, kind, weather.credits), faults


def read_grid_files(
    engine: Engine, setup: Setup, scratch: Path, site: Site, now: datetime, kind: RunKind
) -> tuple[StoredGrid, list[Fault]]:
    from forecaster.gather.grid_pull import open_grid, pull_grid

    store = open_grid(setup.config, scratch)
    first_day = first_day_needed(site, setup.diseases, now)
    first_days = {variable.name: first_day for variable in (TEMPERATURE, DEW_POINT, RAIN, WIND)}
    faults = pull_grid(engine, setup.config, store, first_days, now, kind is RunKind.REPLAY)
    return StoredGrid(store, now, 0, kind), faults
