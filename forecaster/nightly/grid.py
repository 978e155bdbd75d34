"""The grid's part of a night or a backfill. Whatever fails here is a fault, and stops no site."""

import logging
from dataclasses import dataclass, field
from datetime import timedelta

from forecaster.faults import Fault
from forecaster.store.runs import CellCounts

log = logging.getLogger(__name__)

# Head blight reads the week after flowering.
_HINDSIGHT = timedelta(9)


@dataclass
class GridOutcome:
    counts: CellCounts | None = None
    """None unless the cells were scored."""
    faults: list[Fault] = field(default_factory=list)
