"""What a disease says of a place, whatever the weather: such as that it was never tested there."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from forecaster.crops import CropField, Resistance, WheatType
from forecaster.diseases.protocol import Disease
from forecaster.weather.cells import Cells
from forecaster.weather.countries import country_at

MORE_THAN_A_BORDER = 0.05
"""A share of the cells. Those along a border may have their centres in the next country."""
# A time zone lies in one country. A model's record may also end at a parallel.
_BANDS_A_DEGREE = 2


class Remark(NamedTuple):
    caveats: tuple[str, ...]
    notes: tuple[str, ...]


class Remarks(NamedTuple):
    listed: list[Remark]
    of_cell: NDArray[np.uint8]

    def widespread(self) -> list[tuple[str, ...]]:
        """The caveats, or their absence, that hold for a fair part of the map."""
        counts = Counter[tuple[str, ...]]()
        for remark, count in zip(self.listed, np.bincount(self.of_cell).tolist(), strict=True):
            counts[remark.caveats] += count
        return [own for own, n in counts.items() if n > MORE_THAN_A_BORDER * len(self.of_cell)]


class Districts:
    """Cells of which a disease says the same. Asking it of every cell would take minutes."""

    def __init__(self, cells: Cells) -> None:
        self._cells = cells
        band = np.floor((cells.latitude + 90) * _BANDS_A_DEGREE).astype(np.int64)
        _, self._of_cell, sizes = np.unique(
            band * len(cells.zones) + cells.zone_number, return_inverse=True, return_counts=True
        )
        members = np.split(np.argsort(self._of_cell, kind="stable"), sizes.cumsum()[:-1])
        self._examples = [next(filter(self._is_ashore, own), own[0]) for own in members]

    def remarks(self, disease: Disease, variant: Mapping[str, str]) -> Remarks:
        fields = [self._field(cell, disease, variant) for cell in self._examples]
        said = [Remark(disease.place_caveats(f), disease.field_notes(f)) for f in fields]
        listed = list(dict.fromkeys(said))
        return Remarks(listed, np.array(list(map(listed.index, said)), np.uint8)[self._of_cell])

    def _is_ashore(self, cell: int) -> bool:
        cells = self._cells
        return bool(country_at(cells.latitude[cell].item(), cells.longitude[cell].item()))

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
