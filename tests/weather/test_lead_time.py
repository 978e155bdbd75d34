from datetime import date

import numpy as np
import pytest

from forecaster.weather.filling import as_donor
from forecaster.weather.hour_numbers import hour_number
from forecaster.weather.lead_time import ForecastHours, kept_leads
from forecaster.weather.past_forecasts import PastForecasts
from forecaster.weather.record import HourlyRecord, Origin, start_of
from forecaster.weather.simulation import simulate
from tests.weather.forecast_trials import georgia, replay, scores, simulated

MAY = date(2024, 5, 1)
SETTLED = slice(18, None)
TEMPERATURE, RH, HUMID_HOURS = range(3)


def summer(seed, days=70):
    return as_donor(simulate(np.array([41.0]), np.array([-87.0]), MAY, days, seed))


def mean_scores(too_dry, forecasts):
    replays = [replay(simulated(summer(seed), seed, too_dry)) for seed in range(4)]
    return (
        np.mean([scores(found, method, forecasts) for found in replays], axis=0)
        for method in ("usual difference", "by lead time")
    )


def test_a_forecast_that_is_too_dry_gets_its_humid_hours_back_on_every_lead_day():
    before, after = mean_scores(True, SETTLED)
    assert (before[HUMID_HOURS] < -1.5).all()
    assert (abs(after[HUMID_HOURS]) < abs(before[HUMID_HOURS]) / 3).all()
    assert (after[:HUMID_HOURS].mean(axis=1) < before[:HUMID_HOURS].mean(axis=1)).all()


@pytest.mark.parametrize("forecasts", [slice(10), SETTLED])
def test_a_forecast_without_bias_is_not_harmed(forecasts):
    before, after = mean_scores(False, forecasts)
    assert (after[:HUMID_HOURS] < 1.04 * before[:HUMID_HOURS]).all()
    assert abs(after[HUMID_HOURS].mean()) < abs(before[HUMID_HOURS].mean()) + 0.2


def test_the_first_few_forecasts_are_left_as_they_are():
    found = replay(simulated(summer(0, 15), 0))
    np.testing.assert_array_equal(found["by lead time"][:, :4], found["usual difference"][:, :4])


def test_nothing_later_than_a_morning_changes_its_forecast():
    trial = simulated(summer(0, 40), 0)
    before = replay(trial)["by lead time"]
    trial.observed.rh_pct[:, trial.issued[20] :] = 50
    after = replay(trial)["by lead time"]
    np.testing.assert_array_equal(after[:, :21], before[:, :21])
    assert (after[:, 25] != before[:, 25]).any()


def learned(observed, distort):
    """From a daily forecast for each place that is the truth, distorted by lead hour."""
    days = np.arange(observed.days - 9)
    place, issued = np.arange(observed.stations).repeat(len(days)), 24 * days + 8
    issued = np.tile(issued, observed.stations)
    columns = issued[:, None] + kept_leads(issued)
    truth = (values[place[:, None], columns] for values in (observed.temp_c, observed.rh_pct))
    said = distort(*truth, kept_leads(issued))
    return PastForecasts(place, issued + hour_number(start_of(MAY)), *said).learn(observed)


def corrected(correction, lead_day, rh):
    zero = np.zeros(len(rh), int)
    return correction.apply(ForecastHours(zero, zero + 24 * lead_day, zero, zero * 1.0, rh))


def test_an_error_that_grows_with_lead_time_gets_a_correction_that_grows():
    correction = learned(summer(0), lambda temp, rh, lead: (temp + lead / 48, rh - lead / 24))
    by_day = np.array([corrected(correction, day, np.array([88.0])) for day in (1, 3, 6, 12)])
    assert by_day[:3, 0, 0] == pytest.approx([-0.75, -1.75, -3.25], abs=0.5)
    assert by_day[:3, 1, 0] == pytest.approx([89.5, 91.5, 94.5], abs=1.2)
    assert by_day[3, 0, 0] < by_day[2, 0, 0]


def test_humid_hours_keep_their_order_dry_ones_stay_and_unknown_ones_stay_unknown():
    correction = learned(summer(0), lambda temp, rh, _: (temp, np.minimum(rh, 0.5 * rh + 38)))
    _, rh = corrected(correction, 2, np.array([*range(2, 101), np.nan]))
    assert (np.diff(rh[:-1]) > -1e-9).all()
    assert rh[[38, 83]] == pytest.approx([40, 94], abs=1)
    assert rh[-2] == 100
    assert np.isnan(rh[-1])


def test_filled_hours_teach_nothing():
    real = summer(0)
    filled = HourlyRecord.from_arrays(MAY, Origin.FILLED, temp_c=real.temp_c, rh_pct=real.rh_pct)
    correction = learned(filled, lambda temp, rh, _: (temp + 3, rh - 9))
    assert not correction.temp_c.any()
    assert not correction.rh_pct.any()


def test_a_places_correction_does_not_depend_on_the_others_in_its_batch():
    def drier(temp, rh, _):
        return temp + 1, rh.round() - 5

    places = HourlyRecord.stack([summer(seed, 40) for seed in range(20)], MAY, 40)
    alone, among = learned(places.select([19]), drier), learned(places, drier)
    np.testing.assert_allclose(among.rh_pct[19], alone.rh_pct[0], atol=1e-9)


@pytest.mark.parametrize("airport", ["KAHN", "KWDR"])
def test_real_forecasts_miss_fewer_humid_hours_at_little_cost(reference_data, airport):
    found = replay(georgia(reference_data, airport))
    raw, after = (scores(found, method, SETTLED) for method in ("raw", "by lead time"))
    assert abs(after[HUMID_HOURS].mean()) < 0.55 * abs(raw[HUMID_HOURS].mean())
    assert (after[:HUMID_HOURS].mean(axis=1) < 1.05 * raw[:HUMID_HOURS].mean(axis=1)).all()
