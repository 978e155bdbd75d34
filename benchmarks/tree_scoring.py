"""Scoring trees: `Forest` beside LightGBM's `predict`, one thread each.

    python -m benchmarks.tree_scoring

The shipped trees are written out in LightGBM's own format, so both score the very same model. The
rows are seeded random weather within the model's ranges.
"""

import time

import lightgbm
import numpy as np

from forecaster.models.fhb import load_model
from forecaster.models.trees import Forest

_NAN_IS_MISSING, _MISSING_GOES_LEFT = 8, 2


def as_booster(trees, columns):
    lines = [
        "tree",
        "version=v4",
        "num_class=1",
        "label_index=0",
        f"max_feature_idx={columns - 1}",
        "objective=regression",
        "feature_names=" + " ".join(f"x{i}" for i in range(columns)),
        "feature_infos=" + " ".join(["none"] * columns),
    ]
    for number, tree in enumerate(trees):
        parts = {
            "num_leaves": [len(tree.leaves)],
            "num_cat": [0],
            "split_feature": tree.column,
            "threshold": tree.threshold,
            "decision_type": [_NAN_IS_MISSING + _MISSING_GOES_LEFT * m for m in tree.missing_left],
            "left_child": tree.left,
            "right_child": tree.right,
            "leaf_value": tree.leaves,
        }
        lines += ["", f"Tree={number}"]
        lines += [f"{key}={' '.join(map(str, values))}" for key, values in parts.items()]
    return lightgbm.Booster(model_str="\n".join([*lines, "", "", "end of trees", ""]))


def random_inputs(horizon, rows, missing_share):
    """As (input, row)."""
    rng = np.random.default_rng(0)
    ranges = dict(zip(horizon.predictors, horizon.ranges, strict=True))
    values = np.array(
        [
            rng.normal(ranges[name].typical, ranges[name].sd, rows)
            if name in ranges
            else rng.integers(4 if name == "resistance" else 2, size=rows)
            for name in horizon.ensemble.members[0].inputs
        ]
    )
    return np.where(rng.random(values.shape) < missing_share, np.nan, values)


def cpu_seconds(work, *arguments, **options):
    times = []
    for _ in range(3):
        start = time.process_time()
        result = work(*arguments, **options)
        times.append(time.process_time() - start)
    return min(times), result


def main():
    print("horizon     rows  missing  LightGBM s  Forest s  ratio  largest difference")
    for horizon in load_model().horizons:
        (member,) = horizon.ensemble.members
        forest, booster = Forest(member.trees), as_booster(member.trees, len(member.inputs))
        for rows, missing in ((1_000, 0), (20_000, 0), (200_000, 0), (200_000, 0.05)):
            columns = random_inputs(horizon, rows, missing)
            by_row = np.ascontiguousarray(columns.T)
            theirs, expected = cpu_seconds(booster.predict, by_row, num_threads=1)
            ours, total = cpu_seconds(forest.total, list(columns))
            print(
                f"{horizon.days:7} {rows:8,} {missing:8.0%} {theirs:11.4f} {ours:9.4f} "
                f"{theirs / ours:6.1f} {np.abs(total - expected).max():19.1e}"
            )


if __name__ == "__main__":
    main()
