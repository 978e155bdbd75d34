"""The report's section on the analysis of Shah et al. (2014)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from forecaster.models.predictor_table import WINDOWS
from forecaster.training.effects import Dependence
from forecaster.training.report import charts
from forecaster.training.report.wording import describe_measure
from forecaster.training.shah2014.candidates import UNRESTRICTED, group_of
from forecaster.training.shah2014.comparison import ZTest, z_test
from forecaster.training.shah2014.study import Study

_PERIODS = {period: [w for w in WINDOWS if w.startswith(period)] for period in ("PRE", "POST")}
_MOST_GROUPS = 12
_PAPERS_JUMP_RH, _NEAR_RH = 70, 3
_PAPERS_JUMP_WINDOWS = ("PRE7", "PRE10", "PRE14")
_LEAST_JUMP = 0.25


@dataclass(frozen=True)
class Jump:
    """The steepest rise in log odds over four points of mean relative humidity."""

    at: float
    rise: float

    @property
    def as_in_paper(self) -> bool:
        return self.rise >= _LEAST_JUMP and abs(self.at - _PAPERS_JUMP_RH) <= _NEAR_RH


@dataclass(frozen=True)
class Group:
    name: str
    description: str
    influence: float


@dataclass(frozen=True)
class Paper:
    study: Study
    z_tests: dict[str, ZTest]
    drop_charts: list[str]
    groups: dict[str, list[Group]]
    """By the models that they are summed over."""
    humidity_charts: list[str]
    jumps: dict[str, Jump]
    jump_answer: str
    curves: dict[str, list[str]]


def paper_of(study: Study) -> Paper:
    analyses = study.analyses
    humidity = {n: a.full.humidity for n, a in analyses.items() if a.full.humidity}
    jumps = {name: steepest_rise(curve) for name, curve in humidity.items()}
    return Paper(
        study,
        {n: z_test(a.full.validation, a.simplified.validation) for n, a in analyses.items()},
        _drop_charts(study),
        {
            "Unrestricted model, before simplifying": _groups(
                [analyses[UNRESTRICTED].full.influence]
            ),
            "Unrestricted model, simplified": _groups([analyses[UNRESTRICTED].influence]),
            "Windows before flowering": _groups(analyses[w].influence for w in _PERIODS["PRE"]),
            "Windows after flowering": _groups(analyses[w].influence for w in _PERIODS["POST"]),
        },
        [
            charts.lines(curves, "Mean relative humidity (%)", "Log odds", _PAPERS_JUMP_RH)
            for windows in _PERIODS.values()
            if (
                curves := {
                    w: (humidity[w].grid, humidity[w].mean) for w in windows if w in humidity
                }
            )
        ],
        jumps,
        _jump_answer(jumps),
        {n: charts.dependence(a.dependence, as_probability=False) for n, a in analyses.items()},
    )


def steepest_rise(curve: Dependence) -> Jump:
    above, below = (np.interp(curve.grid + side, curve.grid, curve.mean) for side in (2, -2))
    rise = above - below
    # A sharp step is spanned by several neighbouring centres: take their middle.
    steepest = np.flatnonzero(rise >= rise.max() - 0.05 * abs(rise.max()))
    return Jump(float(curve.grid[steepest[len(steepest) // 2]]), float(rise.max()))


def _jump_answer(jumps: Mapping[str, Jump]) -> str:
    shown = [w for w in _PAPERS_JUMP_WINDOWS if w in jumps and jumps[w].as_in_paper]
    if len(shown) == len(_PAPERS_JUMP_WINDOWS):
        return "Yes, in all three."
    elsewhere = [
        f"{jumps[w].at:.0f}% in {w}"
        for w in _PAPERS_JUMP_WINDOWS
        if w in jumps and w not in shown and jumps[w].rise >= _LEAST_JUMP
    ]
    answer = f"In part: it shows in {' and '.join(shown)}." if shown else "No, in none of them."
    return answer + (f" Risk jumps instead at {', '.join(elsewhere)}." if elsewhere else "")


def _drop_charts(study: Study) -> list[str]:
    sets = [*_PERIODS.values(), [UNRESTRICTED]]
    drops = {name: analysis.full.drops for name, analysis in study.analyses.items()}
    return [
        charts.lines(
            {
                name: (drops[name].predictors.astype(float), getattr(drops[name], what))
                for name in names
            },
            "Weather predictors left",
            label,
            mark=49 if UNRESTRICTED in names else 5,
        )
        for what, label in (("auc", "Held-out AUC"), ("deviance_change", "Change in deviance"))
        for names in sets
    ]


def _groups(influences: Iterable[Mapping[str, float]]) -> list[Group]:
    """Each group's share of the influence, as a mean over the models."""
    models = list(influences)
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for influence in models:
        for name, share in influence.items():
            totals[group_of(name), describe_measure(name)] += share / len(models)
    groups = [Group(*names, total) for names, total in totals.items()]
    return sorted(groups, key=lambda group: -group.influence)[:_MOST_GROUPS]
