"""How often the 90% intervals of `fit-infection` cover the truth, on simulated experiments.

python benchmarks/infection_coverage.py [--experiments 200] [--seed 0] [--design NAME]
    [--profile-only]
"""

import argparse
from dataclasses import dataclass

import numpy as np

from forecaster.models.aft import InfectionCurve
from forecaster.training.infection.bayes import sample_posterior
from forecaster.training.infection.experiment import Experiment
from forecaster.training.infection.fit import fit_infection

SPORES = 100
BLIGHT = InfectionCurve(shape=3.46, scale=8.64, t_min=6.22, t_opt=22.3, t_max=37.6)
PARTLY_VIABLE = InfectionCurve(shape=2, scale=10, t_min=5, t_opt=24, t_max=34, viable=0.8)


@dataclass(frozen=True)
class Design:
    name: str
    truth: InfectionCurve
    hours: tuple[float, ...]
    temps: tuple[float, ...]
    dispersion: float = 1

    def simulate(self, random: np.random.Generator) -> Experiment:
        """Beta-binomial counts, whose variance is `dispersion` times the binomial."""
        lwd, temp = np.meshgrid(self.hours, self.temps)
        chance = self.truth.fraction(lwd, temp)
        if self.dispersion > 1:
            size = (SPORES - self.dispersion) / (self.dispersion - 1)
            chance = random.beta(chance * size, (1 - chance) * size)
        return Experiment.from_arrays(lwd, temp, random.binomial(SPORES, chance), SPORES)


_LEVY = (4, 5, 6, 7, 8), (10, 15, 20, 25, 30, 35)
DESIGNS = (
    Design("binomial", BLIGHT, *_LEVY),
    Design("overdispersed", BLIGHT, *_LEVY, dispersion=3),
    Design("viable", PARTLY_VIABLE, (3, 6, 9, 12, 18, 30), (8, 12, 17, 22, 27, 31), dispersion=2),
)


def study(design: Design, experiments: int, seed: int, profile_only: bool) -> None:
    random = np.random.default_rng(seed)
    profile, bayesian, failures = [], [], 0
    for experiment in range(experiments):
        fit = fit_infection(design.simulate(random), viable=design.truth.viable < 1)
        truth = np.array([getattr(design.truth, name) for name in fit.estimates])
        low, high = np.array([(e.low, e.high) for e in fit.estimates.values()]).T
        profile.append((low <= truth) & (truth <= high))
        if profile_only:
            continue
        posterior = sample_posterior(fit, seed=experiment)
        low, high = np.quantile(posterior.draws, [0.05, 0.95], axis=0)
        bayesian.append((low <= truth) & (truth <= high))
        failures += not posterior.converged

    print(f"\n{design.name}: {experiments} simulated experiments")
    print(f"{'':<10}" + "".join(f"{name:>8}" for name in (*fit.estimates, "all")))
    for method, covered in (("profile", profile), ("posterior", bayesian)):
        if not covered:
            continue
        shares = (*np.mean(covered, axis=0), np.mean(covered))
        print(f"{method:<10}" + "".join(f"{share:>8.1%}" for share in shares), flush=True)
    if bayesian:
        print(f"{failures} posteriors did not converge", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--design", action="append", choices=[d.name for d in DESIGNS])
    parser.add_argument("--profile-only", action="store_true", help="skip the slower posteriors")
    arguments = parser.parse_args()
    for design in DESIGNS:
        if not arguments.design or design.name in arguments.design:
            study(design, arguments.experiments, arguments.seed, arguments.profile_only)
