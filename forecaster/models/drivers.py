"""Why a risk is what it is, in a grower's words and units."""

from dataclasses import dataclass

from forecaster.arrays import Floats
from forecaster.models.ensemble import Ensemble, Fields
from forecaster.models.predictor_table import PREDICTORS


@dataclass(frozen=True, slots=True)
class Driver:
    name: str
    value: float
    typical: float
    effect: float
    """How much higher the probability is than with the typical value; negative if lower."""

    def sentence(self, us_units: bool) -> str:
        label = PREDICTORS[self.name].measure.variable.label
        return f"{label}: {self.value:.0f}, against a typical {self.typical:.0f}"


def find_drivers(
    ensemble: Ensemble, typical: Floats, weather: Floats, fields: Fields
) -> list[tuple[Driver, ...]]:
    usual = weather.copy()
    usual[0] = typical[0]
    effects = ensemble.probability(weather, fields) - ensemble.probability(usual, fields)
    return [
        (Driver(ensemble.predictors[0], value, float(typical[0]), effect),)
        for value, effect in zip(weather[0].tolist(), effects.tolist(), strict=True)
    ]
