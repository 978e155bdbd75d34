"""The source that `[grid]` names, and the region's cells on its grid."""

from forecaster.errors import InputError
from forecaster.settings.config import Config
from forecaster.sources.grids.source import GridSource
from forecaster.weather.cells import Cells


def grid_source(config: Config) -> GridSource | None:
    """None for simulated weather, which is written straight to the store."""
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
