"""What `forecaster check` finds and says of a grid. It contacts no service."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from forecaster.errors import InputError
from forecaster.gather.grid_estimate import describe_nights
from forecaster.gather.grid_pull import days_ahead
from forecaster.gather.grid_sources import find_cells, grid_source
from forecaster.gather.grid_stations import OUTSIDE
from forecaster.nightly.grid import weather_needed
from forecaster.nightly.plan import Plan
from forecaster.risk.cells import GridPlan, needed_among
from forecaster.settings.setup import Setup
from forecaster.sources.grids.source import Holdings, Wanted
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.cells import Cells
from forecaster.weather.station import GRID, SILENT_AFTER, Station
from forecaster.weather.variables import VARIABLES


@dataclass
class GridCheck:
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


def check_grid(setup: Setup, now: datetime, data_dir: Path) -> GridCheck:
    found = GridCheck()
    grid = setup.config.grid
    stored = GridWeather.of(data_dir, grid).geometry if grid else None
    if not (source := grid_source(setup.config, stored)):
        return found
    try:
        cells = find_cells(setup.config, source)
        found.lines.append(f"The grid has {len(cells):,} land cells, from {source.name}.")
        if holdings := source.inspect(cells):
            found.warnings += _shortcomings(setup, holdings, now)
        # The seasons decide what is needed, so the year's heaviest night is told as well.
        tonight = _wanted(setup, cells, now)
        nights = [_wanted(setup, cells, now + timedelta(day)) for day in range(15, 365, 15)]
        most = max([tonight, *nights], key=_variable_days)
        if tonight.first_days:
            found.lines += describe_nights(source, tonight)
        else:
            found.lines.append("No disease is in season, so tonight nothing is fetched or stored.")
        if _variable_days(most) > _variable_days(tonight):
            found.lines.append(f"If it were started at the height of the season, in {most.now:%B}:")
            lines = describe_nights(source, most)
            found.lines += [f"  {line}" for line in lines if line not in found.lines]
    except InputError as error:
        found.problems += error.problems
        return found
    _check_sites(setup, cells, found)
    return found


def _shortcomings(setup: Setup, holdings: Holdings, now: datetime) -> Iterator[str]:
    if now - holdings.newest > SILENT_AFTER:
        yield (
            f"[grid]: the files' newest hour, {holdings.newest:%Y-%m-%d %H:%M} UTC, is over a day "
            "old, so they give no risk for today; they suit `run --as-of` and `backfill`"
        )
    for disease in setup.diseases:
        if names := needed_among(disease, holdings.lacking):
            labels = " or ".join(VARIABLES[name].label for name in names)
            yield f"[grid]: no file has {labels}, so the grid cannot serve {disease.about.key}"


def _wanted(setup: Setup, cells: Cells, now: datetime) -> Wanted:
    ahead = days_ahead(setup.config, replay=False)
    stations = {s.id: Station(s.station.key if s.station else "", "") for s in setup.sites}
    plan = GridPlan.of(cells, setup.diseases, now, ahead)
    return Wanted(cells, weather_needed(setup, plan, Plan.of(setup, stations, now)), now, ahead)


def _variable_days(wanted: Wanted) -> int:
    return sum((wanted.now.date() - day).days + 1 for day in wanted.first_days.values())


def _check_sites(setup: Setup, cells: Cells, found: GridCheck) -> None:
    weather, sites = setup.config.weather, setup.sites
    lost = " or ".join(use for use in ("forecast", "fallback") if getattr(weather, use) == GRID)
    numbers = cells.index_at([s.latitude for s in sites], [s.longitude for s in sites])
    for site in (site for site, number in zip(sites, numbers, strict=True) if number < 0):
        where = f"{setup.config.sites}, row {site.row}"
        if site.station and site.station.source == GRID:
            found.problems.append(f"{where}: station: {OUTSIDE}")
        elif lost:
            found.warnings.append(
                f"{where}: {OUTSIDE}, so it may get no {lost}; widen [grid], or name another "
                "in [weather]"
            )
