"""The source that `[grid]` names, and the region's cells on its grid."""

from typing import cast

from forecaster.errors import InputError
from forecaster.settings.config import Config
from forecaster.settings.sites import station_files
from forecaster.sources.grids.noaa.source import NoaaGrid
from forecaster.sources.grids.open_meteo import OpenMeteoLattice
from forecaster.sources.grids.source import GridSource
from forecaster.sources.noaa import Noaa
from forecaster.sources.open_meteo import OpenMeteo
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import Geometry
from forecaster.weather.station import FILE, StationId


def grid_source(config: Config, stored: Geometry | None = None) -> GridSource | None:
    """None for simulated weather, which is written straight to the store.

    Files keep to the `stored` grid for as long as any of them has it.
    """
    grid = config.grid
    if grid and grid.kind == FILE:
        # Imported only now, since it brings pandas, which a run may not otherwise need.
        from forecaster.sources.grids.netcdf.source import NetcdfFiles

        paths = station_files(StationId.of(grid.source), grid.folder)
        return NetcdfFiles(grid.pattern, paths, grid.stamps == "start", stored)
    if grid and grid.kind == OpenMeteo.key:
        return OpenMeteoLattice(
            cast(OpenMeteo, config.feeds[OpenMeteo.key]), grid.bounds, grid.states
        )
    if grid and grid.kind == Noaa.key:
        return NoaaGrid(cast(Noaa, config.feeds[Noaa.key]))
    return None


def find_cells(config: Config, source: GridSource) -> Cells:
    assert config.grid
    cells = Cells.of(source.geometry(), config.grid.bounds, config.grid.states, source.own_land())
    if not len(cells):
        raise InputError(
            f"[grid]: {source.name} has no land there. Bounds are west, south, east and north, "
            "and west of Greenwich is negative."
        )
    return cells
