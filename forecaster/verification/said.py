"""What the nightly runs said of head blight while a field could be sprayed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from itertools import groupby

import numpy as np
from sqlalchemy import Connection

from forecaster.models.baseline import BASELINE_CUT_POINTS
from forecaster.models.levels import Level
from forecaster.store.risks import RiskRow, risks
from forecaster.store.season_risks import risks_between
from forecaster.training.labels import FHB

WARNING = Level.MODERATE
"""From this level a field counts as warned, as its subscribers are by default."""
# An applicator is booked about this long before.
BOOKED_BEFORE = timedelta(3)
NIGHTLY = ~risks.c.hindsight


class Unsaid(StrEnum):
    """Why a field with a flowering date has no level to be judged by."""

    NO_RUN = "no nightly run at flowering"
    OFF_SEASON = "taken to be out of season"
    NO_DATA = "no data at flowering"
    NO_BASELINE = "no level from the published model"


@dataclass(frozen=True, slots=True)
class Said:
    row: RiskRow
    """That of the day which is taken."""
    before: Level | None
    """On the day when applicators are booked."""
    highest: Level | None
    """In the spray window."""

    @property
    def level(self) -> Level:
        return level_of(self.row)

    @property
    def baseline(self) -> float | None:
        probability: float | None = self.row.facts.get("baseline_probability")
        return probability


def level_of(row: RiskRow) -> Level:
    return Level[row.level.upper()]


def baseline_level(probability: float | None) -> Level | None:
    return (
        None
        if probability is None
        else Level(BASELINE_CUT_POINTS.levels(np.array(probability)).item())
    )


def why_unsaid(said: Said | None) -> Unsaid | None:
    if said is None:
        return Unsaid.NO_RUN
    if said.level < Level.LOW:
        return Unsaid.NO_DATA if said.level is Level.NO_DATA else Unsaid.OFF_SEASON
    return Unsaid.NO_BASELINE if said.baseline is None else None


def said_at_flowering(
    connection: Connection, flowering: Mapping[str, date], spray_days: int
) -> dict[str, Said]:
    """By id, for the fields that a night scored then. A backfill's rows were never said."""
    spans = {id_: (d - BOOKED_BEFORE, d + timedelta(spray_days)) for id_, d in flowering.items()}
    rows = risks_between(connection, FHB, spans, NIGHTLY)
    return {id_: _said(list(own), flowering[id_]) for id_, own in groupby(rows, lambda r: r.site)}


def _said(rows: Sequence[RiskRow], flowering: date) -> Said:
    """Of the day itself; without a run then, the next that was in time, or else the last before."""
    window = [row for row in rows if row.day >= flowering]
    before = level_of(rows[0]) if rows[0].day == flowering - BOOKED_BEFORE else None
    return Said(window[0] if window else rows[-1], before, max(map(level_of, window), default=None))


def levels_on(connection: Connection, disease: str, days: Mapping[str, date]) -> dict[str, Level]:
    """What a night said of each site on a day of its own."""
    spans = {id_: (day, day) for id_, day in days.items()}
    return {row.site: level_of(row) for row in risks_between(connection, disease, spans, NIGHTLY)}
