"""The scouting table."""

from datetime import date

import pytest

from forecaster.crops import Rating, Spraying
from forecaster.errors import InputError
from forecaster.settings.setup import load_setup
from tests.office import OFFLINE

DAY = date(2019, 6, 20)


@pytest.fixture
def scouted(office):
    office.configure('scouting = "scouting.csv"', OFFLINE)
    office.write_sites(
        *({"site": c or "both", "crop": c} for c in ("wheat", "maize", "barley", ""))
    )

    def read(*rows):
        office.write_table("scouting.csv", [{"site": "wheat", "date": DAY} | row for row in rows])
        return load_setup(office.config)

    return read


def test_a_row_may_hold_a_stage_a_spray_and_a_rating(scouted):
    rating = {"Severity (%)": "12%", "incidence": 40, "DON (ppm)": "1,5"}
    setup = scouted({"Growth stage": "F10.5.1", "sprayed": "yes", "disease": "scab"} | rating)
    site, fhb = setup.sites[0], frozenset({"fhb"})
    assert not setup.faults
    assert [(report.day, report.stage.name) for report in site.stages] == [(DAY, "Feekes 10.5.1")]
    assert (site.sprays, site.ratings) == ((Spraying(DAY, fhb),), (Rating(DAY, fhb, 12, 40, 1.5),))


def test_sprayed_on_gives_the_sprays_own_day(scouted):
    site = scouted({"Sprayed on": "18 June 2019"}, {"Sprayed on": "no"}).sites[0]
    assert site.sprays == (Spraying(date(2019, 6, 18)),)


def test_don_under_the_laboratorys_limit_is_none_found(scouted):
    ratings = scouted({"don": "<0.5"}, {"don": "ND"}, {"don": "2.1 ppm"}).sites[0].ratings
    assert [rating.don for rating in ratings] == [0, 0, 2.1]
    with pytest.raises(InputError, match="too wide a limit"):
        scouted({"don": "<5"})


@pytest.mark.parametrize(
    ("row", "why"),
    [
        ({"stage": "10"}, "row 3: stage: does '10' mean Feekes 10 or Zadoks 10?"),
        ({"site": "both", "stage": "milk"}, "wheat milk or maize milk?"),
        ({"site": "barley", "heads": 50, "flowering": 5}, "barley flowers in the boot"),
        ({"site": "maize", "severity": 5}, "which disease was rated?"),
        ({"site": "maize", "severity": 5, "disease": "fhb"}, "fhb is not scored at this site"),
        ({"severity": 30, "incidence": 20}, "above the incidence"),
        ({"site": "nowhere", "stage": "boot"}, "'nowhere' is not a site's id"),
    ],
)
def test_a_report_that_cannot_be_used_says_why_and_fails_alone(scouted, row, why):
    setup = scouted({"stage": "boot"}, row)
    (fault,) = setup.faults
    assert why in fault
    assert sum(len(s.stages + s.ratings + s.scouting) for s in setup.sites) == 1


def test_a_row_with_nothing_to_use_is_a_warning(scouted):
    (warning,) = scouted({"comment": "looks fine"}).warnings
    assert "row 2: it is not used" in warning


@pytest.mark.parametrize(
    ("row", "later"),
    [
        ({"stage": "boot"}, {"date": "2019-08-10", "stage": "harvested"}),
        ({"heads": 50, "flowering": 5}, {"date": "2020-06-20", "stage": "V6"}),
        ({"don": 2.5}, {"sprayed": "no"}),
    ],
)
def test_rows_of_last_years_wheat_are_no_fault_once_the_field_is_maize(scouted, row, later):
    setup = scouted({"site": "maize"} | row, {"site": "maize"} | later)
    assert not setup.faults
    assert "row 2: that is of an earlier crop" in setup.warnings[0]


def test_another_crops_stage_in_season_is_a_fault(scouted):
    (fault,) = scouted({"site": "maize", "stage": "boot"}).faults
    assert "no stage of maize" in fault


def test_rows_from_before_the_offices_present_season_are_no_fault(scouted):
    old = {"site": "maize", "stage": "boot"}, {"site": "sold", "severity": 5}
    setup = scouted(*old, {"date": "2020-05-01", "stage": "tillering"})
    assert not setup.faults
    assert "row 2: that is of an earlier crop" in setup.warnings[0]
    assert "row 3: that is an old row, and no site has its id" in setup.warnings[1]
    assert len(scouted(*old, {"date": "2091-05-01", "stage": "tillering"}).faults) == 2
