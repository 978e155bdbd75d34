"""Why a risk is what it is.

All the predictors of temperature make one driver, and so do those of moisture, so that no two
drivers can seem to contradict each other. Its effect is how far the probability would move if all
of them were typical: at the median of the trials. One is quoted, from the days that did most.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from forecaster.crops import Resistance
from forecaster.models import predictor_words as words
from forecaster.models.ensemble import Ensemble, Fields
from forecaster.models.measures import Predictor
from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.predictor_words import Theme
from forecaster.models.ranges import TrainingRange
from forecaster.weather.arrays import Floats, Ints

_MOST_DRIVERS = 3
_LEAST_EFFECT = 0.01
# Nearer to typical than this, a quoted value would look the same as the typical one.
_LEAST_Z_SCORE = 0.4
_PREFERENCE_FOR_FAMILIAR = 3.0
_PREFERENCE_FOR_QUOTABLE = 3.0
_TRIALS = "the model's trials"
_CULTIVARS = [f"{r.description} cultivar, compared with a susceptible one" for r in Resistance]
_USUAL_CLASS = list(Resistance).index(Resistance.S)

Group = tuple[int, ...]
"""Predictors, by their places."""


class Driver(NamedTuple):
    name: str
    """A predictor, `resistance` or `corn_residue`."""
    value: float
    typical: float
    effect: float
    """How much higher the probability is than it would be if typical; negative if lower."""

    def sentence(self, us_units: bool) -> str:
        """What the weather was and when, with its figure beside that of the trials."""
        if self.name == "resistance":
            return _CULTIVARS[int(self.value)]
        if self.name == "corn_residue":
            return "corn residue in the field"
        return _weather_sentence(self.name, self.value, self.typical, us_units)


# A station's sites share its values, and the store, the feed and the site's file each quote them.
@lru_cache(maxsize=8192)
def _weather_sentence(name: str, value: float, typical: float, us_units: bool) -> str:
    return _wording(name, value > typical, typical, us_units)(value)


@lru_cache(maxsize=1024)
def _wording(name: str, above: bool, typical: float, us_units: bool) -> Callable[[float], str]:
    predictor = PREDICTORS[name]
    measure, headline = predictor.measure, words.headline(predictor, above)
    if not words.is_quotable(measure):
        return lambda _: f"{headline}, compared with {_TRIALS}"
    # A total of hours would puzzle: a week's window takes in both its ends, and so has 192.
    days = predictor.last_day - predictor.first_day + 1
    usual = f"against {words.amount(measure, typical, us_units, days)} in {_TRIALS}"
    return lambda value: f"{headline}: {words.reading(measure, value, us_units, days)}, {usual}"


def find_drivers(
    ensemble: Ensemble, ranges: Sequence[TrainingRange], weather: Floats, fields: Fields
) -> list[tuple[Driver, ...]]:
    """Up to three for each row, the strongest first. A row with missing weather has none."""
    names = (*ensemble.predictors, "resistance", "corn_residue")
    typical = [*(known.typical for known in ranges), float(_USUAL_CLASS), 0.0]
    values = np.vstack([weather, fields.resistance, fields.corn_residue])
    candidates = _candidates(ensemble, ranges, weather, fields)
    quoted, effects = map(np.array, zip(*candidates, strict=True))
    strongest = np.argsort(-np.abs(effects), axis=0, kind="stable")[:_MOST_DRIVERS]
    quoted, effects = (np.take_along_axis(a, strongest, axis=0) for a in (quoted, effects))
    shown = np.take_along_axis(values, quoted, axis=0)
    return [
        tuple(
            Driver(names[i], value, typical[i], effect)
            for i, value, effect in zip(*row, strict=True)
            if abs(effect) >= _LEAST_EFFECT
        )
        for row in zip(quoted.T.tolist(), shown.T.tolist(), effects.T.tolist(), strict=True)
    ]


def _candidates(
    ensemble: Ensemble, ranges: Sequence[TrainingRange], weather: Floats, fields: Fields
) -> Iterator[tuple[Ints, Floats]]:
    """For each possible driver, the input to quote and the effect, by row."""
    predictors = [PREDICTORS[name] for name in ensemble.predictors]
    kinds = _groups(ensemble.predictors)
    wholes = [tuple(chain.from_iterable(groups)) for groups in kinds]
    sets = list(dict.fromkeys(chain(wholes, *kinds)))
    *by_weather, by_class, by_residue = _effects(ensemble, ranges, weather, fields, sets)
    effect_of = dict(zip(sets, by_weather, strict=True))

    for groups, whole in zip(kinds, wholes, strict=True):
        effect, quoted, shares = effect_of[whole], [], []
        for group in groups:
            fitness = np.array(
                [_fitness(predictors[i], ranges[i].z_score(weather[i]), effect) for i in group]
            )
            quoted.append(np.take(group, fitness.argmax(axis=0)))
            shares.append(effect_of[group] * np.sign(effect) * fitness.any(axis=0))
        yield np.choose(np.argmax(shares, axis=0), quoted), effect * (np.max(shares, axis=0) > 0)
    for i, effect in enumerate((by_class, by_residue), start=len(predictors)):
        yield np.full(len(fields), i), effect


def _effects(
    ensemble: Ensemble,
    ranges: Sequence[TrainingRange],
    weather: Floats,
    fields: Fields,
    sets: Sequence[Group],
) -> Floats:
    """The effect of each set of predictors, then of the class and of residue, in one scoring."""
    cases, typical = len(sets) + 3, np.array([known.typical for known in ranges])
    usual = np.repeat(weather[:, None], cases, axis=1)
    for case, group in enumerate(sets, start=1):
        usual[group, case] = typical[group, None]
    every = fields.subset(np.tile(np.arange(len(fields)), cases))
    every.resistance.reshape(cases, -1)[-2] = _USUAL_CLASS
    every.corn_residue.reshape(cases, -1)[-1] = False
    probability = ensemble.probability(usual.reshape(len(weather), -1), every).reshape(cases, -1)
    return np.asarray(probability[0] - probability[1:])


@cache
def _groups(names: tuple[str, ...]) -> list[list[Group]]:
    """For temperature and for moisture, the predictors that rise and fall together.

    Those are of one theme and period: weeks before flowering, up to it, or after it.
    """
    kinds: dict[bool, dict[object, list[int]]] = defaultdict(lambda: defaultdict(list))
    for i, predictor in enumerate(map(PREDICTORS.__getitem__, names)):
        theme = words.theme_of(predictor.measure)
        long_before = theme is Theme.TEMPERATURE and predictor.last_day <= -10
        kinds[theme is Theme.TEMPERATURE][theme, long_before, predictor.first_day >= 0].append(i)
    return [list(map(tuple, groups.values())) for groups in kinds.values()]


def _fitness(predictor: Predictor, z_score: Floats, effect: Floats) -> Floats:
    """How well a predictor would explain its driver's effect. Dry weather explains no rise."""
    measure = predictor.measure
    sign = 1 if words.theme_of(measure) is Theme.DEW_POINT else words.wetness_sign(measure)
    distance = z_score * sign * np.sign(effect) if sign else np.abs(z_score)
    preference = _PREFERENCE_FOR_FAMILIAR if words.is_familiar(measure) else 1.0
    preference *= _PREFERENCE_FOR_QUOTABLE if words.is_quotable(measure) else 1.0
    return np.where(distance >= _LEAST_Z_SCORE, distance * preference, 0.0)
