"""Unknown rain is not zero: it may have wet the leaves."""

import pytest

from forecaster.models.levels import Level
from tests.diseases.hours import nights, scored, tonight

JULY = "2019-07-10"


def test_a_low_that_rain_could_overturn_needs_a_gauge():
    # Five wet hours at 20 C infect 13%, so a week of them is just under the limit of 1.
    dry = tonight(nights(5, rain_mm=0.0), "nlb", JULY, hour=12)
    assert (dry.level, dry.value) == (Level.LOW, pytest.approx(0.91, abs=0.01))
    showers = nights(5, rain_mm=0.0)
    showers.loc["2019-07-08 06:00":"2019-07-08 07:00", "rain_mm"] = 1.0
    assert tonight(showers, "nlb", JULY, hour=12).level is Level.MODERATE

    unknown = tonight(nights(5), "nlb", JULY, hour=12)
    assert (unknown.level, unknown.reason[:15]) == (Level.NO_DATA, "Rain is unknown")
    assert scored(nights(5), "nlb").level[JULY] == "no_data"


@pytest.mark.parametrize(("humid_hours", "level"), [(3, Level.LOW), (6, Level.MODERATE)])
def test_other_levels_stand_without_a_gauge(humid_hours, level):
    assert tonight(nights(humid_hours), "nlb", JULY, hour=12).level is level


def test_a_wetness_sensor_needs_no_gauge():
    weather = nights(5)
    weather["wet"] = 1.0 * (weather.rh_pct > 90)
    assert tonight(weather, "nlb", JULY, hour=12).level is Level.LOW
