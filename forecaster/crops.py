"""What is known of a field and its crop."""

from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from enum import StrEnum
from functools import lru_cache

WHEAT, DURUM, BARLEY, MAIZE = "wheat", "durum", "barley", "maize"
SMALL_GRAINS = WHEAT, DURUM, BARLEY
HARVESTED = 100
"""The position of the last stage of any crop."""
_OTHER_NAMES = {
    DURUM: ("durum wheat",),
    MAIZE: ("corn",),
    "soybean": ("soybeans", "soy", "soya", "soy bean", "soy beans", "soya bean", "soya beans"),
    "potato": ("potatoes",),
    "tomato": ("tomatoes",),
    "sugar beet": ("sugar beets", "sugarbeet", "sugarbeets", "beet", "beets"),
}
_CROPS = {name: crop for crop, names in _OTHER_NAMES.items() for name in names}


@lru_cache(maxsize=256)
def crop_named(name: str) -> str:
    """Our name for a crop, from any that people use."""
    name = " ".join(name.casefold().replace("_", " ").replace("-", " ").split())
    return _CROPS.get(name, name)


class WheatType(StrEnum):
    WINTER = "winter"
    SPRING = "spring"


class Resistance(StrEnum):
    """Cultivar classes for Fusarium head blight, the most susceptible first."""

    VS = "VS"
    S = "S"
    MS = "MS"
    MR = "MR"

    @property
    def rank(self) -> int:
        """Its position, from 0 for very susceptible, by which models and arrays know it."""
        return _RANKS[self]

    @property
    def description(self) -> str:
        return _DESCRIPTIONS[self]


_RANKS = {resistance: rank for rank, resistance in enumerate(Resistance)}
_DESCRIPTIONS = {
    Resistance.VS: "very susceptible",
    Resistance.S: "susceptible",
    Resistance.MS: "moderately susceptible",
    Resistance.MR: "moderately resistant",
}


@dataclass(frozen=True, slots=True)
class ScoutingVisit:
    """Of `heads` seen on `day`, `flowering` had begun to flower."""

    day: date
    heads: int
    flowering: int

    def __post_init__(self) -> None:
        if self.heads < 1 or not 0 <= self.flowering <= self.heads:
            raise ValueError(f"{self.flowering} of {self.heads} heads cannot be flowering")


@dataclass(frozen=True, slots=True)
class Stage:
    """A growth stage: a span of positions, which for small grains are Zadoks's codes."""

    crop: str
    name: str
    """As a scout would write it, such as "Feekes 10.1" or "boot"."""
    first: int
    last: int

    @property
    def text(self) -> str:
        """With its crop, so that it is read the same at any site that grows it."""
        return f"{self.crop} {self.name}"


@dataclass(frozen=True, slots=True)
class StageReport:
    day: date
    stage: Stage


@dataclass(frozen=True, slots=True)
class Rating:
    """How much disease was found. None was not measured."""

    day: date
    diseases: frozenset[str] = frozenset()
    """Their keys; with none, head blight in a small grain."""
    severity: float | None = None
    """In % of the whole field's heads or leaves: for head blight, its index."""
    incidence: float | None = None
    """In % of heads or plants."""
    don: float | None = None
    """Deoxynivalenol in the grain, in ppm."""


@dataclass(frozen=True, slots=True)
class Spraying:
    day: date
    against: frozenset[str] = frozenset()
    """The keys of the diseases; with none, any."""


@dataclass(frozen=True, slots=True, kw_only=True)
class CropField:
    """A place and its crop, as the disease models see them. None is not known."""

    latitude: float
    longitude: float
    zone: tzinfo
    crop: str | None = None
    """Without one, the place stands for both wheat and maize."""
    wheat_type: WheatType | None = None
    resistance: Resistance | None = None
    corn_residue: bool | None = None
    flowering: date | None = None
    planting: date | None = None
    emergence: date | None = None
    irrigated: bool | None = None
    row_spacing_cm: float | None = None
    scouting: tuple[ScoutingVisit, ...] = ()
    stages: tuple[StageReport, ...] = ()
    sprays: tuple[Spraying, ...] = ()
    variety: str = ""
    previous_crop: str = ""

    @property
    def is_placed(self) -> bool:
        """A field that is described by arguments may have no place."""
        return bool(self.latitude or self.longitude)

    def today(self, now: datetime) -> date:
        return now.astimezone(self.zone).date()

    @property
    def crops(self) -> tuple[str, ...]:
        return (WHEAT, MAIZE) if self.crop is None else (crop_named(self.crop),)

    @property
    def small_grain(self) -> str | None:
        return crop if (crop := self.crops[0]) in SMALL_GRAINS else None

    def grows(self, crop: str) -> bool:
        """Durum is a wheat."""
        if self.crop is None:
            return crop in (WHEAT, MAIZE)
        crop, own = crop_named(crop), crop_named(self.crop)
        return crop == own or (crop, own) == (WHEAT, DURUM)

    def planting_of(self, crop: str) -> date | None:
        """Where the place stands for both crops, its planting date is the maize's."""
        return self.planting if self.grows(crop) and (self.crop or crop == MAIZE) else None

    def sprayed_against(self, disease: str) -> list[date]:
        return sorted(s.day for s in self.sprays if not s.against or disease in s.against)
