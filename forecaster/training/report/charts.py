"""The report's figures, each as a data URI of an SVG."""

import textwrap
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter
from sklearn.metrics import roc_curve

from forecaster.crops import Resistance
from forecaster.training import skill
from forecaster.training.comparison import BASELINE, NEW, SHIPPED, Comparison
from forecaster.training.effects import Dependence
from forecaster.training.plots import COLOURS, GUIDE, data_uri, new_figure, percent_axes
from forecaster.training.report.horizons import Year
from forecaster.training.report.wording import describe, unit_of
from forecaster.training.trials import Trials
from forecaster.weather.arrays import Bools, Floats, Ints

Line = tuple[Floats, Floats]

_COLOUR = {NEW: COLOURS[0], SHIPPED: COLOURS[1], BASELINE: "#777777"}
_DASHES = {NEW: "-", SHIPPED: "--", BASELINE: ":"}
_MARKER = {NEW: "o", SHIPPED: "s", BASELINE: "^"}
_CLASSES = {
    "resistance": [cultivar.value for cultivar in Resistance],
    "spring": ["winter", "spring"],
    "corn_residue": ["no", "yes"],
}
_TRIALS_IN_A_BIN, _MOST_BINS = 15, 7


def roc(comparison: Comparison, trials: Trials) -> str:
    axes = percent_axes("False alarms (1 - specificity)", "Epidemics caught (sensitivity)")
    for name, probability in comparison.probability.items():
        known = ~np.isnan(probability)
        false_alarms, caught, _ = roc_curve(trials.epidemic[known], probability[known])
        label = f"{name}, AUC {comparison.skill[name].auc.value:.3f}"
        axes.plot(false_alarms, caught, _DASHES[name], color=_COLOUR[name], label=label)
    axes.legend(frameon=False, loc="lower right", fontsize=9)
    return data_uri(axes)


def calibration(comparison: Comparison, trials: Trials) -> str:
    axes = percent_axes("Stated probability", "Trials that had an epidemic")
    for name, probability in comparison.probability.items():
        known = ~np.isnan(probability)
        stated, epidemic = probability[known], trials.epidemic[known]
        bins = min(max(len(stated) // _TRIALS_IN_A_BIN, 2), _MOST_BINS)
        group = np.argsort(np.argsort(stated, kind="stable")) * bins // len(stated)
        mean, rate = _group_means(stated, group), _group_means(epidemic, group)
        style = _MARKER[name] + _DASHES[name]
        axes.plot(mean, rate, style, color=_COLOUR[name], markersize=4, label=name)
        if name == NEW:
            ends = skill.interval_by_year(
                partial(_group_means, epidemic, group), trials.years[known]
            )
            axes.vlines(mean, ends[0], ends[1], color=_COLOUR[name], alpha=0.45)
    axes.legend(frameon=False, fontsize=9)
    return data_uri(axes)


def _group_means(values: Floats | Bools, group: Ints, rows: Ints | slice = slice(None)) -> Floats:
    """NaN for a group with none of `rows`."""
    totals, sizes = (np.bincount(group[rows], w, group.max() + 1) for w in (values[rows], None))
    return totals / np.where(sizes, sizes, np.nan)


def skill_by_year(comparison: Comparison, years: Sequence[Year]) -> str:
    labels = [f"{year.label} ({year.trials})" for year in years]
    figure, (axes,) = new_figure(1)
    figure.set_figwidth(9.5)
    axes.set_position((0.1, 0.27, 0.88, 0.62))
    pooled = comparison.skill[NEW].auc
    label = "new model, all years (95% interval)"
    axes.axhspan(pooled.low, pooled.high, color=_COLOUR[NEW], alpha=0.12, linewidth=0, label=label)
    axes.axhline(0.5, color=GUIDE, linewidth=0.8)
    apart = min(0.012 * len(years), 0.22)
    for place, name in enumerate(comparison.probability):
        across = np.arange(len(years)) + apart * (place - (len(comparison.probability) - 1) / 2)
        areas = [year.auc[name] for year in years]
        axes.plot(across, areas, _MARKER[name], color=_COLOUR[name], markersize=5, label=name)
    axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.set(ylabel="AUC within the year", ylim=(-0.04, 1.04), xlim=(-0.6, len(labels) - 0.4))
    axes.legend(frameon=False, ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1))
    return data_uri(axes)


def dependence(curves: list[Dependence], as_probability: bool) -> dict[str, str]:
    """By the input's name, all on one scale."""
    means = [mean for curve in curves for mean in curve.mean]
    low, high = min(means, default=0), max(means, default=0)
    margin = 0.1 * (high - low) or 0.01
    drawn = {}
    for curve in curves:
        _, (axes,) = new_figure(1)
        axes.set_position((0.17, 0.18, 0.79, 0.61))
        axes.set_title(textwrap.fill(describe(curve.name), 46), fontsize=10.5)
        if curve.name in _CLASSES:
            axes.plot(curve.values, curve.mean, "o", color=COLOURS[0])
            axes.set_xticks(range(len(_CLASSES[curve.name])), _CLASSES[curve.name])
            axes.margins(x=0.2)
        else:
            axes.plot(curve.values, curve.mean, color=COLOURS[0])
            axes.plot(curve.deciles, [0.02] * 9, "k|", transform=axes.get_xaxis_transform())
            axes.set_xlabel(f"{curve.name} ({unit_of(curve.name)})")
        axes.set_ylim(low - margin, high + margin)
        axes.set_ylabel("Probability" if as_probability else "Log odds")
        if as_probability:
            axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5]))
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        drawn[curve.name] = data_uri(axes)
    return drawn


def lines(named: Mapping[str, Line], across: str, up: str, mark: float) -> str:
    """With an upright guide at `mark`."""
    _, (axes,) = new_figure(1)
    axes.axvline(mark, color=GUIDE, linewidth=0.8)
    for (name, line), colour in zip(named.items(), COLOURS, strict=False):
        axes.plot(*line, color=colour, label=name)
    axes.set(xlabel=across, ylabel=up)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5]))
    tight = {"fontsize": 8, "handlelength": 1, "columnspacing": 1, "handletextpad": 0.4}
    axes.legend(frameon=False, ncols=5, loc="lower center", bbox_to_anchor=(0.45, 1), **tight)
    return data_uri(axes)
