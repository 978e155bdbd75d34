"""A wheat field whose risk is followed, and what any result says of it."""

from collections.abc import Hashable
from functools import lru_cache
from typing import TypeVar, cast

from forecaster.crops import CropField
from forecaster.diseases.about import About
from forecaster.diseases.head_blight.facts import NO_RATES, WheatFacts
from forecaster.diseases.head_blight.record import place_warning
from forecaster.diseases.head_blight.scoring import Crop
from forecaster.diseases.head_blight.timing import Standing
from forecaster.diseases.head_blight.wheat import wheat_field
from forecaster.diseases.risk import Risk
from forecaster.models.fhb import FhbModel
from forecaster.models.levels import Level

Value = TypeVar("Value", bound=Hashable)
_first_seen = lru_cache(maxsize=4096)(lambda value: value)


def shared(value: Value) -> Value:
    """An equal object made earlier. A run keeps every field's result, and many parts recur."""
    return cast(Value, _first_seen(value))


class Case:
    """`row` is the field's in the batch's weather."""

    def __init__(self, about: About, model: FhbModel, field: CropField, row: int) -> None:
        self.about, self.row = about, row
        self.wheat = shared(wheat_field(field))
        self.cultivar = self.wheat.resistance.rank
        self.crop = Crop.of(row, self.wheat)
        self.place = place_warning(model, field)
        self.last_scored: tuple[object, Risk] | None = None
        """All that its last value rested on, and the result."""

    def facts(
        self,
        standing: Standing,
        baseline: float | None = None,
        baseline_level: Level | None = None,
        rates: tuple[float | None, ...] = NO_RATES,
    ) -> WheatFacts:
        dated = standing.basis, standing.flowering_range, standing.last_report
        rates = NO_RATES if self.place.caveats else rates
        return WheatFacts(self.wheat, *dated, baseline, baseline_level, rates)

    def unscored(self, standing: Standing, level: Level, reason: str) -> Risk:
        return Risk(
            self.about,
            level,
            reason,
            place_caveats=self.place.caveats,
            notes=standing.notes,
            window=standing.window,
            variant=self.cultivar,
            facts=self.facts(standing),
            settled=standing.settled,
            stage=self.wheat.stage,
        )
