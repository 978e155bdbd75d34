"""What reports from the field do to the daily diseases."""

from datetime import date

import pytest

from forecaster.crops import Spraying, StageReport
from forecaster.diseases.kinds import load_disease
from forecaster.errors import InputError
from forecaster.interface.catalogue import find_disease
from forecaster.models.levels import Level
from forecaster.models.stages import parse_stage
from forecaster.weather.wetness import WetnessRule
from tests.diseases.hours import breezy, edited, nights, tonight

WEATHER = breezy(nights(14, 19, 24, days=170, first="2019-04-10"))


def day(text):
    return date.fromisoformat(f"2019-{text}")


def risk_on(disease, today, *reports, **field):
    crop = (find_disease(disease, None).about.crop,)
    stages = tuple(StageReport(day(when), parse_stage(text, crop)) for when, text in reports)
    return tonight(WEATHER, disease, f"2019-{today}", stages=stages, **field)


@pytest.mark.parametrize(
    ("disease", "today", "report", "usually", "reported"),
    [
        ("tar_spot", "06-20", ("06-18", "V10"), False, True),
        ("tar_spot", "08-25", ("08-10", "VT"), False, True),
        ("tar_spot", "07-20", ("07-18", "R4"), True, False),
        ("tar_spot", "07-05", ("07-01", "V6"), True, False),
        ("tar_spot", "07-09", ("07-01", "V6"), True, True),
        ("nlb", "08-20", ("08-18", "dent"), True, True),
        ("nlb", "09-10", ("09-09", "harvested"), True, False),
        ("white_mold", "06-05", ("06-05", "R1"), False, True),
        ("white_mold", "07-25", ("07-20", "R5"), True, False),
        ("white_mold", "07-08", ("07-01", "V5"), True, True),
        ("frogeye", "07-25", ("07-20", "R5"), True, True),
        ("hutton", "08-20", ("08-15", "vines dead"), True, False),
        ("beet_cercospora", "06-10", ("06-08", "row closure"), False, True),
        ("tomcast", "08-20", ("08-15", "harvested"), True, False),
    ],
)
def test_a_stage_opens_and_closes_the_season(disease, today, report, usually, reported):
    assert (risk_on(disease, today).level > Level.NO_DATA) == usually
    risk = risk_on(disease, today, report)
    assert (risk.level > Level.NO_DATA) == reported
    assert reported or f"{report[1]} on" in risk.reason


def test_a_stage_wins_over_degree_days():
    planted = {"planting": day("06-01")}
    assert "too young" in risk_on("tar_spot", "06-28", **planted).reason
    assert risk_on("tar_spot", "06-28", ("06-27", "V10"), **planted).level > Level.NO_DATA


def test_a_harvest_before_planting_is_the_last_crops():
    risk = risk_on("nlb", "07-20", ("05-01", "harvested"), planting=day("05-20"))
    assert risk.level > Level.NO_DATA
    assert "it is of an earlier crop" in risk.notes[0]


def test_a_stage_that_was_phoned_in_for_another_crop_closes_no_season():
    stages = (StageReport(day("06-25"), parse_stage("soft dough", ("wheat",))),)
    risk = tonight(WEATHER, "frogeye", "2019-07-25", stages=stages)
    assert risk.level > Level.NO_DATA
    assert "it is of an earlier crop" in risk.notes[0]


def test_a_sum_starts_when_the_crop_was_reported_emerged():
    reported = risk_on("early_blight", "06-20", ("05-10", "emerged"))
    assert reported.value == risk_on("early_blight", "06-20", emergence=day("05-10")).value
    assert reported.value > risk_on("early_blight", "06-20").value


@pytest.mark.parametrize("today", ["05-21", "06-05"])
def test_a_sum_for_a_crop_that_was_grown_before_its_season_is_never_low(today):
    assert risk_on("early_blight", today, ("05-20", "row closure")).level is Level.NO_DATA


@pytest.mark.parametrize(
    ("disease", "sprayed", "last_quiet_day", "resumes"),
    [
        ("nlb", "07-20", "09-15", None),
        ("nlb", "06-20", "07-10", "07-11"),
        ("hutton", "07-20", "07-26", "07-27"),
    ],
)
def test_a_spray_stops_the_prompts_until_another_is_due(disease, sprayed, last_quiet_day, resumes):
    sprays = (Spraying(day(sprayed)),)
    quiet = risk_on(disease, last_quiet_day, sprays=sprays)
    assert (quiet.level, quiet.caveats[-1]) == (Level.HIGH, "sprayed")
    assert not quiet.can_be_acted_on(day(last_quiet_day))
    if resumes:
        again = risk_on(disease, resumes, sprays=sprays)
        assert again.can_be_acted_on(day(resumes))
        assert "may have worn off" in again.notes[-1]


def test_a_spray_that_is_dated_ahead_is_said_not_to_count():
    risk = risk_on("nlb", "07-20", sprays=(Spraying(day("07-25")),))
    assert risk.can_be_acted_on(day("07-20"))
    assert "is not counted: that day has not come." in risk.notes[0]


def test_a_spray_for_one_disease_leaves_the_others_alone():
    sprays = (Spraying(day("07-25"), frozenset({"tar_spot"})),)
    assert risk_on("tar_spot", "07-26", sprays=sprays).settled
    assert not risk_on("nlb", "07-26", sprays=sprays).settled


@pytest.mark.parametrize(
    ("change", "message"),
    [(('last = "R3"', 'last = "V2"'), "V10 comes after V2"), (('"V10"', '"boot"'), "no stage of")],
)
def test_a_files_stages_are_checked(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        load_disease(edited(tmp_path, "tar_spot", change), WetnessRule())
