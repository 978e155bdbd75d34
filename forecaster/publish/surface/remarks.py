"""What a disease says of a place, whatever the weather: such as that it was never tested there."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from forecaster.crops import CropField, Resistance, WheatType
from forecaster.diseases.protocol import Disease
from forecaster.weather.cells import Cells

# A time zone lies in one country. A model's record may also end at a parallel.
_BANDS_A_DEGREE = 2


class Remark(NamedTuple):
    caveats: tuple[str, ...]
    notes: tuple[str, ...]


class Districts:
    """Cells of which a disease says the same. Asking it of every cell would take minutes."""

    def __init__(self, cells: Cells) -> None:
        self._cells = cells
        band = np.floor((cells.latitude + 90) * _BANDS_A_DEGREE).astype(np.int64)
        _, self.of_cell, sizes = np.unique(
            band * len(cells.zones) + cells.zone_number, return_inverse=True, return_counts=True
        )
        # One from the middle, since a cell on a coast or border may have its centre beyond it.
        self._examples = np.argsort(self.of_cell, kind="stable")[sizes.cumsum() - 1 - sizes // 2]

    def remarks(self, disease: Disease, variant: Mapping[str, str]) -> "Remarks":
        fields = [self._field(cell, disease, variant) for cell in self._examples.tolist()]
        said = [
            Remark(getattr(disease, "place_caveats", lambda _: ())(f), disease.field_notes(f))
            for f in fields
        ]
        listed = list(dict.fromkeys(said))
        return Remarks(listed, np.array(list(map(listed.index, said)), np.uint8)[self.of_cell])

    def _field(self, cell: int, disease: Disease, variant: Mapping[str, str]) -> CropField:
        """With what the reader chooses, so that only the rest is said to be assumed."""
        cells = self._cells
        return CropField(
            latitude=cells.latitude[cell].item(),
            longitude=cells.longitude[cell].item(),
            zone=cells.zones[cells.zone_number[cell]],
            crop=disease.about.crop,
            wheat_type=WheatType(variant["wheat_type"]) if "wheat_type" in variant else None,
            resistance=Resistance(variant["resistance"]) if "resistance" in variant else None,
        )


class Remarks(NamedTuple):
    listed: list[Remark]
    of_cell: np.ndarray
