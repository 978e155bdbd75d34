"""Which fields' ratings say what head blight does to unsprayed wheat."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from pathlib import Path

from forecaster.crops import SMALL_GRAINS, WHEAT, CropField
from forecaster.diseases.head_blight.facts import FloweringBasis
from forecaster.training.trials import EPIDEMIC_SEVERITY
from forecaster.words import some_of

log = logging.getLogger(__name__)

FHB = "fhb"
# Wider than the days on which a spray ends advice: a field in doubt is better left out.
SPRAY_COUNTS_FROM, SPRAY_COUNTS_UNTIL = timedelta(-10), timedelta(21)
# Bleached spikelets take this long to show, so an earlier rating cannot rule an epidemic out.
SYMPTOMS_AFTER = timedelta(10)
# The model reads the week after flowering. With a wider spread it may be reading another week.
WIDEST_SPREAD = timedelta(8)


class Unfit(StrEnum):
    """Why a field is no trial. One with several reasons has the first."""

    OTHER_CROP = "not a small grain"
    SPRAYED = "sprayed"
    BARLEY_OR_DURUM = "barley or durum"
    UNRATED = "not rated"
    NO_SEVERITY = "incidence or DON, but no severity"
    NO_DATE = "no flowering date"
    RATED_EARLY = "rated too soon after flowering"
    LOOSE_DATE = "flowering date too uncertain"
    NO_WEATHER = "too little weather"


@dataclass(frozen=True, slots=True)
class Outcome:
    """What was done and found in a field."""

    crop: str
    flowering: date | None
    sprayed: bool
    severity: float | None
    otherwise_rated: bool
    rated_on: date | None = None

    def unfit(self) -> Unfit | None:
        if self.crop not in SMALL_GRAINS:
            return Unfit.OTHER_CROP
        if self.sprayed:
            return Unfit.SPRAYED
        if self.crop != WHEAT:
            return Unfit.BARLEY_OR_DURUM
        if self.severity is None:
            return Unfit.NO_SEVERITY if self.otherwise_rated else Unfit.UNRATED
        if self.flowering is None:
            return Unfit.NO_DATE
        early = self.rated_on and self.rated_on < self.flowering + SYMPTOMS_AFTER
        return Unfit.RATED_EARLY if early and self.severity < EPIDEMIC_SEVERITY else None


def protecting_sprays(field: CropField, flowering: date | None) -> list[date]:
    """Those that may have held head blight back. With no flowering date, any may have."""
    return [
        day
        for day in field.sprayed_against(FHB)
        if not flowering or SPRAY_COUNTS_FROM <= day - flowering <= SPRAY_COUNTS_UNTIL
    ]


def is_loose(basis: FloweringBasis | None, earliest: date | None, latest: date | None) -> bool:
    """Whether an estimated flowering date is too uncertain to pick the weather by."""
    if basis in (FloweringBasis.GIVEN, FloweringBasis.DEGREE_DAYS):
        return basis is FloweringBasis.DEGREE_DAYS
    return not (earliest and latest and latest - earliest <= WIDEST_SPREAD)


def fit_rows(path: Path, ids: Sequence[str], reasons: Sequence[Unfit | None]) -> list[int]:
    """The positions of those with no reason to be left out. A warning counts the others."""
    rows = [row for row, reason in enumerate(reasons) if reason is None]
    left_out = defaultdict(list)
    for id_, reason in zip(ids, reasons, strict=True):
        left_out[reason].append(id_)
    if len(rows) < len(ids):
        log.warning(
            "%s: trials in %s of its %s rows. Left out:", path, f"{len(rows):,}", f"{len(ids):,}"
        )
    for why in filter(left_out.get, Unfit):
        log.warning("  %s: %s (%s)", why, f"{len(left_out[why]):,}", some_of(left_out[why]))
    return rows
