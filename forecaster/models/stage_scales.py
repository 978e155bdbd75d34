"""Each crop's growth stages, as spans of positions.

Positions are Zadoks's codes for small grains. For other crops they are close to BBCH's, except
that leaf stage Vn is at 10 + n. They only put a crop's stages in order.
"""

from forecaster.crops import BARLEY, DURUM, HARVESTED, MAIZE, WHEAT

Span = tuple[int, int]
Scale = dict[str, Span]

SOYBEAN = "soybean"
FIRST_LEAF, MOST_LEAVES = 10, 30
EMERGED: Span = 9, 10
JOINTING, FLAG_LEAF, HEADING, HEADED, FLOWERING_BEGINS, PAST_FLOWERING = 30, 37, 50, 59, 61, 70

FEEKES: Scale = {
    "1": (10, 20),
    "2": (21, 25),
    "3": (26, 29),
    "4": (30, 30),
    "5": (30, 30),
    "6": (31, 31),
    "7": (32, 36),
    "8": (37, 38),
    "9": (39, 40),
    "10": (41, 49),
    "10.1": (50, 52),
    "10.2": (53, 54),
    "10.3": (55, 56),
    "10.4": (57, 58),
    "10.5": (59, 60),
    "10.5.1": (61, 63),
    "10.5.2": (64, 67),
    "10.5.3": (68, 69),
    "10.5.4": (70, 72),
    "11": (73, 99),
    "11.1": (73, 82),
    "11.2": (83, 86),
    "11.3": (87, 91),
    "11.4": (92, 99),
}
_MAIZE_CODES: Scale = {
    "VE": EMERGED,
    "VT": (51, 60),
    "R1": (61, 69),
    "R2": (70, 72),
    "R3": (73, 79),
    "R4": (80, 84),
    "R5": (85, 86),
    "R6": (87, 99),
}
_SOYBEAN_CODES: Scale = {
    "VE": EMERGED,
    "VC": (10, 10),
    "R1": (60, 63),
    "R2": (64, 68),
    "R3": (69, 72),
    "R4": (73, 75),
    "R5": (76, 78),
    "R6": (79, 80),
    "R7": (81, 88),
    "R8": (89, 99),
}
CODES = {MAIZE: _MAIZE_CODES, SOYBEAN: _SOYBEAN_CODES}
"""Beside these, both crops count leaves from V1."""

# Each key lists the words for one stage. The first is its name.
_ANY_CROP: Scale = {
    "planted|sown|seeded|not emerged": (0, 8),
    "emerged|emergence|emerging": EMERGED,
    "harvested|harvest complete|combined|destroyed|abandoned": (HARVESTED, HARVESTED),
}
_SMALL_GRAIN: Scale = {
    "seedling": FEEKES["1"],
    "tillering|tiller|tillered": (21, 29),
    "jointing|joint|jointed|stem elongation|stem extension": (30, 36),
    "first node": FEEKES["6"],
    "second node": FEEKES["7"],
    "flag leaf|flag": (37, 40),
    "flag leaf visible|flag leaf emerging|early flag leaf": FEEKES["8"],
    "flag leaf emerged|full flag leaf": FEEKES["9"],
    "boot|booting|in boot|in the boot": FEEKES["10"],
    "early boot": (41, 44),
    "mid boot": (43, 46),
    "late boot|full boot|boot complete|awns visible": (45, 49),
    "heading|head emergence|head emerging|heads emerging|ear emergence": (50, 58),
    "early heading|heading begins|beginning heading": (50, 54),
    "half headed|mid heading|head half out": FEEKES["10.3"],
    "late heading": (57, 60),
    "headed|headed out|fully headed|full head|full heading|heading complete": FEEKES["10.5"],
    "watery ripe|watery|kernel watery ripe": FEEKES["10.5.4"],
    "past flowering|post flowering|post anthesis|grain fill|grain filling": (70, 86),
    "milk|milky|milky ripe|early milk|medium milk|mid milk|late milk": FEEKES["11.1"],
    "dough": (83, 91),
    "soft dough|early dough|mealy ripe": FEEKES["11.2"],
    "hard dough": FEEKES["11.3"],
    "ripe|ripening|mature|maturity|harvest ready": (87, 99),
}
_WHEAT_FLOWERING: Scale = {
    "flowering|flower|anthesis|bloom|blooming": (61, 69),
    "early flowering|early flower|early anthesis|flowering begins|beginning flowering": (61, 63),
    "mid flowering|mid flower|mid anthesis|full flower|full flowering": FEEKES["10.5.2"],
    "late flowering|late flower|late anthesis|flowering complete": FEEKES["10.5.3"],
}
_CANOPY: Scale = {"row closure|rows closed|canopy closure|canopy closed|closed canopy": (39, 39)}
_BLOOM: Scale = {"flowering|flower|bloom|blooming": (60, 69)}
_WORDS: dict[str, Scale] = {
    WHEAT: _SMALL_GRAIN | _WHEAT_FLOWERING,
    DURUM: _SMALL_GRAIN | _WHEAT_FLOWERING,
    BARLEY: _SMALL_GRAIN,
    MAIZE: {
        "tasseling|tasselling|tassel|tasseled": _MAIZE_CODES["VT"],
        "silking|silk|silked": _MAIZE_CODES["R1"],
        "blister": _MAIZE_CODES["R2"],
        "milk": _MAIZE_CODES["R3"],
        "dough": _MAIZE_CODES["R4"],
        "dent|dented": _MAIZE_CODES["R5"],
        "black layer|mature|maturity": _MAIZE_CODES["R6"],
    },
    SOYBEAN: {
        "flowering|flower|bloom|blooming": (60, 68),
        "beginning bloom|first flower|early flowering": _SOYBEAN_CODES["R1"],
        "full bloom|full flower": _SOYBEAN_CODES["R2"],
        "beginning pod|first pods": _SOYBEAN_CODES["R3"],
        "full pod": _SOYBEAN_CODES["R4"],
        "beginning seed": _SOYBEAN_CODES["R5"],
        "seed fill|pod fill": (76, 80),
        "full seed": _SOYBEAN_CODES["R6"],
        "mature|maturity": (81, 99),
    },
    "potato": {
        **_CANOPY,
        **_BLOOM,
        "tuber initiation|tuber set": (31, 60),
        "bulking|tuber bulking": (41, 89),
        "senescence|senescing": (91, 95),
        "vines dead|haulm dead|vines killed": (97, 99),
    },
    "tomato": {**_BLOOM, "transplanted": (10, 19), "fruiting|fruit set": (70, 89)},
    "sugar beet": _CANOPY,
}


def stage_words(crop: str) -> dict[str, tuple[str, Span]]:
    """The name and span of the stage that each word means, in the order of growth."""
    scale = sorted((_ANY_CROP | _WORDS.get(crop, {})).items(), key=lambda item: item[1])
    return {word: (words.split("|")[0], span) for words, span in scale for word in words.split("|")}
