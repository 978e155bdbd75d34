"""Stored observations, less what the checks and the searches for drift and dead gauges reject."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import zip_longest

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sqlalchemy import Connection

from forecaster.settings.feeds import WeatherSettings
from forecaster.sources.registry import MODELS
from forecaster.store.feeds import Links, load_links
from forecaster.store.weather import first_stored_day, load_hours
from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.ceiling import hourly_shortfall, never_saturated
from forecaster.weather.checks import HUMIDITY_FAULTS, SensorFault, check, with_both_humidities
from forecaster.weather.drift import HISTORY_DAYS, HumidityDays, drifting_days, starts_apart
from forecaster.weather.filling import as_donor
from forecaster.weather.gauge import dead_gauge_days, dry_days
from forecaster.weather.record import HUMIDITY, HourlyRecord, Origin
from forecaster.weather.station import GRID, StationId
from forecaster.weather.variables import RAIN, VARIABLES

# How much further back the start of a lasting fault is looked for, in what happens to be stored.
LOOK_BACK = timedelta(180)
# Neighbours are loaded only for a gauge that is dry this long, or where the grid lacks this much.
_LONG_DRY_DAYS, _GRIDLESS_SHARE = 14, 0.05
# A gauge that is dry for this long from the first loaded day may have died before it.
_DRY_FROM_START_DAYS = 30


@dataclass(frozen=True)
class Trusted:
    """Observations that passed every check, and the grid at the same places."""

    links: Sequence[Links]
    record: HourlyRecord
    removed: Mapping[SensorFault, Bools]
    grid: HourlyRecord | None

    def neighbours(self, among: Bools) -> tuple[Ints, list[str]]:
        """The rows that have a neighbour, and the key of the nearest."""
        rows = [row for row in np.flatnonzero(among).tolist() if self.links[row].neighbours]
        return np.array(rows, np.int64), [self.links[row].neighbours[0] for row in rows]


@dataclass(frozen=True)
class StoredSpan:
    """`days` days of the store from `start`, as they were known at `now`."""

    connection: Connection
    settings: WeatherSettings
    start: date
    days: int
    now: datetime
    cells_may_top_out: bool = False
    """As `GridWeather.may_top_out`."""
    looks_back: bool = True

    def hours(self, keys: Sequence[str]) -> HourlyRecord:
        record = load_hours(self.connection, keys, self.start, self.days)
        # As `through`, without its copy.
        record.discard(VARIABLES, np.s_[:, record.hours_through(self.now) :])
        return record

    def grid_at(self, links: Sequence[Links]) -> HourlyRecord | None:
        """The fallback's weather at these stations, if there is a fallback."""
        if (fallback := self.settings.fallback) not in MODELS:
            return None
        return as_donor(self.hours([link.key_at(fallback) for link in links]))

    def trusted(self, keys: Sequence[str], ask_neighbours: bool = True) -> Trusted:
        """A dead gauge's rain is made unknown, and its hours are added to what was removed."""
        batch = self._checked(keys, ask_neighbours)
        hours = _dead_days(self, batch).repeat(24, axis=1) & ~np.isnan(batch.record.rain_mm)
        batch.record.discard(["rain_mm"], hours)
        batch = replace(batch, removed={**batch.removed, SensorFault.DEAD_RAIN_GAUGE: hours})
        self._restore_cells(keys, batch)
        return batch

    def _restore_cells(self, keys: Sequence[str], batch: Trusted) -> None:
        """A cell of the grid has no sensors to fail, and must have the value that the map shows."""
        if rows := [row for row, key in enumerate(keys) if StationId.of(key).source == GRID]:
            cells = with_both_humidities(self.hours([keys[row] for row in rows]))
            for name, values in cells.values.items():
                batch.record.put(name, rows, values, Origin.OBSERVED)
            for hours in batch.removed.values():
                hours[rows] = False
            if self.cells_may_top_out:
                batch.record.rh_shortfall[rows] = hourly_shortfall(cells)

    def _checked(self, keys: Sequence[str], ask_neighbours: bool) -> Trusted:
        """Less what the checks and the search for drift reject."""
        stored = load_links(self.connection, keys)
        links = [stored.get(key) or Links(key, "", ()) for key in keys]
        modelled = np.array([StationId.of(key).source in MODELS for key in keys])
        checked = check(self.hours(keys), modelled)
        record, reference = checked.record, self.grid_at(links)
        removed = dict(checked.removed)
        batch = Trusted(links, record, removed, reference)

        own = HumidityDays.of(record)
        at_grid = HumidityDays.of(reference) if reference else None
        drifting = self._drifting(batch, own, at_grid, ask_neighbours) & ~modelled[:, None]
        removed[SensorFault.DRIFTING_HUMIDITY] = drifting.repeat(24, axis=1) & np.isfinite(
            record.rh_pct
        )

        # A sensor has not recovered just because its fault began before the days in hand.
        older = starts_apart(own, at_grid) | never_saturated(record.rh_pct[:, : HISTORY_DAYS * 24])
        if self.looks_back and len(rows := np.flatnonzero(older & ~modelled)):
            start, days = self.start - LOOK_BACK, self.days + LOOK_BACK.days
            longer = replace(self, start=start, days=days, looks_back=False)
            earlier = longer._checked([keys[row] for row in rows.tolist()], ask_neighbours).removed
            removed[SensorFault.DRIFTING_HUMIDITY][rows] = False
            for fault in HUMIDITY_FAULTS:
                removed[fault][rows] |= earlier[fault][:, LOOK_BACK.days * 24 :]
        for fault in HUMIDITY_FAULTS:
            record.discard(HUMIDITY, removed[fault])
        return batch

    def _drifting(
        self,
        batch: Trusted,
        own: HumidityDays,
        reference: HumidityDays | None,
        ask_neighbours: bool,
    ) -> Bools:
        drifting = drifting_days(own, reference)

        # Neighbours are loaded only where they can matter: for a suspect, or without the grid.
        gridless = np.isfinite(own.rh_pct)
        if reference:
            gridless &= np.isnan(reference.rh_pct)
        in_doubt = drifting.any(axis=1) | (gridless.mean(axis=1) > 0.25)
        rows, _ = batch.neighbours(in_doubt & ask_neighbours)
        if len(rows):
            ranks = zip(*([*batch.links[row].neighbours, ""][:2] for row in rows), strict=True)
            neighbours = [HumidityDays.of(check(self.hours(rank)).record) for rank in ranks]
            at_grid = reference.select(rows) if reference else None
            drifting[rows] = drifting_days(own.select(rows), at_grid, neighbours)
        return drifting


def _dead_days(store: StoredSpan, batch: Trusted) -> Bools:
    record, links = batch.record, batch.links
    dry = dry_days(record)
    dead = np.zeros(dry.shape, bool)
    in_doubt = np.ones(record.stations, bool)
    if batch.grid:
        dead = dead_gauge_days(record, [batch.grid.rain_mm])
        spells = sliding_window_view(dry & ~dead, _LONG_DRY_DAYS, axis=1)
        long_dry = spells.all(axis=2).sum(axis=1) > 0
        in_doubt = long_dry | (np.isnan(batch.grid.rain_mm).mean(axis=1) > _GRIDLESS_SHARE)
    rows, _ = batch.neighbours(in_doubt)
    if len(rows):
        nearby = _neighbours_rain(store, [links[row] for row in rows])
        dead[rows] |= dead_gauge_days(record.select(rows), nearby)

    # A drought does not clear a gauge: what it missed may lie any time back in its dry run.
    older = [
        row
        for row in np.flatnonzero(dry[:, :_DRY_FROM_START_DAYS].all(axis=1) & ~dead[:, 0]).tolist()
        if (batch.grid or links[row].neighbours) and np.isfinite(record.rain_mm[row]).any()
    ]
    keys = [links[row].station for row in older]
    if keys and first_stored_day(store.connection, keys) < store.start:
        longer = replace(store, start=store.start - timedelta(store.days), days=2 * store.days)
        linked = [links[row] for row in older]
        earlier = Trusted(linked, check(longer.hours(keys)).record, {}, longer.grid_at(linked))
        dead[older] = _dead_days(longer, earlier)[:, store.days :]
    return dead


def _neighbours_rain(store: StoredSpan, links: Sequence[Links]) -> Floats:
    """By station and hour: that of the nearest neighbours, then of the next."""
    ranks = zip_longest(*(link.neighbours for link in links), fillvalue="")
    keys = [key for rank in ranks for key in rank]
    rain = load_hours(store.connection, keys, store.start, store.days, [RAIN.name]).rain_mm
    rain[rain > RAIN.highest] = np.nan
    return rain.reshape(-1, len(links), store.days * 24)
