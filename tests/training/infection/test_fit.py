import numpy as np
import pytest

from forecaster.errors import InputError
from forecaster.models.aft import InfectionCurve
from forecaster.models.pathogen import load_pathogen
from forecaster.training.infection.bayes import sample_posterior
from forecaster.training.infection.experiment import Experiment, read_experiment
from forecaster.training.infection.fit import fit_infection
from forecaster.training.infection.levy import LEVY_1983, with_uncertainty
from forecaster.training.infection.likelihood import Likelihood

PODOSPHAERA = {"lwd": "i_period", "temp": "Tm", "germ": "germ_conidia"}


@pytest.fixture(scope="module")
def levy():
    return fit_infection(LEVY_1983)


def test_the_levy_rows_reach_the_optimum_that_r_finds(levy):
    assert levy.nll == pytest.approx(53.4337, abs=1e-4)
    assert levy.parameters == pytest.approx([4.2126, 8.2890, 6.559, 22.070, 38.182], abs=1e-3)
    assert levy.aic == pytest.approx(2 * 53.4337 + 10, abs=1e-3)
    assert levy.unidentified == []


def test_the_levy_errors_are_widened_for_threefold_overdispersion(levy):
    binomial = np.array([0.469, 0.199, 1.24, 0.385, 0.888])
    estimates = levy.estimates.values()
    assert [e.binomial_standard_error for e in estimates] == pytest.approx(binomial, rel=0.005)
    assert levy.dispersion == pytest.approx(3.0, abs=0.05)
    assert [e.standard_error for e in estimates] == pytest.approx(binomial * 3**0.5, rel=0.02)


@pytest.mark.parametrize(
    ("viable", "nll", "parameters"),
    [
        (False, 297.8368, [0.9039, 22.251, 6.149, 27.186, 31.186]),
        (True, 297.5414, [0.940, 20.16, 5.448, 27.217, 31.189, 0.957]),
    ],
)
def test_podosphaera_gives_the_reference_fits(reference_data, viable, nll, parameters):
    path = reference_data / "experiments/pxanthii_germination_temperature.csv"
    fit = fit_infection(read_experiment(path, PODOSPHAERA), viable=viable)
    assert fit.nll == pytest.approx(nll, abs=1e-4)
    assert fit.parameters == pytest.approx(parameters, abs=2e-3)


def test_exact_counts_give_back_a_curve_with_a_viable_fraction():
    truth = InfectionCurve(shape=0.8, scale=10, t_min=2, t_opt=27, t_max=32, viable=0.7)
    lwd, temp = np.meshgrid([3, 10, 30, 90], [8, 14, 20, 26, 31, 35])
    data = Experiment.from_arrays(lwd, temp, (truth.fraction(lwd, temp) * 1e6).round(), 1e6)
    fit = fit_infection(data, viable=True)
    assert fit.curve.model_dump() == pytest.approx(truth.model_dump(), abs=0.01)
    assert fit.unidentified == []


def test_counts_on_the_cold_side_alone_do_not_identify_the_hot_limit():
    cold = LEVY_1983.temp <= 20
    data = Experiment.from_arrays(LEVY_1983.lwd[cold], LEVY_1983.temp[cold], LEVY_1983.germ[cold])
    fit = fit_infection(data)
    assert {"t_opt", "t_max"} <= set(fit.unidentified)
    assert "shape" not in fit.unidentified
    assert any("test hotter temperatures" in warning for warning in fit.warnings)


def test_without_a_plateau_the_viable_fraction_is_not_identified():
    assert fit_infection(LEVY_1983, viable=True).unidentified == ["viable"]


def test_copies_of_the_same_counts_and_zeros_at_the_start_add_no_certainty(levy):
    lwd, temp, germ = (np.tile(c, 4) for c in (LEVY_1983.lwd, LEVY_1983.temp, LEVY_1983.germ))
    fit = fit_infection(Experiment.from_arrays([*lwd, 0], [*temp, 20], [*germ, 0]))
    scale, once = fit.estimates["scale"], levy.estimates["scale"]
    assert (scale.low, scale.high) == pytest.approx((once.low, once.high), abs=0.01)


def test_fewer_treatments_than_parameters_are_refused():
    with pytest.raises(InputError, match="4 combinations"):
        fit_infection(Experiment.from_arrays([4, 4, 4, 8], [10, 20, 30, 20], [5, 30, 9, 60]))


def test_the_posterior_agrees_with_importance_sampling(levy):
    posterior = sample_posterior(levy, draws=8000)
    random = np.random.default_rng(1)
    points = random.uniform([1, 7, -10, 19, 35.001], [8, 12, 9.999, 26, 48], (300_000, 5))
    shape, scale = points.T[:2]
    log_prior = -(np.log(shape / 2) ** 2) / 2 - (np.log(scale / 7) / 1.5) ** 2 / 2
    weights = np.exp(log_prior - Likelihood(LEVY_1983, False).nll(points) / levy.widening)
    mean = np.average(points, axis=0, weights=weights / (shape * scale))
    assert posterior.converged
    assert np.abs((posterior.draws.mean(0) - mean) / posterior.draws.std(0)).max() < 0.15


@pytest.mark.slow
def test_the_shipped_draws_are_those_of_the_levy_rows():
    def ends(pathogen):
        fractions = [draw.fraction(8, [15, 20, 30]) for draw in pathogen.uncertainty.draws]
        return np.quantile(fractions, [0.1, 0.5, 0.9], axis=0)

    shipped = load_pathogen()
    assert ends(shipped) == pytest.approx(ends(with_uncertainty(shipped)), abs=0.04)
    assert ends(shipped)[1, 1] == pytest.approx(0.508, abs=0.03)


@pytest.mark.slow
def test_intervals_cover_the_truth_of_overdispersed_experiments():
    truth = load_pathogen().curve
    values = np.array([truth.shape, truth.scale, truth.t_min, truth.t_opt, truth.t_max])
    lwd, temp = np.meshgrid([4, 5, 6, 7, 8], [10, 15, 20, 25, 30, 35])
    random, p, covered = np.random.default_rng(5), truth.fraction(lwd, temp), []
    for _ in range(40):
        germ = random.binomial(100, random.beta(48.5 * p, 48.5 * (1 - p)))
        fit = fit_infection(Experiment.from_arrays(lwd, temp, germ))
        low, high = np.array([(e.low, e.high) for e in fit.estimates.values()]).T
        covered.append((low <= values) & (values <= high))
    assert 0.8 <= np.mean(covered) <= 0.97
