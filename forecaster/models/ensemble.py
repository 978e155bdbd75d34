"""From weather and a field's traits to the probability of an epidemic."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from forecaster.models.logit import expit, logit
from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.trees import Forest, Tree
from forecaster.weather.arrays import Bools, Floats, Ints

FIELD_INPUTS = ("resistance", "spring", "corn_residue", "winter_residue")


@dataclass(frozen=True, slots=True)
class Fields:
    """Wheat fields, as arrays by row."""

    resistance: Ints
    """Each one's `Resistance.rank`."""
    spring: Bools
    corn_residue: Bools

    def __len__(self) -> int:
        return len(self.spring)

    def subset(self, rows: Bools | Ints) -> Self:
        return type(self)(self.resistance[rows], self.spring[rows], self.corn_residue[rows])

    def inputs(self) -> dict[str, Floats]:
        """The numbers that a model sees, under the names in `FIELD_INPUTS`."""
        spring, residue = self.spring.astype(np.float64), self.corn_residue.astype(np.float64)
        values = (self.resistance.astype(np.float64), spring, residue, residue * (1 - spring))
        return dict(zip(FIELD_INPUTS, values, strict=True))


@dataclass(frozen=True)
class Member:
    """Log odds: an intercept, plus a slope on each input, plus the sum of the trees."""

    inputs: tuple[str, ...]
    """Weather predictors and `FIELD_INPUTS`, in the order of the trees' columns."""
    trees: tuple[Tree, ...]
    weight: float = 1.0
    intercept: float = 0.0
    slopes: tuple[float, ...] = ()
    """Empty for trees alone."""

    def __post_init__(self) -> None:
        if unknown := [n for n in self.inputs if n not in PREDICTORS and n not in FIELD_INPUTS]:
            raise ValueError(f"{unknown[0]!r} is not a predictor")
        if not {c for tree in self.trees for c in tree.column} <= set(range(len(self.inputs))):
            raise ValueError("a tree splits on a column that is not among the inputs")
        if len(self.slopes) not in (0, len(self.inputs)):
            raise ValueError("there must be a slope for each input, or none")
        if not self.weight > 0:
            raise ValueError("a member's weight must be above 0")

    @cached_property
    def _forests(self) -> list[Forest]:
        """Trees stand apart by what they ask of a field, to be scored once for all classes."""
        alike = defaultdict(list)
        for tree in self.trees:
            asked = {self.inputs[column] for column in tree.column}
            alike["resistance" in asked, bool(asked & {"spring", "winter_residue"})].append(tree)
        return [Forest(trees) for trees in alike.values()]

    def log_odds(self, inputs: Mapping[str, Floats]) -> Floats:
        columns = [inputs[name] for name in self.inputs]
        terms = [slope * columns[i] for i, slope in enumerate(self.slopes) if slope]
        terms += [forest.total(columns) for forest in self._forests]
        return np.asarray(sum(sorted(terms, key=np.size), self.intercept))


@dataclass(frozen=True)
class Calibration:
    """A straight line on the scale of log odds. The default changes nothing."""

    intercept: float = 0.0
    slope: float = 1.0

    def __post_init__(self) -> None:
        if not self.slope > 0:
            raise ValueError("a calibration's slope must be above 0")

    def apply(self, log_odds: Floats) -> Floats:
        return self.intercept + self.slope * log_odds

    def then(self, other: "Calibration") -> "Calibration":
        return Calibration(other.intercept + other.slope * self.intercept, other.slope * self.slope)


@dataclass(frozen=True)
class Ensemble:
    """The weighted mean of its members' probabilities, calibrated."""

    members: tuple[Member, ...]
    calibration: Calibration = Calibration()

    def __post_init__(self) -> None:
        if not self.predictors:
            raise ValueError("a model needs at least one weather predictor")

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        names = (name for member in self.members for name in member.inputs)
        return tuple(dict.fromkeys(name for name in names if name not in FIELD_INPUTS))

    def log_odds(self, weather: Floats, fields: Fields) -> Floats:
        """`weather` is (predictor, row). A row with any weather missing gives NaN."""
        inputs = dict(zip(self.predictors, weather, strict=True)) | fields.inputs()
        if len(self.members) == 1:
            log_odds = self.members[0].log_odds(inputs)
        else:
            total = sum(member.weight * expit(member.log_odds(inputs)) for member in self.members)
            log_odds = logit(np.asarray(total) / sum(member.weight for member in self.members))
        return np.where(np.isnan(weather).any(axis=0), np.nan, self.calibration.apply(log_odds))

    def probability(self, weather: Floats, fields: Fields) -> Floats:
        return expit(self.log_odds(weather, fields))
