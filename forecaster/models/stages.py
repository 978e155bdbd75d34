"""Growth stages, as scouts write them."""

import re
from functools import lru_cache

from forecaster.crops import BARLEY, MAIZE, SMALL_GRAINS, Stage, crop_named
from forecaster.models.stage_scales import CODES, FEEKES, FIRST_LEAF, MOST_LEAVES, stage_words

_LONGEST = 80
_NUMBER = re.compile(r"(feekes?|feeks|fgs|fks|fk|f|zadoks|zadok|zgs|z|bbch|gs|)[ .]*(\d[\d.]*)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./](\d\d){1,2}|\d\d?[- ][a-z]{3}([- ]\d+)?")
_FILLER = re.compile(r"\b(growth|stage|scale)\b|['\N{RIGHT SINGLE QUOTATION MARK}](?:s\b)?|[:=]")
_RANGE = re.compile(r" to |[-/\N{EN DASH}]")
# From here a bare number can be no stage of Feekes, and no count of leaves.
_ONLY_DECIMAL_FROM = dict.fromkeys(SMALL_GRAINS, 12) | dict.fromkeys(CODES, MOST_LEAVES)
# BBCH's "nine or more leaves", and its nodes, may be any of these leaf stages.
_MAIZE_STEM_CODES, _MAIZE_STEM = range(19, 51), (FIRST_LEAF + 6, FIRST_LEAF + MOST_LEAVES)


@lru_cache(maxsize=1024)
def parse_stage(text: str, crops: tuple[str, ...]) -> Stage:
    """For a site that grows these crops. A `ValueError` asks what was meant.

    >>> parse_stage("F10.51", ("wheat",)).name
    'Feekes 10.5.1'
    """
    quoted = repr(text[:_LONGEST])
    plain = " ".join(_FILLER.sub(" ", text[: _LONGEST + 1].casefold().replace("_", " ")).split())
    plain = re.sub(r"(?<=\d),(?=\d)", ".", plain).rstrip(".")
    if _DATE.fullmatch(plain):
        raise ValueError(
            f"{quoted} is a date. Did a spreadsheet change it? Write a stage as in F10.5.1"
        )
    plain, crops = _without_crop(plain, crops)
    found = [stage for crop in crops for stage in _meanings(plain, crop) if len(text) <= _LONGEST]
    if len(found) == 1:
        return found[0]
    if found:
        choices = " or ".join(stage.text if len(crops) > 1 else stage.name for stage in found)
        raise ValueError(f"does {quoted} mean {choices}? Write that")
    if crops == (BARLEY,) and _meanings(plain, SMALL_GRAINS[0]):
        raise ValueError("barley flowers in the boot. Is it at boot, heading or headed?")
    examples = ", ".join(example for crop in crops for example in _examples(crop))
    raise ValueError(
        f"{quoted} is no stage of {' or '.join(crops)}; write one such as {examples} or harvested"
    )


def stages_of(crop: str) -> list[Stage]:
    """Those to offer in a list, in the order of growth."""
    if crop in CODES:
        names = [
            "emerged",
            *(f"V{n}" for n in range(2, 19, 2)),
            *list(CODES[crop])[1:],
            "harvested",
        ]
    elif crop in SMALL_GRAINS:
        flowering = ["early flowering", "mid flowering", "late flowering"] * (crop != BARLEY)
        names = ["tillering", "jointing", "flag leaf", "early boot", "late boot", "early heading"]
        names += ["half headed", "headed", *flowering, "watery ripe", "milk", "dough", "harvested"]
    else:
        names = list(dict.fromkeys(name for name, _ in stage_words(crop).values()))
    return sorted((parse_stage(name, (crop,)) for name in names), key=lambda stage: stage.first)


def _examples(crop: str) -> list[str]:
    if crop in SMALL_GRAINS:
        return ["Feekes 10.1", "Zadoks 55", "boot"]
    return ["V10", "R1"] if crop in CODES else ["BBCH 39", "emerged"]


def _without_crop(text: str, crops: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """As in "corn harvested", where a site stands for two crops."""
    words = text.split()
    for count in range(len(words) - 1, 0, -1):
        if (crop := crop_named(" ".join(words[:count]))) in crops:
            return " ".join(words[count:]), (crop,)
    return text, crops


def _meanings(text: str, crop: str) -> list[Stage]:
    return _simple(text, crop) or _span(text, crop) or _said_twice(text, crop)


def _simple(text: str, crop: str) -> list[Stage]:
    text = " ".join(text.replace("-", " ").split()) if not re.search(r"\d-", text) else text
    if named := stage_words(crop).get(text):
        return [Stage(crop, named[0], *named[1])]
    code = re.sub(r"(?<=^[vr]) ?0?", "", text).upper()
    if span := CODES.get(crop, {}).get(code):
        return [Stage(crop, code, *span)]
    if crop in CODES and re.fullmatch(r"V[1-9]\d?", code) and int(code[1:]) <= MOST_LEAVES:
        return [Stage(crop, code, *[FIRST_LEAF + int(code[1:])] * 2)]
    number = _NUMBER.fullmatch(text)
    return _numbered(number[1], number[2], crop) if number else []


def _numbered(scale: str, number: str, crop: str) -> list[Stage]:
    # A spreadsheet may add zeros, and people leave out the second point of 10.5.1.
    number = re.sub(r"^(\d+)\.0+$|^(\d+\.\d)0$", r"\1\2", number)
    number = re.sub(r"^10\.5(\d)$", r"10.5.\1", number)
    small_grain, found = crop in SMALL_GRAINS, []
    if small_grain and scale[:1] in ("", "f", "g") and number in FEEKES:
        found.append(Stage(crop, f"Feekes {number}", *FEEKES[number]))
    if not number.isdecimal() or len(number) > 2 or scale.startswith("f"):
        return found
    code = int(number)
    if not scale and code < _ONLY_DECIMAL_FROM.get(crop, 0):
        found += _simple(f"v{code}", crop) + _simple(f"r{code}", crop)
    if small_grain or not scale.startswith("z"):
        name = f"{'Zadoks' if small_grain and scale != 'bbch' else 'BBCH'} {code:02}"
        span = _MAIZE_STEM if crop == MAIZE and code in _MAIZE_STEM_CODES else (code, code)
        found.append(Stage(crop, name, *span))
        # One digit is as likely to be a principal stage, such as 6 for flowering.
        if len(number) == 1 and code:
            found.append(Stage(crop, f"{name[:-2]}{code}0 to {code}9", 10 * code, 10 * code + 9))
    return found


def _span(text: str, crop: str) -> list[Stage]:
    """As in "V10-V12" or "Feekes 10.1 to 10.3"."""
    if len(ends := [end.strip() for end in _RANGE.split(text)]) != 2:
        return []
    scale = re.match(r"[a-z ]*(?=\d)", ends[0])
    second = scale[0] + ends[1] if scale and ends[1][:1].isdigit() else ends[1]
    return [
        Stage(crop, f"{start.name} to {end.name}", start.first, max(start.last, end.last))
        for start in _simple(ends[0], crop)
        for end in _simple(second, crop)
        if start.first <= end.last
    ]


def _said_twice(text: str, crop: str) -> list[Stage]:
    """As in "Feekes 10 (boot)" or "R1 silking". Where the two differ, either may be meant."""
    words = re.sub(r"[(),;]| - ", " ", text).split()
    for count in range(1, len(words)):
        parts = (_simple(" ".join(part), crop) for part in (words[:count], words[count:]))
        firsts, seconds = parts
        pairs = [(one, other) for one in firsts for other in seconds]
        if agreed := [p for p in pairs if p[0].first <= p[1].last and p[1].first <= p[0].last]:
            return [min(agreed[0], key=lambda stage: stage.last - stage.first)]
        if pairs:
            return list(pairs[0])
    return []
