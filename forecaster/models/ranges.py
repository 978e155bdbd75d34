"""The weather that a model learned from, and how far other weather lies from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.predictor_words import Theme, headline, is_familiar, theme_of
from forecaster.weather.arrays import Floats

# Among dozens of predictors, one is often a hair beyond its record. That is not worth a warning.
_MARGIN_IN_RANGES = 0.1


@dataclass(frozen=True)
class TrainingRange:
    """One predictor in the trials that the model learned from."""

    low: float
    typical: float
    high: float
    sd: float

    def __post_init__(self) -> None:
        if not (self.low <= self.typical <= self.high and self.sd > 0):
            raise ValueError("a range needs low <= typical <= high, and an sd above 0")

    def z_score(self, values: Floats) -> Floats:
        return (values - self.typical) / self.sd


def distance_from_typical(weather: Floats, ranges: Sequence[TrainingRange]) -> Floats:
    """Each row's mean squared z-score."""
    squares = (known.z_score(row) ** 2 for row, known in zip(weather, ranges, strict=True))
    return np.asarray(sum(squares) / len(ranges))


def find_unusual(
    names: Sequence[str], ranges: Sequence[TrainingRange], weather: Floats
) -> list[tuple[str, ...]]:
    """For each row, a sentence if some weather lies beyond all the trials', or none."""
    low, high = np.array([(known.low, known.high) for known in ranges]).T[..., None]
    margin = _MARGIN_IN_RANGES * (high - low)
    above, below = weather > high + margin, weather < low - margin
    beyond = {i: PREDICTORS[names[i]] for i in np.flatnonzero((above | below).any(axis=1)).tolist()}
    found: dict[int, dict[Theme, str]] = {}
    for i in sorted(beyond, key=lambda i: not is_familiar(beyond[i].measure)):
        theme = theme_of(beyond[i].measure)
        # Both are worded as humid or dry air, and one must not gainsay the other.
        theme = Theme.MOISTURE if theme is Theme.DEW_POINT else theme
        for is_above, rows in ((True, above[i]), (False, below[i])):
            phrase = headline(beyond[i], is_above)
            for row in np.flatnonzero(rows).tolist():
                found.setdefault(row, {}).setdefault(theme, phrase)
    notes: list[tuple[str, ...]] = [()] * weather.shape[1]
    for row, phrases in found.items():
        notes[row] = (
            "The weather is outside the range of the model's trials, so this is less certain: "
            f"{'; '.join(phrases.values())}.",
        )
    return notes
