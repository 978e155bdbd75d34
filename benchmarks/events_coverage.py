"""How often the 90% intervals of `fit-events` hold the truth, in seeded simulated experiments.

    python benchmarks/events_coverage.py [EXPERIMENTS]

Times are drawn with NumPy's own generators, not from the curves that are being tested.
"""

import sys
import time

import numpy as np

from forecaster.training.events import Counts, Curve, fit_events

SEED = 2020
LOOKS = np.arange(0, 14.5, 0.5)
LOG_2 = np.log(2)


def simulate(curve: Curve, random: np.random.Generator) -> tuple[Counts, dict[str, float]]:
    """50 to 300 seeds, looked at twice a day for two weeks, and the parameters behind them."""
    seeds = random.integers(50, 301)
    truth = {"alpha": random.uniform(0.3, 0.95), "t50": random.uniform(3, 9)}
    steepness, t50 = random.uniform(4, 12), truth["t50"]
    if curve is Curve.GOMPERTZ:
        truth["B"] = steepness / t50
        truth["C"] = t50 + np.log(LOG_2) / truth["B"]
        times = random.gumbel(truth["C"], 1 / truth["B"], seeds)
    elif curve is Curve.LOG_LOGISTIC:
        truth["slope"] = steepness
        times = np.exp(random.logistic(np.log(t50), 1 / steepness, seeds))
    else:
        truth |= {"shape": steepness, "scale": t50 / LOG_2 ** (1 / steepness)}
        times = truth["scale"] * random.weibull(steepness, seeds)
    times[random.random(seeds) > truth["alpha"]] = np.inf
    count = np.bincount(LOOKS[1:].searchsorted(times), minlength=len(LOOKS))
    return Counts.from_rows(LOOKS, [*LOOKS[1:], np.inf], count), truth


def coverage(curve: Curve, experiments: int, curve_is_known: bool = True) -> dict[str, float]:
    """The share of intervals that hold each parameter, and of fits that converged."""
    random = np.random.default_rng([SEED, list(Curve).index(curve)])
    hits: dict[str, list[bool]] = {}
    for _ in range(experiments):
        counts, truth = simulate(curve, random)
        fit = fit_events({"all": counts}, curve if curve_is_known else None)
        posterior = fit.groups["all"].posterior
        for name in truth if curve_is_known else ("alpha", "t50"):
            summary = posterior[name]
            hits.setdefault(name, []).append(summary.low <= truth[name] <= summary.high)
        hits.setdefault("converged", []).append(fit.converged)
    return {name: float(np.mean(each)) for name, each in hits.items()}


def main() -> None:
    experiments = int(sys.argv[1]) if sys.argv[1:] else 200
    for known in (True, False):
        print("The true curve is fitted:" if known else "The fit chooses the curve:")
        for curve in Curve:
            shares = coverage(curve, experiments, known)
            print(f"  {curve:<13}", ", ".join(f"{n} {s:.1%}" for n, s in shares.items()))
    print(f"{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    main()
