import numpy as np
import pytest
from scipy import stats

from benchmarks.events_coverage import coverage
from forecaster.training.events import Counts, Curve, Priors, fit_events, quadrature, read_events
from forecaster.training.events.likelihood import Likelihood

VERBASCUM = {"start": "timeBef", "end": "timeAf", "count": "nSeeds", "group": "Species"}


def daily(*counts):
    days = np.arange(len(counts))
    return Counts.from_rows(days, [*days[1:], np.inf], counts)


def fit_one(counts, curve=Curve.GOMPERTZ, **options):
    return fit_events({"a": counts}, curve, **options).groups["a"]


# Gompertz in days: maximum likelihood, and posterior means and sds from an independent grid.
@pytest.mark.parametrize(
    ("name", "best", "log_likelihood", "means", "sds"),
    [
        (
            "all",
            (0.20385, 1.00343, 7.78231),
            -198.56587,
            (0.2065, 1.053, 7.731),
            (0.029, 0.120, 0.169),
        ),
        (
            "arcturus",
            (0.36765, 0.55596, 11.44838),
            -121.51215,
            (0.3542, 0.670, 11.135),
            (0.055, 0.128, 0.343),
        ),
        (
            "blattaria",
            (0.84, 1.16476, 3.70510),
            -169.37198,
            (0.8333, 1.207, 3.698),
            (0.037, 0.113, 0.102),
        ),
        (
            "creticum",
            (0.97, 2.50363, 3.03237),
            -102.50312,
            (0.9608, 2.367, 3.028),
            (0.019, 0.255, 0.055),
        ),
    ],
)
def test_the_papers_priors_give_the_reference_fits(
    reference_data, name, best, log_likelihood, means, sds
):
    file, columns, day = ("chickweed", None, 24) if name == "all" else ("verbascum", VERBASCUM, 1)
    counts = read_events(reference_data / f"experiments/{file}.csv", columns)[name]
    group = fit_one(counts, priors=Priors(paper_day=day))
    to_days = {"alpha": 1, "B": day, "C": 1 / day}
    assert group.maximum.log_likelihood == pytest.approx(log_likelihood, abs=1e-4)
    for (key, factor), estimate, mean, sd in zip(to_days.items(), best, means, sds, strict=True):
        assert group.estimates[key] * factor == pytest.approx(estimate, rel=1e-4)
        assert group.posterior[key].mean * factor == pytest.approx(mean, abs=sd / 30)
        assert group.posterior[key].sd * factor == pytest.approx(sd, rel=0.03)


def test_chickweed_is_log_logistic_as_in_drc(reference_data):
    fit = fit_events(read_events(reference_data / "experiments/chickweed.csv"))
    assert fit.curve is Curve.LOG_LOGISTIC
    expected = {"alpha": 0.200109, "slope": 20.7675, "t50": 196.053}
    assert fit.groups["all"].estimates == pytest.approx(expected, rel=1e-4)
    assert fit.curves[fit.curve].log_likelihood == pytest.approx(-188.17186, abs=1e-4)


@pytest.mark.parametrize(("a", "b"), [(1, 1), (9, 1), (2, 5)])
def test_once_the_curve_has_levelled_off_alpha_is_beta_distributed(a, b):
    group = fit_one(daily(0, 10, 40, 15, 5, *[0] * 30, 30), priors=Priors(alpha=(a, b)))
    alpha, exact = group.posterior["alpha"], stats.beta(70 + a, 30 + b)
    assert (alpha.low, alpha.median, alpha.high) == pytest.approx(
        exact.ppf([0.05, 0.5, 0.95]), abs=0.003
    )


def test_posterior_and_evidence_match_plain_monte_carlo_when_dishes_stop_early():
    counts = Counts.from_rows([0, 2, 4, 4, 6], [2, 4, 6, np.inf, np.inf], [1, 4, 3, 5, 4])
    random = np.random.default_rng(1)
    alpha = random.random(400_000)
    t50, spread = random.lognormal(np.log([3, 0.3]), [1, 1.5], (len(alpha), 2)).T
    with np.errstate(over="ignore"):
        f2, f4, f6 = (alpha * stats.fisk.cdf(t, np.log(9) / spread, scale=t50) for t in (2, 4, 6))
    weights = f2 * (f4 - f2) ** 4 * (f6 - f4) ** 3 * (1 - f4) ** 5 * (1 - f6) ** 4
    group = fit_one(counts, Curve.LOG_LOGISTIC)
    assert group.log_evidence == pytest.approx(np.log(weights.mean()), abs=0.03)
    for name, values in (("alpha", alpha), ("t50", t50)):
        mean = np.average(values, weights=weights)
        assert group.posterior[name].mean == pytest.approx(mean, rel=0.01)
    assert group.maximum.log_likelihood == pytest.approx(np.log(weights.max()), abs=0.02)


def test_a_straggler_far_in_the_tail_keeps_its_true_chance():
    likelihood = Likelihood(Counts.from_rows([60], [61], [1]), Curve.GOMPERTZ)
    t50, spread = np.array(4.0), np.array(0.3)
    rate, inflection = Curve.GOMPERTZ.parameters(t50, spread).values()
    exact = np.log(-np.diff(stats.gumbel_r.sf([60, 61], inflection, 1 / rate)))
    assert likelihood.parts(t50, spread)[0] == pytest.approx(exact[0])


def test_the_two_questions_are_answered_as_the_beta_distributions_say():
    shape = np.array([0, 1, 5, 3, 1, *[0] * 20])
    groups = {"control": daily(*shape * 7, 30), "primed": daily(*np.roll(shape, -1) * 8, 20)}
    fit = fit_events(groups | {"twin": groups["control"]}, Curve.GOMPERTZ)
    control = stats.beta(71, 31).ppf(np.linspace(0, 1, 2001)[1:-1])
    exact = stats.beta(81, 21).sf(1.05 * control).mean()
    assert fit.probability_higher_yield("primed", "control", 5) == pytest.approx(exact, abs=0.015)
    assert fit.probability_earlier("primed", "control") > 0.999
    assert fit.probability_earlier("twin", "control") == pytest.approx(0.5, abs=0.02)


def test_the_papers_prior_is_drawn_as_printed():
    fit = fit_events({"a": daily(0, 5, 9, 3, 2)}, priors=Priors(paper_day=1))
    draws = fit.prior_draws(5000)
    b, c = Curve.GOMPERTZ.parameters(draws.t50, draws.spread).values()
    assert (b.mean(), b.std(), c.mean(), c.std()) == pytest.approx((2, 0.5, 5, 2), rel=0.05)


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ((0, 0, 50, 0, 0, 10), "under three intervals"),
        ((0, 1, 10, 40, 90, 900), "still rising"),
        ((0, 100, 5, 0, 0, 0, 0, 0, 90, 10, 30), "misses the counts"),
    ],
)
def test_the_fit_says_what_the_counts_cannot_show(counts, words):
    assert words in " ".join(fit_events({"a": daily(*counts)}).warnings)


def test_a_group_in_which_nothing_responds_is_still_compared():
    fit = fit_events({"live": daily(0, 10, 40, 15, 5, 0, 0, 30), "dead": daily(*[0] * 7, 100)})
    (warning,) = fit.warnings
    assert warning.startswith("Group dead: nothing responded")
    assert fit.groups["dead"].posterior["alpha"].mean == pytest.approx(1 / 102, abs=0.003)
    assert fit.probability_higher_yield("live", "dead") > 0.999
    assert fit.probability_earlier("live", "dead") is None


def test_a_grid_too_coarse_to_converge_is_reported(monkeypatch):
    monkeypatch.setattr(quadrature, "_NODES", (3, 6))
    fit = fit_events({"a": daily(0, 10, 40, 15, 5, 0, 0, 30)})
    assert not fit.converged
    assert "did not converge" in fit.warnings[0]


@pytest.mark.parametrize("curve", Curve)
def test_intervals_cover_the_truth_in_a_quick_study(curve):
    shares = coverage(curve, 40)
    assert shares.pop("converged") == 1
    assert 0.8 <= np.mean(list(shares.values())) <= 0.98


@pytest.mark.slow
@pytest.mark.parametrize("curve", Curve)
def test_90_percent_intervals_cover_85_to_95_percent_of_200_experiments(curve):
    shares = coverage(curve, 200)
    assert shares.pop("converged") == 1
    assert all(0.85 <= share <= 0.95 for share in shares.values())
