"""A small grain whose stages and sprays are reported.

Every day has a mean of 68 F, and so 36 degree-days. The expected dates are worked out from the
North Dakota network's tables: boot 1,396 to 1,567, headed 1,682, flowering 1,739.
"""

from datetime import UTC, date, datetime, time, timedelta
from functools import cache

import pytest

from forecaster.crops import CropField, ScoutingVisit, Spraying, StageReport, WheatType
from forecaster.interface.catalogue import find_disease
from forecaster.interface.frames import frame_as_record
from forecaster.interface.preparing import for_the_models
from forecaster.models.levels import Level
from forecaster.models.stages import parse_stage
from forecaster.weather.station import Station, StationWeather
from tests.diseases.hours import nights


def june(day):
    return date(2019, 6, 1) + timedelta(day - 1)


@cache
def weather():
    hours = nights(night_c=16.0, day_c=23.76, days=190, first="2019-03-01")
    record = for_the_models(frame_as_record(hours)[0], False)
    return StationWeather((Station("a", "A"),), record, {})


def risk_on(day, *stages, crop="wheat", sprays=(), wheat_type=WheatType.SPRING, **facts):
    """`stages` are (day of June, stage). The weather runs on as a perfect forecast."""
    field = CropField(
        **{"latitude": 46.9, "longitude": -96.8, "zone": UTC} | facts,
        crop=crop,
        wheat_type=wheat_type,
        stages=tuple(StageReport(june(d), parse_stage(text, (crop,))) for d, text in stages),
        sprays=tuple(Spraying(june(d)) for d in sprays),
    )
    now = datetime.combine(june(day), time(8), UTC)
    return find_disease("fhb", None).assessor([(field, 0)])(weather(), now, False).risks[0]


def width(risk):
    earliest, latest = risk.facts.flowering_range
    return (latest - earliest).days


@pytest.mark.parametrize(
    ("stage", "days_left"),
    [
        ("Feekes 9", 11.5),
        ("boot", 7.2),
        ("10.1", 4.3),
        ("headed", 0.8),
        ("F10.5.1", 0),
        ("milk", -9),
    ],
)
def test_a_stage_alone_puts_flowering_at_the_warmth_that_is_left(stage, days_left):
    risk = risk_on(15, (15, stage))
    assert (risk.window.opens - june(15)).days == pytest.approx(days_left, abs=1)
    assert risk.window.estimated_from == "scouting"


def test_each_report_narrows_the_estimate():
    planted = {"planting": date(2019, 4, 30)}
    reports = (12, "boot"), (16, "Feekes 10.3"), (19, "10.51")
    risks = [risk_on(19, *reports[:count], **planted) for count in range(4)]
    widths = list(map(width, risks))
    assert widths == sorted(set(widths), reverse=True)
    assert risks[-1].window.opens == june(19)
    assert risks[-1].window.estimated_from == "scouting_and_degree_days"


def test_saying_the_same_stage_again_and_again_adds_no_certainty():
    assert width(risk_on(15, *[(15, "boot")] * 9)) == width(risk_on(15, (15, "boot")))


def test_stages_counts_and_degree_days_make_one_estimate():
    both = {"planting": date(2019, 4, 30), "scouting": (ScoutingVisit(june(18), 100, 0),)}
    uncounted = risk_on(18, (10, "boot"), planting=both["planting"])
    assert uncounted.facts.flowering_range[0] < june(18)
    risk = risk_on(18, (10, "boot"), **both)
    assert june(18) < risk.window.opens < risk_on(18, **both).facts.flowering_range[1]
    assert width(risk) < width(risk_on(18, **both))


def test_a_stage_wins_over_a_mistyped_planting_date():
    assert risk_on(15, (15, "10.51"), planting=date(2019, 5, 30)).window.opens == june(15)


def test_winter_wheat_has_a_wider_spread_and_says_what_it_borrows():
    abroad = {"latitude": 52, "longitude": 0}
    risk = risk_on(5, (5, "flag leaf"), wheat_type=WheatType.WINTER, **abroad)
    assert width(risk) > width(risk_on(5, (5, "flag leaf"), **abroad))
    assert "taken from spring crops" in " ".join(risk.notes)


def test_young_winter_wheat_gets_no_date_and_no_outlook_for_a_while():
    young = {"wheat_type": WheatType.WINTER, "latitude": 52, "longitude": 0}
    soon, later = (risk_on(day, (1, "jointing"), **young) for day in (10, 11))
    assert soon.level is Level.OFF_SEASON
    assert soon.reason == "The wheat was reported at jointing on 1 June, too young for head blight."
    assert (later.outlook, later.window) == (True, None)
    assert "too early to date it from" in later.notes[0]


@pytest.mark.parametrize(
    ("report", "opens"),
    [
        ((12, "boot"), 20),
        ((20, "10.51"), 20),
        ((30, "milk"), 20),
        ((18, "10.51"), 18),
        ((21, "Feekes 10.1"), 25),
        ((5, "headed"), 6),
    ],
)
def test_the_date_in_the_sites_file_stands_unless_a_stage_rules_it_out(report, opens):
    risk = risk_on(report[0], report, flowering=june(20))
    assert risk.window.opens == june(opens)
    assert ("rule out the flowering date given" in " ".join(risk.notes)) == (opens != 20)


def test_a_stage_past_flowering_ends_the_advice_that_day():
    reports = (15, "10.51"), (19, "watery ripe")
    assert risk_on(18, *reports).can_be_acted_on(june(18))
    risk = risk_on(19, *reports)
    assert (risk.window.opens, risk.window.deadline) == (june(15), june(18))
    assert not risk.can_be_acted_on(june(19))
    assert risk.settled.text.endswith("watery ripe on 19 June, so it is too late to spray.")


def test_late_reports_do_not_move_a_flowering_date_that_was_seen():
    risk = risk_on(50, (10, "10.51"), (40, "milk"), (49, "ripe"))
    assert risk.window.opens == june(10)


def test_a_harvested_field_is_off_season_whatever_the_calendar_says():
    assert risk_on(40).level > Level.NO_DATA
    risk = risk_on(40, (39, "harvested"))
    assert risk.level is Level.OFF_SEASON
    assert risk.reason == "The wheat was reported harvested on 9 July."


@pytest.mark.parametrize(
    ("reports", "opens", "why"),
    [
        (
            [(10, "milk"), (12, "boot")],
            19,
            "milk on 10 June 2019 is not used: a later one says boot",
        ),
        ([(12, "10.51"), (15, "headed")], 12, "headed on 15 June 2019 is not used: it was at"),
        ([(13, "jointing"), (15, "10.51")], 15, "is not used: it does not fit a later one"),
        ([(12, "boot"), (25, "milk")], 19, "25 June 2019 is not used: that day has not come"),
        ([(-350, "boot")], None, "June 2018 is not used: it is of an earlier crop"),
    ],
)
def test_a_report_that_is_not_used_says_why(reports, opens, why):
    risk = risk_on(15, *reports)
    assert why in " ".join(risk.notes)
    assert (risk.window and risk.window.opens) == (opens and june(opens))
    assert risk.settled is None


def test_a_spray_ends_the_advice_but_not_the_level():
    before, after = (risk_on(21, flowering=june(20), sprays=[day]) for day in (22, 21))
    assert before.can_be_acted_on(june(21))
    assert "The spray of 22 June 2019 is not counted: that day has not come." in before.notes
    assert not after.can_be_acted_on(june(21))
    assert (after.level, after.value, after.caveats) == (before.level, before.value, ("sprayed",))


@pytest.mark.parametrize(("stages", "spray"), [((), 8), (((16, "late boot"),), 16)])
def test_a_spray_before_the_heads_were_out_does_not_count(stages, spray):
    risk = risk_on(21, *stages, flowering=june(20), sprays=[spray])
    assert risk.can_be_acted_on(june(21))
    assert "before the heads were out" in " ".join(risk.notes)


def test_barley_is_timed_from_head_emergence():
    # 1,496 degree-days against wheat's 1,739, at 36 a day.
    planted = {"planting": date(2019, 5, 1), "wheat_type": None}
    wheat, barley = (risk_on(12, crop=crop, **planted) for crop in ("wheat", "barley"))
    assert (wheat.window.opens - barley.window.opens).days == 7
    assert barley.window.stage == "head emergence"
    said = [barley.reason, *barley.notes, *(driver.sentence(True) for driver in barley.drivers)]
    assert "head emergence" in said[-1]
    assert "flower" not in " ".join(said)
    assert risk_on(15, (15, "Feekes 10.5"), crop="barley").window.opens in (june(14), june(15))


@pytest.mark.parametrize(("crop", "resistance"), [("barley", "S"), ("durum", "VS")])
def test_barley_and_durum_borrow_the_wheat_model_but_not_its_record(crop, resistance):
    risk = risk_on(21, crop=crop, flowering=june(20), wheat_type=None)
    assert (risk.facts.field.wheat_type, risk.facts.field.resistance) == ("spring", resistance)
    wheat = risk_on(21, flowering=june(20), resistance=risk.facts.field.resistance)
    assert risk.value == wheat.value
    assert risk.caveats == (f"approximate for {crop}",)
    assert risk.facts.epidemic_rates == (None, None, None) != wheat.facts.epidemic_rates
