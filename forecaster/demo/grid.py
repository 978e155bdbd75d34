"""The demo's grid: the sites' own simulated weather, on a coarse lattice over their states."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import tomli_w
from pydantic import ValidationError

from forecaster.risk.cells import GridPlan
from forecaster.settings.grid import SIMULATED, GridSettings
from forecaster.settings.setup import Setup
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.arrays import Floats
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import LatLon
from forecaster.weather.record import HourlyRecord

STATES = ("IA", "IL", "IN", "KS", "MI", "MN", "MO", "ND", "NE", "OH", "SD", "WI")
STEP = 0.25
_LATTICE = LatLon(np.arange(35 + STEP / 2, 50, STEP), np.arange(-105 + STEP / 2, -80, STEP))


def with_grid(
    setup: Setup,
    data_dir: Path,
    now: datetime,
    weather_at: Callable[[Floats, Floats, date, int], HourlyRecord],
) -> Setup:
    """Stores the weather. Without the extra `grid`, the demo has its sites alone."""
    try:
        settings = GridSettings(source=SIMULATED, states=STATES)
    except ValidationError:
        return setup
    cells, ahead = Cells.of(_LATTICE, states=STATES), setup.config.weather.forecast_days
    first_day = min(GridPlan.of(cells, setup.diseases, now, ahead).first_days().values())
    last_day = now.date() + timedelta(ahead)
    weather = weather_at(
        cells.latitude, cells.longitude, first_day, (last_day - first_day).days + 1
    )
    store = GridWeather.of(data_dir, settings)
    store.create(cells)
    store.write(weather.window(first_day, (now.date() - first_day).days + 1).through(now))
    store.write(weather.window(now.date(), ahead + 1), issued=now)
    store.use_forecast(now)
    # So that `at` and `export grid` can be tried on the demo.
    with (setup.folder / "forecaster.toml").open("a", encoding="utf-8") as config:
        config.write("\n" + tomli_w.dumps({"grid": {"source": SIMULATED, "states": STATES}}))
    return replace(setup, config=setup.config.model_copy(update={"grid": settings}))
