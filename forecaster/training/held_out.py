"""What a model's recipe said of each of its trials without that year, kept beside the model.

A model flatters itself on trials that it learned from. This record lets a later model be compared
with the shipped one on those trials all the same. It holds no labels, weather or place names.
"""

import hashlib
import unicodedata
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
import orjson

from forecaster.arrays import Bools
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

    def may_hold(self, keys: list[str]) -> Bools:
        """Whether each trial matches one of the record's, perhaps under another place name."""
        known = {key.partition("-")[0] for key in self.probability}
        return np.array([key.partition("-")[0] in known for key in keys])


def fingerprints(trials: Trials) -> list[str]:
    """Of flowering date and field, then of place. They outlast re-saving, sorting and new ids."""
    fields = trials.fields
    traits = trials.flowering, fields.resistance, fields.spring, fields.corn_residue
    rows = zip(*(trait.tolist() for trait in traits), strict=True)
    return [
        f"{_digest('|'.join(map(str, row)))}-{_digest(place)}"
        for row, place in zip(rows, trials.site_years.tolist(), strict=True)
    ]


def _digest(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).split())
    return hashlib.sha256(plain.encode()).hexdigest()[:8]
