import numpy as np
import pytest

from forecaster.models.drivers import Driver, find_drivers
from forecaster.models.ensemble import Ensemble, Fields, Member
from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.ranges import TrainingRange

INPUTS = ("RH7", "VPD.A.1", "T.A.POST7.24H", "resistance", "winter_residue")
# The log odds are 0 for susceptible wheat with no residue, in typical weather.
ENSEMBLE = Ensemble((Member(INPUTS, (), intercept=-0.5, slopes=(0.1, -4, -0.2, -0.5, 0.3)),))
RANGES = (TrainingRange(40, 70, 95, 8), TrainingRange(0, 0.5, 2, 0.2), TrainingRange(5, 20, 30, 3))


def drivers(rh=70, vpd=0.5, temp=20, resistance=1, residue=False):
    fields = Fields(np.array([resistance]), np.array([False]), np.array([residue]))
    return find_drivers(ENSEMBLE, RANGES, np.array([[rh], [vpd], [temp]], float), fields)[0]


def test_typical_weather_on_a_typical_field_has_no_drivers():
    assert drivers() == ()


def test_related_predictors_make_one_driver_quoted_by_the_familiar_one():
    (driver,) = drivers(rh=81, vpd=0.2)
    assert (
        driver.sentence(us_units=True) == "humid week before flowering: 81%, against a typical 70%"
    )
    assert driver.effect == pytest.approx(1 / (1 + np.exp(-2.3)) - 0.5)


def test_a_dry_week_is_not_given_as_the_reason_for_a_higher_risk():
    (driver,) = drivers(rh=65, vpd=0.1)
    assert (driver.name, driver.effect > 0) == ("VPD.A.1", True)


def test_the_three_strongest_come_first_whichever_way_they_pull():
    found = drivers(rh=76, temp=28, resistance=3, residue=True)
    assert [(driver.name, driver.effect > 0) for driver in found] == [
        ("T.A.POST7.24H", False),
        ("resistance", False),
        ("RH7", True),
    ]


@pytest.mark.parametrize(
    ("name", "value", "typical", "us_units", "start", "end"),
    [
        ("T.A.POST7.24H", 25, 20, True, "warm week after flowering: 77 °F", "68 °F"),
        ("T.A.2", 10, 16, False, "cool spell 10 to 20 days before flowering: 10 °C", "16 °C"),
        (
            "TDD.A.5",
            2,
            5,
            True,
            "humid 15 days around flowering: dew-point depression 3.6",
            "9.0 °F",
        ),
        ("R.S.PRE7.24H", 50.8, 25.4, True, "rainy week before flowering: 2.00 in", "1.00 in"),
        ("T.L9.PRE7.24H", 30, 1, True, "cool week before flowering: 30 hours with", "1 hour"),
        ("VPD.L6.CD.1", 18, 9, False, "humid 20 days before flowering: 18 days with", "9 days"),
        ("T.SD.1", 3, 4, False, "small day-to-night swings in the 20 days", "4.0 °C"),
        ("resistance", 3, 1, True, "moderately resistant", "cultivar"),
        ("corn_residue", 1, 0, True, "corn residue", "field"),
    ],
)
def test_sentences_are_in_the_readers_units(name, value, typical, us_units, start, end):
    sentence = Driver(name, value, typical, 0.1).sentence(us_units)
    assert (sentence[: len(start)], sentence[-len(end) :]) == (start, end)


def test_a_count_states_its_conditions():
    assert Driver("TRH807", 60, 30, 0.1).sentence(us_units=True) == (
        "mild, humid week before flowering: 60 hours with temperature from 59 °F to 86 °F and "
        "relative humidity at or above 80%, against a typical 30 hours"
    )


def test_every_predictor_reads_differently_above_and_below_typical():
    for name in PREDICTORS:
        above, below = (Driver(name, v, 5, 0.1).sentence(True).split(":")[0] for v in (9, 1))
        assert above != below
        assert above.endswith("flowering")
