"""LightGBM's trees, in the form that a model file holds."""

from typing import Any

import lightgbm

from forecaster.models.trees import Tree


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
