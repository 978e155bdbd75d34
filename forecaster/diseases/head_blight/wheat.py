"""A field's wheat, durum or barley, as the model is given it."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from forecaster.crops import DURUM, WHEAT, CropField, Resistance, WheatType
from forecaster.diseases.dates import spring_wheat_planting
from forecaster.diseases.head_blight.facts import WheatField
from forecaster.diseases.layers import Variants
from forecaster.models.ensemble import Fields

SCORED_BEFORE_FLOWERING = timedelta(10)
SCORED_AFTER_FLOWERING = timedelta(21)

VARIANTS = Variants(
    tuple({"wheat_type": t.value, "resistance": r.value} for t in WheatType for r in Resistance),
    usual=Resistance.S.rank,
)


def wheat_field(field: CropField) -> WheatField:
    crop = field.small_grain or WHEAT
    # Most durum and barley is sown in spring, and most wheat is not.
    in_spring = spring_wheat_planting(field) or (crop != WHEAT and not field.planting)
    return WheatField(
        field.wheat_type or (WheatType.SPRING if in_spring else WheatType.WINTER),
        field.resistance or (Resistance.VS if crop == DURUM else Resistance.S),
        bool(field.corn_residue),
        tuple(n for n in ("wheat_type", "resistance", "corn_residue") if getattr(field, n) is None),
        crop,
        field.variety,
    )


def as_arrays(fields: Sequence[WheatField]) -> Fields:
    return Fields(
        np.array([field.resistance.rank for field in fields]),
        np.array([field.wheat_type is WheatType.SPRING for field in fields]),
        np.array([field.corn_residue for field in fields]),
    )


def wheat_arrays(fields: Sequence[CropField]) -> Fields:
    """A field that stands for many rows is read once."""
    distinct = {id(field): field for field in fields}
    numbers = {key: number for number, key in enumerate(distinct)}
    rows = np.array([numbers[id(field)] for field in fields])
    return as_arrays(list(map(wheat_field, distinct.values()))).subset(rows)


def as_every_variant(wheat: Fields) -> Fields:
    """With axes of type and class before the rows, in the order of `VARIANTS`."""
    spring = np.array([kind is WheatType.SPRING for kind in WheatType])
    return Fields(np.arange(len(Resistance))[:, None], spring[:, None, None], wheat.corn_residue)


def is_near_flowering(flowering: date, today: date) -> bool:
    return flowering - SCORED_BEFORE_FLOWERING <= today <= flowering + SCORED_AFTER_FLOWERING
