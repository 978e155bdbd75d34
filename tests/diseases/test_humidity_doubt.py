"""A faulty humidity sensor gives no false low, whichever way the model leans."""

from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np
import pytest

from forecaster.crops import CropField
from forecaster.diseases.humidity_doubt import READS_HIGH
from forecaster.interface.catalogue import find_disease
from forecaster.interface.frames import frame_as_record
from forecaster.interface.preparing import for_the_models
from forecaster.models.levels import Level
from forecaster.weather.checks import SensorFault
from forecaster.weather.station import Station, StationWeather
from tests.diseases.hours import nights, scored, tonight
from tests.gather.test_faulty_humidity import capped_from

JULY = "2019-07-10"
REJECTED = [SensorFault.LOW_CEILING]


@pytest.mark.parametrize(
    "disease", ["tar_spot", "gray_leaf_spot", "frogeye", "late_blight", "hutton", "tomcast"]
)
def test_a_capped_sensor_gives_neither_a_false_low_nor_a_false_high(disease):
    risk = scored(capped_from("2019-06-02"), disease, sensors=True)
    assert set(risk.level["2019-06-20":"2019-08-31"]) == {"no_data"}


def test_tar_spot_is_not_low_on_a_sensor_that_reads_high():
    truth = nights(6, 19, 23).replace({"rh_pct": {96.0: 88.0}})
    assert tonight(truth, "tar_spot", JULY).level is Level.HIGH
    high = truth.assign(rh_pct=(truth.rh_pct + 15).clip(upper=100))
    risk = tonight(high, "tar_spot", JULY)
    assert (risk.level, risk.reason) == (Level.NO_DATA, READS_HIGH)


def test_a_hot_month_is_low_for_tar_spot_however_humid():
    weather = nights(6, 24, 30).replace({"rh_pct": {96.0: 100.0}})
    assert tonight(weather, "tar_spot", JULY).level is Level.LOW


@pytest.mark.parametrize(
    ("disease", "near", "far"),
    [
        # Ten points drier would be moderate; and for the others, ten points moister.
        ("tar_spot", nights(6, 19, 24), nights(6, 24, 30)),
        ("late_blight", nights().replace({96.0: 85.0}), nights().replace({96.0: 75.0})),
        ("beet_cercospora", nights().replace({96.0: 80.0}), nights().replace({96.0: 70.0})),
    ],
)
def test_on_borrowed_humidity_a_low_stands_only_if_it_is_low_either_way(disease, near, far):
    assert tonight(near, disease, JULY).level is Level.LOW
    assert tonight(far, disease, JULY, removed=REJECTED).level is Level.LOW
    doubted = tonight(near, disease, JULY, removed=REJECTED)
    assert (doubted.level, "stands in" in doubted.reason) == (Level.NO_DATA, True)


def test_early_blight_does_not_mind_the_humidity_sensor():
    assert tonight(nights(), "early_blight", "2019-06-10", removed=REJECTED).level is Level.LOW


@pytest.mark.parametrize(("shortfall", "level"), [(4, Level.LOW), (5, Level.NO_DATA)])
def test_a_sensor_that_tops_out_low_is_doubted_and_never_adjusted(shortfall, level):
    record = for_the_models(frame_as_record(nights().replace({96.0: 88.0}))[0], sensors=False)
    record = replace(record, rh_shortfall=np.full_like(record.rh_shortfall, shortfall))
    days = find_disease("late_blight", None).daily_risk(
        StationWeather((Station("a", "A"),), record, {}),
        [CropField(latitude=42, longitude=-90, zone=UTC)],
        date(2019, 7, 10),
        1,
        datetime(2019, 8, 1, tzinfo=UTC),
    )
    assert (days.level.item(), days.columns["daily"].item()) == (level, 0)


@pytest.mark.parametrize(("last_week_pct", "can_wait"), [(85.0, False), (75.0, True)])
def test_on_borrowed_humidity_a_spray_waits_only_if_it_could_in_moister_air(
    last_week_pct, can_wait
):
    weather = nights(14)
    weather["2019-07-01":] = weather["2019-07-01":].replace({96.0: last_week_pct})
    sound = tonight(weather, "late_blight", JULY)
    assert (sound.level, "lets a spray wait" in sound.reason) == (Level.HIGH, True)
    risk = tonight(weather, "late_blight", JULY, removed=REJECTED)
    assert (risk.level, "lets a spray wait" in risk.reason) == (Level.HIGH, can_wait)
    assert risk.remind_days == (None if can_wait else 7)
