"""The grid's part of a night or a backfill. Whatever fails here is a fault, and stops no site."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

from sqlalchemy import Engine

from forecaster.errors import reporting_lack_of_memory
from forecaster.faults import Fault, Part
from forecaster.nightly.failures import cause_of
from forecaster.nightly.grid_run import GridPlan, score_grid
from forecaster.publish.site import SiteWriter
from forecaster.settings.setup import Setup
from forecaster.store.folder import DataFolder
from forecaster.store.grid_risk import drop_backfills_within, open_grid_risk, risk_folder
from forecaster.store.grid_weather import GridWeather
from forecaster.store.runs import CellCounts, Run, RunKind

log = logging.getLogger(__name__)

# Head blight reads the week after flowering.
_HINDSIGHT = timedelta(9)


@dataclass
class GridOutcome:
    counts: CellCounts | None = None
    """None unless the cells were scored."""
    faults: list[Fault] = field(default_factory=list)
