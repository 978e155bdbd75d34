"""Which diseases an office scores, and the names that its people call them by."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from forecaster.crops import CropField, crop_named
from forecaster.diseases.about import About
from forecaster.diseases.daily import DailyDisease
from forecaster.diseases.kinds import load_disease, shipped_diseases
from forecaster.diseases.protocol import Disease
from forecaster.errors import InputError
from forecaster.settings.config import Config
from forecaster.tables.names import key_of, quoted, words_of

# The feed has their properties whatever the crops, unless `diseases` leaves them out.
_ALWAYS_SCORED = ("fhb", "nlb")
_OTHER_NAMES = dict.fromkeys(("scab", "head scab", "ear blight", "fusarium ear blight"), "fhb") | {
    "nclb": "nlb",
    "northern corn leaf blight": "nlb",
    "gls": "gray leaf spot",
}


def load_diseases(path: Path, config: Config, problems: list[str]) -> list[Disease]:
    """All that the office could score. A file with the key of a shipped disease takes its place."""
    shipped: list[Disease] = []
    own: dict[str, Disease] = {}
    for file in config.pathogens:
        try:
            disease = load_disease(file, config.wetness)
        except InputError as error:
            problems += error.problems
            continue
        if own.setdefault(key := disease.about.key, disease) is not disease:
            problems.append(f"{file}: another pathogen file has the key {key!r}")
    try:
        shipped = shipped_diseases(config.wetness, config.fhb.load(path))
    except InputError as error:
        problems += error.problems
    return list(({disease.about.key: disease for disease in shipped} | own).values())


def chosen_diseases(
    path: Path, config: Config, known: Sequence[Disease], problems: list[str]
) -> list[Disease]:
    """Those that `diseases` names, which are then given in any country; by default all."""
    if config.diseases is None:
        return list(known)
    by_key = {key_of(disease.about.key): disease for disease in known}
    wanted = set(map(key_of, config.diseases))
    if not problems:
        keys = ", ".join(disease.about.key for disease in known)
        problems += [
            f"{path}: diseases: {quoted(name)} is not one of {keys}"
            for name in config.diseases
            if key_of(name) not in by_key
        ]
    chosen = [disease for key, disease in by_key.items() if key in wanted]
    for disease in chosen:
        if isinstance(disease, DailyDisease):
            disease.about = replace(disease.about, region=disease.about.region.widened())
    return chosen


def in_use(config: Config, chosen: Sequence[Disease], sites: Sequence[CropField]) -> list[Disease]:
    """Less the shipped ones that she did not name and no site gets, which would swell the feed.

    A grid answers for any crop.
    """

    def is_used(disease: Disease) -> bool:
        about = disease.about
        is_own = isinstance(disease, DailyDisease) and disease.path in config.pathogens
        return is_own or about.key in _ALWAYS_SCORED or any(map(about.fits, sites))

    return list(chosen if config.diseases or config.grid else filter(is_used, chosen))


def diseases_named(text: str, known: Iterable[About]) -> tuple[frozenset[str], list[str]]:
    """The keys that a cell's list of keys, names or crops means, and its items that mean none."""
    known, keys, unknown = list(known), set(), []
    for name in filter(None, map(str.strip, re.split(r"[;,\n]", text))):
        found = {about.key for about in known if _is_called(about, name)}
        keys |= found
        unknown += [name] * (not found)
    return frozenset(keys), unknown


def _is_called(about: About, name: str) -> bool:
    """Some whole words of its name will do, as "head blight" or "late blight"."""
    spelt = " ".join(words_of(name)).replace("grey", "gray").replace("mould", "mold")
    spelt = _OTHER_NAMES.get(spelt, spelt)
    if key_of(spelt) in (key_of(about.key), key_of(about.name)):
        return True
    in_its_name = bool(spelt) and f" {spelt} " in f" {' '.join(words_of(about.name))} "
    crops = crop_named(about.crop), *about.other_crops
    return in_its_name or spelt == "all" or crop_named(name) in crops
