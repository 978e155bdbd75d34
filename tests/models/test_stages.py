"""Growth stages as people write them. The equivalents are those of the published scales."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecaster.models.stages import parse_stage, stages_of

BOTH = "wheat", "maize"
CROPS = "wheat", "durum", "barley", "maize", "soybean", "potato", "tomato", "sugar beet", "bean"


@pytest.mark.parametrize(
    ("zadoks", "spellings"),
    [
        (31, "Feekes 6|F6|GS31|GS 31|first node|jointing|31|31.0"),
        (39, "Feekes 9|Z39|flag leaf emerged|Flag-leaf"),
        (45, "Feekes 10|F10.0|boot|Boot stage|BOOTING|Feekes 10 (boot)|10 boot|boot, F10"),
        (
            51,
            "Feekes 10.1|Feeke's 10.1|10.1|10,1|10.10|heading|feekes stage: 10.1",
        ),
        (55, "Zadoks 55|Z55|10.3|half headed|Feekes 10.1-10.5|10.1 to 10.3|Z51\u201359"),
        (59, "headed|Headed out|10.5|10.50|F 10.5"),
        (61, "F10.5.1|10.51|10,51|10.5.1|Feekes 10.51|BBCH 61|bbch61|early flowering|anthesis"),
        (71, "10.5.4|10.54|watery ripe"),
        (75, "milk|Milk.|11.1|Feekes 11.1"),
        (100, "harvested|Wheat harvested"),
    ],
)
def test_a_wheat_stage_is_the_same_on_every_scale(zadoks, spellings):
    for text in spellings.split("|"):
        stage = parse_stage(text, ("wheat",))
        assert stage.first <= zadoks <= stage.last < zadoks + 10, text


@pytest.mark.parametrize(
    ("crop", "order"),
    [
        ("maize", "planted|VE|V1|v 06|V10|V10-V12|V18|tasseling|R1 (silking)|blister|R3|dent|R6"),
        ("soybean", "VE|VC|V2|V12|R1|full bloom|R3|R5|R8|harvested"),
        ("potato", "planted|emerged|row closure|BBCH 65|vines dead|harvested"),
        ("barley", "jointing|boot|Zadoks 55|headed|watery ripe|soft dough"),
    ],
)
def test_stages_are_in_the_order_of_growth(crop, order):
    spans = [(s.first, s.last) for s in (parse_stage(t, (crop,)) for t in order.split("|"))]
    assert spans == sorted(set(spans))


@pytest.mark.parametrize(
    ("text", "crops", "question"),
    [
        ("10", ("wheat",), "Feekes 10 or Zadoks 10?"),
        ("GS 11", ("wheat",), "Feekes 11 or Zadoks 11?"),
        ("BBCH 9", ("potato",), "BBCH 09 or BBCH 90 to 99?"),
        ("10", ("maize",), "V10 or BBCH 10?"),
        ("3", ("soybean",), "V3 or R3 or"),
        ("milk", BOTH, "wheat milk or maize milk?"),
        ("harvested", BOTH, "wheat harvested or maize harvested?"),
        ("F10 (milk)", ("wheat",), "Feekes 10 or milk?"),
        ("flowering", ("barley",), "barley flowers in the boot"),
        ("2001-05-10", ("wheat",), "Did a spreadsheet change it?"),
        ("10/5/2001", ("wheat",), "Did a spreadsheet change it?"),
        ("10-May", ("wheat",), "Did a spreadsheet change it?"),
        ("R1", ("wheat",), "no stage of wheat"),
        ("Feekes 10.1", ("maize",), "no stage of maize"),
        ("Feekes 55", ("wheat",), "no stage of wheat"),
        ("10.6", ("wheat",), "no stage of wheat"),
        ("R7", ("maize",), "no stage of maize"),
        ("not flowering", ("wheat",), "no stage of wheat"),
        ("boot " * 10_000, ("wheat",), "no stage of wheat"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_could_be_two_things_or_none_gets_a_question(text, crops, question):
    with pytest.raises(ValueError, match=question.replace("?", r"\?")):
        parse_stage(text, crops)


def test_a_site_with_two_crops_tells_them_apart_by_the_scale():
    crops = [parse_stage(text, BOTH).crop for text in ("10.51", "boot", "V10", "corn milk")]
    assert crops == ["wheat", "wheat", "maize", "maize"]


@pytest.mark.parametrize("crop", CROPS)
def test_each_stage_on_offer_reads_back_as_itself(crop):
    offered = stages_of(crop)
    assert offered[-1].name == "harvested"
    for stage in offered:
        assert parse_stage(stage.text, BOTH if crop in BOTH else (crop,)) == stage


_PARTS = (
    "F",
    "Z",
    "BBCH",
    "V",
    "R",
    " ",
    "-",
    "to",
    ".",
    "(",
    "1",
    "10",
    "5",
    "61",
    "boot",
    "\u00b2",
)


@given(st.lists(st.sampled_from(_PARTS), max_size=6), st.sampled_from(CROPS))
def test_any_text_is_a_stage_that_reads_back_or_a_question(parts, crop):
    try:
        stage = parse_stage("".join(parts), (crop,))
    except ValueError as error:
        assert "rite" in str(error) or "?" in str(error)
    else:
        again = parse_stage(stage.text, (crop,))
        assert (again.first, again.last) == (stage.first, stage.last)
