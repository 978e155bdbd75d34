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
    def description(self) -> str:
        return _DESCRIPTIONS[self]


_DESCRIPTIONS = {
    Resistance.VS: "very susceptible",
    Resistance.S: "susceptible",
    Resistance.MS: "moderately susceptible",
    Resistance.MR: "moderately resistant",
}
