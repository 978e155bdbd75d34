"""Turning fitted parts into a model that the nightly run can use.

    members = [Member(inputs, trees_of(booster), weight) for inputs, booster, weight in fitted]
    horizon = build_horizon(7, Ensemble(tuple(members)), trials, out_of_year_probability)
    model = build_model("my-recipe", "What was done, in a sentence.", trials, [horizon])

Each booster must have been trained on `trials.matrix(inputs)`, with no categorical columns.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import lightgbm
import numpy as np

from forecaster.arrays import Floats, Ints
from forecaster.models.ensemble import Ensemble
from forecaster.models.fhb import FhbModel, Provenance
from forecaster.models.horizon import Horizon, TrainingRange, Uncertainty, Validation
from forecaster.models.trees import Tree
from forecaster.training import skill
from forecaster.training.trials import Trials

_RELIABILITY_BINS = 100


@dataclass(frozen=True)
class Fit:
    """A model, and what it would have said of each trial without that year's labels."""

    model: FhbModel
    probability: Mapping[int, Floats]
    """By the horizon's days, then by row."""
    levels: Mapping[int, Ints]
    """From cut-points that were also chosen without the year."""


def trees_of(booster: lightgbm.Booster, scale: float = 1.0) -> tuple[Tree, ...]:
    """Trees that add up to the booster's raw score, times `scale`."""
    return tuple(_tree(info["tree_structure"], scale) for info in booster.dump_model()["tree_info"])


def _tree(root: dict[str, Any], scale: float) -> Tree:
    splits: list[dict[str, Any]] = []
    leaves: list[float] = []

    def number(node: dict[str, Any]) -> int:
        if "leaf_value" in node:
            leaves.append(float(node["leaf_value"] * scale))
            return -len(leaves)
        if node["decision_type"] != "<=" or node["missing_type"] == "Zero":
            raise ValueError("only numeric splits, with NaN for missing, can be stored")
        splits.append(node)
        position = len(splits) - 1
        node["left"], node["right"] = number(node["left_child"]), number(node["right_child"])
        return position

    number(root)
    return Tree(
        tuple(split["split_feature"] for split in splits),
        tuple(float(split["threshold"]) for split in splits),
        # In a column that had no missing values to learn from, LightGBM reads NaN as zero.
        tuple(
            s["default_left"] if s["missing_type"] == "NaN" else s["threshold"] >= 0 for s in splits
        ),
        tuple(split["left"] for split in splits),
        tuple(split["right"] for split in splits),
        tuple(leaves),
    )


def build_horizon(days: int, ensemble: Ensemble, trials: Trials, out_of_year: Floats) -> Horizon:
    """`out_of_year` is each trial's probability from a fit that had not seen its year."""
    ranges = tuple(_range(values) for values in trials.weather(ensemble.predictors))
    return Horizon(
        days,
        skill.stable_cut_points(trials.epidemic, out_of_year, trials.years),
        validation_of(trials, out_of_year),
        Uncertainty(0.1, 0.05, (0.0, 0.5)),
        ranges,
        ensemble,
    )


def validation_of(trials: Trials, out_of_year: Floats) -> Validation:
    counts, hits = (
        tuple(np.histogram(values, _RELIABILITY_BINS, (0, 1))[0].tolist())
        for values in (out_of_year, out_of_year[trials.epidemic])
    )
    auc, brier = (measure(trials.epidemic, out_of_year) for measure in (skill.auc, skill.brier))
    return Validation(round(auc, 4), round(brier, 4), counts, hits)


def build_model(recipe: str, method: str, trials: Trials, horizons: Sequence[Horizon]) -> FhbModel:
    provenance = Provenance(
        trials.sources,
        len(trials),
        int(trials.epidemic.sum()),
        len(set(trials.site_years)),
        (int(trials.years.min()), int(trials.years.max())),
        method,
        ", ".join(f"{name} {version(name)}" for name in ("forecaster", "lightgbm")),
    )
    ordered = tuple(sorted(horizons, key=lambda horizon: horizon.days))
    return FhbModel(recipe, provenance, trials.clock, trials.season, ordered)


def _range(values: Floats) -> TrainingRange:
    low, typical, high = np.nanquantile(values, [0, 0.5, 1]).tolist()
    return TrainingRange(low, typical, high, float(np.nanstd(values)) or 1.0)
