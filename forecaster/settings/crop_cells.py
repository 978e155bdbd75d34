"""What a row of the sites file grows, from its own cells and the table of varieties."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from forecaster.crops import DURUM, SMALL_GRAINS, WHEAT, Resistance, WheatType, crop_named
from forecaster.settings.crop_words import Grain, follows_corn, grain_named
from forecaster.settings.varieties import Varieties
from forecaster.tables.kinds import NO_VALUE
from forecaster.tables.names import quoted

CROP_COLUMNS = ("crop", "wheat_type", "resistance", "corn_residue", "variety", "previous_crop")


@dataclass(frozen=True, slots=True)
class Doubt:
    """An empty cell that another should have filled, and did not for sure."""

    cause: str
    column: str
    """The one to fill."""
    meanwhile: str
    is_fault: bool = False

    @property
    def text(self) -> str:
        return f"{self.cause}. Until {self.column} is given, {self.meanwhile}"


@dataclass(frozen=True, slots=True)
class Grown:
    crop: str | None
    wheat_type: WheatType | None
    resistance: Resistance | None
    corn_residue: bool | None
    variety: str
    previous_crop: str
    problems: tuple[str, ...]
    doubts: tuple[Doubt, ...]


def grown_in(cells: Mapping[str, Any], crops: Collection[str], varieties: Varieties) -> Grown:
    """`cells` are those of `CROP_COLUMNS`. One that is filled wins over what another implies."""
    problems: list[str] = []
    doubts: list[Doubt] = []
    grain = _own_grain(cells["crop"], cells["wheat_type"] or Grain(), problems)
    variety, before = _text(cells["variety"]), _text(cells["previous_crop"])
    resistance, residue = cells["resistance"], cells["corn_residue"]
    is_small_grain = grain.crop in (None, *SMALL_GRAINS)
    if variety and is_small_grain:
        found = varieties.find(variety, grain)
        variety, cause = found.name, f"variety: {quoted(variety)} {found.doubt}"
        if found.doubt and not resistance:
            taken = f"it is taken as {found.resistance}" if found.resistance else "it is assumed"
            doubts.append(Doubt(cause, "resistance", taken, found.is_fault))
        elif found.is_fault and not (grain.wheat_type or found.grain.wheat_type):
            doubts.append(Doubt(cause, "wheat_type", "it is assumed"))
        resistance = resistance or found.resistance
        grain = Grain(_crop(grain.crop, found.grain), grain.wheat_type or found.grain.wheat_type)
    if before and residue is None and is_small_grain:
        try:
            if (residue := follows_corn(before)) is None:
                cause = f"previous_crop: {quoted(before)} is not a crop that is known"
                doubts.append(Doubt(cause, "corn_residue", "none is assumed"))
        except ValueError as error:
            problems.append(f"previous_crop: {quoted(before)} {error}")
    crop = grain.crop
    if crop and crop not in (known := sorted(set(map(crop_named, crops)))):
        written = crop if crop in SMALL_GRAINS else cells["crop"]
        problems.append(f"crop: {written!r} is not one of {', '.join(known)}, or empty")
        crop = None
    return Grown(
        crop, grain.wheat_type, resistance, residue, variety, before, tuple(problems), tuple(doubts)
    )


def _own_grain(text: str | None, typed: Grain, problems: list[str]) -> Grain:
    if text is None or text.casefold() == "both":
        return Grain(_crop(None, typed), typed.wheat_type)
    named = grain_named(text) or Grain(crop_named(text))
    crop = _crop(named.crop or WHEAT, typed)
    if named.wheat_type and typed.wheat_type not in (None, named.wheat_type):
        problems.append(
            f"the crop is {named.wheat_type} {crop}, but wheat_type is {typed.wheat_type}"
        )
    elif crop in SMALL_GRAINS and typed.crop not in (None, WHEAT, crop):
        problems.append(f"the crop is {crop}, but wheat_type is {typed.crop}")
    return Grain(crop, named.wheat_type or typed.wheat_type)


def _crop(own: str | None, implied: Grain) -> str | None:
    """Durum is a wheat. A place that stands for wheat and maize keeps its maize beside a wheat."""
    if own is None:
        return None if implied.crop == WHEAT else implied.crop
    return DURUM if (own, implied.crop) == (WHEAT, DURUM) else own


def _text(cell: str | None) -> str:
    return "" if cell is None or cell.casefold() in NO_VALUE else " ".join(cell.split())
