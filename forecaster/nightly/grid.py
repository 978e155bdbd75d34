"""The grid's part of a night or a backfill. Whatever fails here is a fault, and stops no site."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from sqlalchemy import Engine

from forecaster.errors import ServiceError, reporting_lack_of_memory
from forecaster.faults import Fault, Part
from forecaster.gather.connection import Pull
from forecaster.gather.grid_pull import open_grid, pull_grid
from forecaster.gather.grid_stations import copy_cells, uses_grid
from forecaster.models.levels import Level
from forecaster.nightly.failures import cause_of, is_expected
from forecaster.nightly.grid_run import score_grid
from forecaster.nightly.plan import Plan
from forecaster.publish.site import SiteWriter
from forecaster.risk.cells import GridPlan, needed_among
from forecaster.settings.config import Config
from forecaster.settings.setup import Setup
from forecaster.store.folder import DataFolder
from forecaster.store.grid_risk import (
    CURRENT_FOR,
    drop_backfills_within,
    open_grid_risk,
    risk_folder,
)
from forecaster.store.grid_weather import GridWeather
from forecaster.store.runs import CellCounts, LoggedRun, Run, RunKind
from forecaster.store.weather import load_hours
from forecaster.weather.record import utc_day_of
from forecaster.weather.station import FILE, GRID, SILENT_AFTER, Station, StationId
from forecaster.weather.variables import DEW_POINT, RAIN, TEMPERATURE, WIND

log = logging.getLogger(__name__)

# A backfill reads on past its last date, since head blight rests on the week after flowering.
_HINDSIGHT = timedelta(9)
_NOT_SERVED = "not_served"
_CELLS_ASKED = 50


def weather_needed(setup: Setup, cells: GridPlan, sites: Plan) -> dict[str, date]:
    """By variable, the first day that the cells, or the stations that use the grid, read."""
    first_days = cells.first_days()
    for station, day in _served(setup.config, sites).items():
        wind = [WIND] if station in sites.need_wind else []
        for variable in (TEMPERATURE, DEW_POINT, RAIN, *wind):
            first_days[variable.name] = min(day, first_days.get(variable.name, day))
    return first_days


def _served(config: Config, sites: Plan) -> dict[Station, date]:
    return {s: day for s, day in sites.first_days.items() if uses_grid(config, s)}


def _has_values(folder: Path) -> bool:
    with suppress(ServiceError):
        if stored := open_grid_risk(folder):
            usual = (stored.read(kept.key, kept.usual) for kept in stored.run.layers)
            return any((risks.level > Level.NO_DATA).any() for risks in usual)
    return False


class GridWork:
    """Without a grid, no step does anything. With `dates` it is a backfill of them.

    With `kept_from`, that run's weather and results are used again, unless sites need newer.
    """

    def __init__(
        self,
        setup: Setup,
        folder: DataFolder,
        run: Run,
        dates: tuple[date, date] | None = None,
        skipped: bool = False,
        kept_from: LoggedRun | None = None,
    ) -> None:
        self._setup, self._data_dir, self._dates = setup, folder.path, dates
        grid = setup.config.grid
        self._store = GridWeather.of(folder.path, grid) if grid and not skipped else None
        self._now = min(run.as_of + _HINDSIGHT, datetime.now(UTC)) if dates else run.as_of
        self._replay = run.kind in (RunKind.REPLAY, RunKind.BACKFILL)
        self._pulled_whole = False
        self._kept_from = kept_from
        self.faults: list[Fault] = []
        self.counts: CellCounts | None = None
        """None until the cells are scored."""

    def pull(self, engine: Engine, sites: Plan) -> None:
        """After the stations' own pull, and before the sites are scored: they may use the grid."""
        if not self._store:
            return
        config = self._setup.config
        if self._kept_from and self._stations_on_cells_are_silent(engine, sites):
            self._kept_from = None
        if self._kept_from:
            self._carry_over(self._kept_from)
        else:
            self._fetch(engine, sites)
        with self._failing_alone("The grid's weather could not be given to the stations"):
            pull, served = Pull(engine, config, self._now, self._replay), _served(config, sites)
            if served and self._store.exists:
                self.faults += copy_cells(pull, self._store, sites.sites, served)
            else:
                pull.report(Part.GRID_STATIONS, {})

    def score(self, progress: Callable[[int, int], None] = lambda done, total: None) -> None:
        """Also after a pull that failed: weather that is stale must show as no data."""
        if not (store := self._store) or not store.exists or self._kept_from:
            return
        with self._failing_alone("The grid could not be scored"):
            plan = self._plan(store, has_forecast=store.issued is not None)
            folder = risk_folder(self._data_dir, self._dates)
            faulty = bool(self._dates) and not self._pulled_whole
            # An earlier backfill may have had the weather that this one lacks.
            if faulty and _has_values(folder):
                kept = (
                    "The grid's weather had faults, so the earlier backfill of these dates is "
                    f"kept. To replace it all the same, delete {folder}."
                )
                self.faults.append(Fault(Part.GRID, kept))
                return
            counts = score_grid(store, plan, folder, self._setup.config.cluster, progress, faulty)
            self.counts = self._with_unserved_apart(counts, store)
            if self._dates and not self.faults:
                drop_backfills_within(self._data_dir, *self._dates)

    def add_to(self, site: SiteWriter) -> None:
        if not (store := self._store) or not store.exists:
            return
        with self._failing_alone("The grid could not be put on the map"):
            stored = open_grid_risk(risk_folder(self._data_dir))
            is_recent = stored and timedelta() <= self._now - stored.run.as_of <= CURRENT_FOR
            if stored and is_recent and stored.run.cells_key == store.key:
                site.add_surface(store.cells, stored, [store.credit] if store.credit else [])

    def _fetch(self, engine: Engine, sites: Plan) -> None:
        config = self._setup.config
        with self._failing_alone("The grid's weather could not be brought up to date"):
            store = open_grid(config, self._data_dir)
            first_days = weather_needed(self._setup, self._plan(store, has_forecast=True), sites)
            self.faults += pull_grid(
                engine, config, store, first_days, self._now, self._replay, prune=not self._dates
            )
            self._pulled_whole = not self.faults

    def _carry_over(self, run: LoggedRun) -> None:
        """Its faults too, since nothing has been done to mend them."""
        self.faults += [f for f in run.faults if f.source in (Part.GRID, Part.GRID_WEATHER)]
        if run.cells is not None:
            self.counts = CellCounts(run.cells, run.silent_cells or 0, run.cell_levels or {})

    def _stations_on_cells_are_silent(self, engine: Engine, sites: Plan) -> bool:
        """As they are late in the day, if the night's weather was some hours behind."""
        keys = [s.key for s in sites.sites if StationId.of(s.key).source == GRID][:_CELLS_ASKED]
        if not keys:
            return False
        since = self._now - SILENT_AFTER
        with engine.connect() as connection:
            record = load_hours(connection, keys, utc_day_of(since), 2)
        return not record.complete[:, record.hours_through(since) :].any()

    def _with_unserved_apart(self, counts: CellCounts, store: GridWeather) -> CellCounts:
        """Files need have no wind or rain. A disease that has no data for that is no outage."""
        if not (grid := self._setup.config.grid) or grid.kind != FILE or not store.variables():
            return counts
        lacking, levels = {RAIN.name, WIND.name} - set(store.variables()), dict(counts.levels)
        for key in (d.about.key for d in self._setup.diseases if needed_among(d, lacking)):
            if key in levels:
                levels[key] = {
                    _NOT_SERVED if level == Level.NO_DATA.label else level: cells
                    for level, cells in levels[key].items()
                }
        return replace(counts, levels=levels)

    def _plan(self, store: GridWeather, has_forecast: bool) -> GridPlan:
        ahead = self._setup.config.weather.forecast_days * (has_forecast and not self._replay)
        return GridPlan.of(store.cells, self._setup.diseases, self._now, ahead, self._dates)

    @contextmanager
    def _failing_alone(self, step: str) -> Iterator[None]:
        try:
            with reporting_lack_of_memory():
                yield
        except Exception as error:
            if not is_expected(error):
                log.exception("%s.", step)
            self.faults.append(Fault(Part.GRID, f"{step}. {cause_of(error)}"))
