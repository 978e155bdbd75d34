"""The words that real sheets and variety guides use for a crop, its resistance and its rotation."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

from forecaster.crops import BARLEY, DURUM, MAIZE, WHEAT, Resistance, WheatType, crop_named
from forecaster.tables import Choice
from forecaster.tables.kinds import Habits
from forecaster.tables.names import key_of, looks_like, words_of


@dataclass(frozen=True, slots=True)
class Grain:
    """What one cell says of a small grain. None is not said."""

    crop: str | None = None
    wheat_type: WheatType | None = None


# The market classes of the US and Canada. SW, HW and WW are left out: each may be of either type.
_CLASSES = {
    WheatType.WINTER: "HRW HRWW SRW SRWW SWW SWWW HWW HWWW CWRW CEHRW CESRW CEWW",
    WheatType.SPRING: "HRS HRSW SRS SWS SWSW HWS HWSW DNS CWRS CWHWS CWSWS CPS CPSR CNHR CERS",
}
_KERNELS = ("hard red", "soft red", "hard white", "soft white", "red", "white", "dark northern")
_ROWS = ("2-row", "6-row", "two-row", "six-row", "2-rowed", "6-rowed", "two-rowed", "six-rowed")

WHEAT_TYPES = {
    f"{name}{wheat}": kind
    for kind in WheatType
    for name in (kind, *_CLASSES[kind].split(), *(f"{kernel} {kind}" for kernel in _KERNELS))
    for wheat in ("", " wheat")
}
_DURUMS = (DURUM, "durum wheat", "amber durum", "hard amber durum", "CWAD")
_BARLEYS = (BARLEY, *_ROWS, *(f"{use} barley" for use in ("malt", "malting", "feed", *_ROWS)))
GRAINS = {
    **{kind.value: Grain(None, kind) for kind in WheatType},
    **{name: Grain(WHEAT, kind) for name, kind in WHEAT_TYPES.items() if name != kind},
    **{
        " ".join(filter(None, (kind, name))): Grain(crop, kind)
        for crop, names in ((DURUM, _DURUMS), (BARLEY, _BARLEYS))
        for kind in (None, *WheatType)
        for name in names
    },
}
_GRAINS_BY_KEY = {key_of(name): grain for name, grain in GRAINS.items()}


def grain_named(text: str) -> Grain | None:
    """Also in the order of "Wheat, spring" and "Barley (winter)"."""
    words = words_of(text)
    return _GRAINS_BY_KEY.get("".join(words)) or _GRAINS_BY_KEY.get("".join(words[1:] + words[:1]))


@dataclass(frozen=True)
class GrainType(Choice):
    """A `Grain`, from the column of the wheat's type."""

    def parse(self, text: str, habits: Habits) -> Grain:
        if grain := grain_named(text):
            return grain
        raise ValueError("must be one of winter, spring, durum, or a class such as HRS or SRW")


# The model's best class is MR. A guide's "intermediate" lies between MR and MS.
_CODES = {cls.value: cls for cls in Resistance} | {
    "R": Resistance.MR,
    "I": Resistance.MS,
    "HS": Resistance.VS,
}
_WORDS = {cls.description: cls for cls in Resistance} | {
    **dict.fromkeys(("resistant", "very resistant", "highly resistant", "VR", "HR"), Resistance.MR),
    **dict.fromkeys(("intermediate", "M"), Resistance.MS),
    "highly susceptible": Resistance.VS,
}
RESISTANCES = {
    **_CODES,
    **_WORDS,
    **{
        f"{first}{link}{second}": min(_CODES[first], _CODES[second], key=lambda cls: cls.rank)
        for first, second in permutations(_CODES, 2)
        for link in ("-", " to ")
    },
}
"""A rating between two classes is the more susceptible."""

_SCORE = re.compile(r"\d+([.,]\d+)?( ?[-/] ?\d+)?\W*")
SCORE_QUESTION = (
    "is a score, and guides differ: is 1 the most resistant or the most susceptible, and where "
    "does each class start? Write VS, S, MS or MR"
)


def is_score(text: str) -> bool:
    return bool(_SCORE.fullmatch(text))


@dataclass(frozen=True)
class ResistanceClass(Choice):
    def parse(self, text: str, habits: Habits) -> object:
        if is_score(text):
            raise ValueError(SCORE_QUESTION)
        return super().parse(text, habits)


RESISTANCE = ResistanceClass(RESISTANCES)

_CORN = frozenset({"corn", "maize", "maiz", "mais", "milho", "popcorn", "sweetcorn", "cornstalks"})
_NOT_CORN = frozenset(
    "alfalfa barley bean beet buckwheat cabbage camelina canola carrot chickpea clover cotton crp "  # noqa: SIM905
    "durum fallow flax grass hay hemp lentil lupin millet milo mustard oat onion pasture pea "
    "peanut potato pulse rape rapeseed rice rye ryegrass safflower sod sorghum soybean sugarbeet "
    "sunflower tobacco tomato triticale wheat none".split()
)


@lru_cache(maxsize=1024)
def follows_corn(previous_crop: str) -> bool | None:
    """None for words that are not known. ValueError if one may be a slip for corn."""
    words = words_of(previous_crop)
    if not _CORN.isdisjoint(words) or key_of(previous_crop).startswith(("corn", MAIZE)):
        return words[0] not in ("no", "not", "non")
    unknown = [word for word in words if not _is_other_crop(word)]
    if any(looks_like(word, corn) for word in unknown for corn in ("corn", MAIZE)):
        raise ValueError("may be a slip for corn; spell it out")
    return False if len(unknown) < len(words) or grain_named(previous_crop) else None


def _is_other_crop(word: str) -> bool:
    return not _NOT_CORN.isdisjoint((crop_named(word), word.removesuffix("s")))
