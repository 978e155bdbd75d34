"""The posterior of one group, summed over nodes that follow it.

The nodes are nested: each value of the spread has its own range of t50, and each of those its own
range of alpha. So they keep their resolution along the thin, curved ridges that arise when counts
stop early or nearly all fall in two intervals. Unlike a sampler they also give the marginal
likelihood, by which the curves are compared.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import betaln

from forecaster.models.survival import count_log_likelihood
from forecaster.training.events.likelihood import (
    LOG_T50_RANGE,
    SPREAD_LIMITS,
    AlphaLikelihood,
    Likelihood,
)
from forecaster.training.events.priors import Priors
from forecaster.weather.arrays import Floats

# Between a sum and one with half its nodes, the largest change allowed in the log of the marginal
# likelihood, and in a mean as a share of its standard deviation.
TOLERANCE = 0.05

_NODES = 24, 48, 96
_SEARCH_NODES = 16
_SEARCH_ROUNDS = 12
# A range ends where the log density has fallen this far.
_NEGLIGIBLE = 12.0
# An empty group's curve is one under which this many responders would all have been seen.
_SEEN_IN_TIME = 5


@dataclass(frozen=True, eq=False)
class Draws:
    alpha: Floats
    t50: Floats
    spread: Floats


@dataclass(frozen=True, eq=False)
class _Axis:
    """Ranges from `low` to `high`, one for each node of the axes outside this one."""

    low: Floats
    high: Floats

    def nodes(self, count: int) -> Floats:
        """The middles of `count` equal cells, on a new last axis."""
        return self.low[..., None] + self.step(count) * (np.arange(count) + 0.5)

    def step(self, count: int) -> Floats:
        return (self.high - self.low)[..., None] / count

    def narrowed(self, log_density: Callable[[Floats], Floats]) -> "_Axis":
        """The part of each range that holds its mass."""
        axis = self
        for _ in range(_SEARCH_ROUNDS):
            values = log_density(axis.nodes(_SEARCH_NODES))
            holds_mass = values >= values.max(axis=-1, keepdims=True) - _NEGLIGIBLE
            below = np.maximum(holds_mass.argmax(axis=-1) - 0.5, 0)
            above = np.maximum(holds_mass[..., ::-1].argmax(axis=-1) - 0.5, 0)
            step = axis.step(_SEARCH_NODES)[..., 0]
            axis = _Axis(axis.low + below * step, axis.high - above * step)
            if np.all(below + above < _SEARCH_NODES / 2):
                break
        return axis


@dataclass(frozen=True, eq=False)
class PosteriorMass:
    """The posterior's mass as (spread, t50, alpha). See `_t50` for the meaning of `offset`."""

    centre: float
    log_spread: _Axis
    offset: _Axis
    alpha: _Axis
    weights: Floats
    log_evidence: float

    def draw(self, count: int, random: np.random.Generator) -> Draws:
        """Each cell gets its share of the draws, placed at random within it."""
        nodes = len(self.weights)
        running = self.weights.cumsum()
        shares = (random.permutation(count) + random.random(count)) / count
        drawn = np.unravel_index(running.searchsorted(shares * running[-1]), self.weights.shape)
        log_spread, offset, alpha = (
            axis.low[drawn[:depth]]
            + (axis.high - axis.low)[drawn[:depth]] * (drawn[depth] + random.random(count)) / nodes
            for depth, axis in enumerate((self.log_spread, self.offset, self.alpha))
        )
        spread = np.exp(log_spread)
        return Draws(alpha, _t50(self.centre, spread, offset), spread)

    def peak(self) -> tuple[float, float]:
        """The t50 and spread of the heaviest cell."""
        nodes = len(self.weights)
        row, column = divmod(int(self.weights.sum(axis=2).argmax()), nodes)
        spread = np.exp(self.log_spread.nodes(nodes)[row])
        offset = self.offset.nodes(nodes)[row, column]
        return float(_t50(self.centre, spread, offset)), float(spread)

    def change_from(self, coarser: "PosteriorMass") -> float:
        (means, sds), (coarse_means, _) = self._moments(), coarser._moments()
        shifts = abs(means - coarse_means) / sds
        return float(np.max([abs(self.log_evidence - coarser.log_evidence), *shifts]))

    def _moments(self) -> tuple[Floats, Floats]:
        nodes = len(self.weights)
        log_spread = self.log_spread.nodes(nodes)
        log_t50 = np.log(_t50(1, np.exp(log_spread)[:, None], self.offset.nodes(nodes)))
        of_curve = self.weights.sum(axis=2)
        pairs = [
            (of_curve.sum(axis=1), log_spread),
            (of_curve, log_t50),
            (self.weights, self.alpha.nodes(nodes)),
        ]
        means = np.array([np.sum(weights * values) for weights, values in pairs])
        variances = [np.sum(w * (v - mean) ** 2) for (w, v), mean in zip(pairs, means, strict=True)]
        return means, np.sqrt(variances) + 1e-300


def integrate(
    likelihood: Likelihood, priors: Priors, duration: float
) -> tuple[PosteriorMass, float]:
    """The posterior, and its change at the last refinement, to be held against `TOLERANCE`."""
    integrand = _Integrand(likelihood, priors, duration)
    log_spread = _Axis(*map(np.asarray, np.log(SPREAD_LIMITS))).narrowed(integrand.rough_mass)
    cells = integrand.cells(log_spread, _NODES[0])
    for nodes in _NODES[1:]:
        coarser, cells = cells, integrand.cells(log_spread, nodes)
        change = cells.change_from(coarser)
        if change <= TOLERANCE:
            break
    return cells, change


def _t50(centre: float, spread: Floats, offset: Floats) -> Floats:
    """Steps of `offset` are fine near the centre, the more so for a steep curve, and widen away."""
    t50: Floats = centre * np.exp(_stride(spread) * np.sinh(offset))
    return t50


def _stride(spread: Floats) -> Floats:
    return spread / (1 + spread)


class _Integrand:
    def __init__(self, likelihood: Likelihood, priors: Priors, duration: float) -> None:
        self._likelihood, self._priors, self._duration = likelihood, priors, duration
        self._centre = likelihood.counts.rough_half_time()

    def rough_mass(self, log_spread: Floats) -> Floats:
        """The log of the mass at each spread, nearly enough to find where it lies."""
        offset = self._offsets(log_spread)
        density = self._at_best_alpha(log_spread, offset.nodes(_SEARCH_NODES))
        mass: Floats = np.logaddexp.reduce(density, axis=-1) + np.log(offset.high - offset.low)
        return mass

    def cells(self, log_spread: _Axis, nodes: int) -> PosteriorMass:
        offset = self._offsets(log_spread.nodes(nodes))
        timing, rest = self._parts(log_spread.nodes(nodes), offset.nodes(nodes))
        alpha = _Axis(np.zeros(timing.shape), np.ones(timing.shape)).narrowed(rest.log)
        areas = log_spread.step(nodes) * offset.step(nodes) * alpha.step(nodes)[..., 0]
        log_mass = rest.log(alpha.nodes(nodes)) + (timing + np.log(areas))[..., None]
        # Far below the peak, exp would only make denormal numbers, slowly.
        mass = np.exp(np.maximum(log_mass - log_mass.max(), -100))
        log_evidence = log_mass.max() + np.log(mass.sum()) - betaln(*self._priors.alpha)
        return PosteriorMass(
            self._centre, log_spread, offset, alpha, mass / mass.sum(), float(log_evidence)
        )

    def _offsets(self, log_spread: Floats) -> _Axis:
        reach = np.arcsinh(LOG_T50_RANGE / _stride(np.exp(log_spread)))
        return _Axis(-reach, reach).narrowed(lambda offset: self._at_best_alpha(log_spread, offset))

    def _at_best_alpha(self, log_spread: Floats, offset: Floats) -> Floats:
        timing, rest = self._parts(log_spread, offset)
        return timing + rest.log(rest.mode())[..., 0]

    def _parts(self, log_spread: Floats, offset: Floats) -> tuple[Floats, AlphaLikelihood]:
        spread = np.exp(log_spread)[:, None]
        t50 = _t50(self._centre, spread, offset)
        timing, rest = self._likelihood.parts(t50, spread)
        prior = self._priors.log_density(t50, spread, self._duration)
        if not rest.events and rest.unseen.size:
            # Nothing responded. "All will, later" would fit as well as "none will" and put alpha
            # near a half, so the experiment is taken to have been long enough to see a response.
            prior = prior + count_log_likelihood(_SEEN_IN_TIME, rest.fractions[..., -1:])
        jacobian = np.log(_stride(spread) * np.cosh(offset))
        return timing + prior + jacobian, rest.with_prior(*self._priors.alpha)
