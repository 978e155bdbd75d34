import re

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
    assert driver.sentence(us_units=True) == (
        "humid air in the week before flowering: humidity averaged 81%, against 70% in the model's "
        "trials"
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


@pytest.mark.parametrize(("late", "quoted"), [(29, "T.A.POST7.24H"), (22, "T.A.2")])
def test_warmth_that_pulls_both_ways_is_one_driver_quoted_from_the_days_that_won(late, quoted):
    inputs = ("T.A.2", "T.A.POST7.24H", "resistance", "winter_residue")
    ensemble = Ensemble((Member(inputs, (), intercept=0, slopes=(0.1, -0.1, 0, 0)),))
    fields = Fields(np.array([1]), np.array([False]), np.array([False]))
    ((driver,),) = find_drivers(ensemble, [RANGES[2]] * 2, np.array([[26.0], [late]]), fields)
    assert driver.name == quoted
    assert driver.effect == pytest.approx(1 / (1 + np.exp(0.1 * (late - 26))) - 0.5)


@pytest.mark.parametrize(
    ("name", "value", "typical", "us_units", "words"),
    [
        ("T.A.POST7.24H", 25, 20, True, "after flowering: temperature averaged 77 °F, against 68"),
        ("T.A.2", 10, 16, False, "cool weather 10 to 20 days before flowering: temperature"),
        ("D.A.1", 5, 10, False, "dry air in the 20 days before flowering: dew point averaged 5 °C"),
        ("TDD.A.5", 2, 5, True, "humid air in the 15 days around flowering, compared with"),
        ("R.S.PRE7.24H", 50.8, 25.4, True, "much rain in the week before flowering: 2.00 in, aga"),
        ("T.L9.PRE7.24H", 32, 8, True, "4.0 hours a day with temperature below 48 °F, against 1.0"),
        ("T.SD.1", 3, 4, False, "little change from day to night in the 20 days"),
        ("resistance", 3, 1, True, "moderately resistant cultivar"),
        ("corn_residue", 1, 0, True, "corn residue in the field"),
    ],
)
def test_sentences_are_in_the_readers_units(name, value, typical, us_units, words):
    assert words in Driver(name, value, typical, 0.1).sentence(us_units)


def test_a_count_states_its_conditions():
    assert Driver("TRH807", 60, 32, 0.1).sentence(us_units=True) == (
        "mild, humid air in the week before flowering: 7.5 hours a day with temperature from 59 °F "
        "to 86 °F and relative humidity at or above 80%, against 4.0 hours a day in the model's "
        "trials"
    )


def test_every_predictor_reads_plainly_and_differently_above_and_below_the_trials():
    for name in PREDICTORS:
        above, below = (Driver(name, v, 5, 0.1).sentence(True) for v in (9, 1))
        assert above.partition("flowering")[0] != below.partition("flowering")[0]
        assert above.endswith("the model's trials")
        assert not re.search("crisp|strayed|typical|depression|deficit|kPa", above + below)
