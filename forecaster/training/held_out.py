"""What a model's recipe said of each of its trials without that year, kept beside the model.

A model flatters itself on trials that it learned from. This record lets a later model be compared
with the shipped one on those trials all the same. It holds no labels, weather or place names.
"""

import hashlib
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
import orjson

from forecaster.training.assembly import Fit
from forecaster.training.trials import Trials

HELD_OUT_FILE = "held_out.json"
_FORMAT = 1


@dataclass(frozen=True)
class HeldOut:
    model: str
    """The version of the model that it belongs to."""
    probability: dict[str, list[float | None]]
    """By the trial's fingerprint, then by horizon."""
    format: int = _FORMAT

    @staticmethod
    def of(fit: Fit, trials: Trials) -> "HeldOut":
        by_row = np.array([fit.probability[h.days] for h in fit.model.horizons]).T.round(6).tolist()
        return HeldOut(fit.model.version, dict(zip(fingerprints(trials), by_row, strict=True)))

    @staticmethod
    def shipped() -> "HeldOut":
        path = files("forecaster.models") / "data" / HELD_OUT_FILE
        return HeldOut(**orjson.loads(path.read_bytes()))

    def as_json(self) -> bytes:
        return orjson.dumps(self, option=orjson.OPT_APPEND_NEWLINE)


def fingerprints(trials: Trials) -> list[str]:
    """Of place, flowering date and field, so they outlast re-saving, sorting and new ids."""
    fields = trials.fields
    traits = (
        trials.site_years,
        trials.flowering,
        fields.resistance,
        fields.spring,
        fields.corn_residue,
    )
    return [
        hashlib.sha256("|".join(map(str, row)).encode()).hexdigest()[:12]
        for row in zip(*(trait.tolist() for trait in traits), strict=True)
    ]
