"""The words that describe a wheat field."""

from enum import StrEnum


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
