"""What head blight's words mean, for a reader who is no pathologist."""

import re
from dataclasses import dataclass

from forecaster.diseases.head_blight.facts import HEAD_EMERGENCE
from forecaster.diseases.risk import Driver

STAGES = {
    "flowering": "Feekes 10.5.1, when yellow anthers first show at the middle of half the main "
    "heads. It is the best time to spray.",
    HEAD_EMERGENCE: "Feekes 10.5, when half the main heads of barley are fully out of the boot. "
    "It is the best time to spray.",
}
TERMS = {
    "epidemic": "Head blight (scab) on 10% or more of all the spikelets in a field that is not "
    "sprayed.",
    "the model's trials": "The field trials that it learned from. A figure from them is their "
    "middle value, not what is normal where you are.",
}
_TIMED_FROM = re.compile(r"\b(before|after|around|estimated) flowering\b")


def timed_from(stage: str, text: str) -> str:
    """The model counts its days from flowering, and in barley from head emergence."""
    return _TIMED_FROM.sub(rf"\1 {stage}", text) if stage == HEAD_EMERGENCE else text


@dataclass(frozen=True, slots=True)
class _BarleyDriver:
    driver: Driver

    @property
    def effect(self) -> float:
        return self.driver.effect

    def sentence(self, us_units: bool) -> str:
        return timed_from(HEAD_EMERGENCE, self.driver.sentence(us_units))


def drivers_timed_from(stage: str, drivers: tuple[Driver, ...]) -> tuple[Driver, ...]:
    return tuple(map(_BarleyDriver, drivers)) if stage == HEAD_EMERGENCE else drivers
