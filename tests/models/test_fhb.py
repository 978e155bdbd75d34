import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.fhb_validation import NEAR_FLOWERING, shifts, stations_of_2019
from forecaster.errors import InputError
from forecaster.models.ensemble import Calibration, Ensemble, Fields, Member
from forecaster.models.fhb import load_model, save_model
from forecaster.models.horizon import Uncertainty, Validation
from forecaster.models.levels import CutPoints, Level
from forecaster.models.predictors import days_needed
from tests.training.made_up_trials import weather_for

SHIPPED = load_model()
each_horizon = pytest.mark.parametrize("horizon", SHIPPED.horizons, ids=lambda h: f"day {h.days}")


def plain_fields(rows, resistance=1):
    return Fields(np.full(rows, resistance), np.zeros(rows, bool), np.zeros(rows, bool))


def test_the_shipped_model_reads_20_days_before_flowering_and_a_week_after():
    assert [days_needed(h.predictors) for h in SHIPPED.horizons] == [(-20, 0), (-20, 7)]
    assert not any(horizon.retrospective for horizon in SHIPPED.horizons)
    assert SHIPPED.season == ((4, 19), (7, 21))
    assert "Shah, De Wolf, Paul and Madden" in SHIPPED.provenance.sources[0]


@each_horizon
def test_resistance_never_raises_the_risk_and_residue_never_lowers_it(horizon):
    weather = weather_for(horizon, 3000, spread=2)
    spring = np.arange(3000) % 2 == 0
    clean, residue = (horizon.by_resistance(weather, spring, np.full(3000, r)) for r in (0, 1))
    assert (np.diff(clean, axis=0) < 0).all()
    assert (np.diff(residue, axis=0) < 0).all()
    assert (residue >= clean).all()


@each_horizon
def test_all_classes_at_once_equal_one_at_a_time(horizon):
    weather, fields = weather_for(horizon, 50), plain_fields(50)
    one_by_one = [horizon.probability(weather, plain_fields(50, cls)) for cls in range(4)]
    together = horizon.by_resistance(weather, fields.spring, fields.corn_residue)
    np.testing.assert_allclose(together, one_by_one, atol=1e-12)


@each_horizon
def test_any_missing_predictor_gives_no_probability(horizon):
    rows = len(horizon.predictors)
    weather = weather_for(horizon, rows)
    np.fill_diagonal(weather, np.nan)
    assert np.isnan(horizon.probability(weather, plain_fields(rows))).all()
    assert horizon.drivers(weather, plain_fields(rows)) == [()] * rows


@each_horizon
def test_no_rows_give_no_results(horizon):
    weather, fields = weather_for(horizon, 0), plain_fields(0)
    assert horizon.by_resistance(weather, fields.spring, fields.corn_residue).shape == (4, 0)
    assert horizon.drivers(weather, fields) == horizon.unusual(weather) == []


def test_members_are_averaged_as_probabilities_and_then_calibrated():
    members = (Member(("RH7",), (), 3, np.log(4)), Member(("RH7",), (), 1, np.log(0.25)))
    ensemble = Ensemble(members, Calibration(np.log(2), 1))
    # The mean of 0.8, thrice, and 0.2 is 0.65: odds of 13 to 7, which the calibration doubles.
    assert ensemble.probability(np.array([[70.0]]), plain_fields(1)) == pytest.approx([26 / 33])


def test_the_interval_adds_the_models_variance_to_the_forecasts():
    horizon = replace(SHIPPED.horizons[0], uncertainty=Uncertainty(0.25, 0.75, (0.0, 6.0)))
    weather = np.array([[r.typical, r.typical + r.sd, r.typical + r.sd] for r in horizon.ranges])
    low, high = horizon.interval(weather, np.full(3, 0.5), np.array([0, 0, 0.5]))
    assert np.log(high / (1 - high)) == pytest.approx(1.644854 * np.array([0.5, 1, 2]))
    assert low == pytest.approx(1 - high)


@each_horizon
def test_the_shipped_interval_widens_with_the_share_of_forecast(horizon):
    weather = np.repeat(weather_for(horizon, 1), 3, axis=1)
    low, high = horizon.interval(weather, np.full((4, 3), 0.3), np.array([0, 0.3, 0.6]))
    assert (low < 0.3).all()
    assert (np.diff(high - low) > 0.02).all()


def test_epidemic_rates_follow_any_cut_points():
    validation = Validation(0.7, 0.2, trials=(40, 20, 10, 0), epidemics=(2, 8, 9, 0))
    horizon = replace(SHIPPED.horizons[0], validation=validation)
    expected = {Level.LOW: 0.05, Level.MODERATE: 0.4, Level.HIGH: 0.9}
    assert horizon.epidemic_rates(CutPoints(0.25, 0.5)) == pytest.approx(expected)
    expected = {Level.LOW: 6 / 50, Level.MODERATE: 13 / 20, Level.HIGH: None}
    assert horizon.epidemic_rates(CutPoints(0.375, 0.8)) == pytest.approx(expected)


def test_weather_far_beyond_the_trials_is_named():
    horizon = SHIPPED.horizons[1]
    weather = np.array([[r.typical, r.low, r.high, r.typical] for r in horizon.ranges])
    weather[horizon.predictors.index("RH.A.POST7.24H"), 3] = 25
    *ordinary, (note,) = horizon.unusual(weather)
    assert ordinary == [(), (), ()]
    assert note.endswith("less certain: dry air in the week after flowering.")


@pytest.mark.slow
def test_a_smaller_daily_range_barely_moves_the_risk_at_real_stations(reference_data):
    record = stations_of_2019(reference_data)
    for horizon in SHIPPED.horizons:
        for moved in shifts(horizon, record).values():
            assert 0 < np.nanmean(moved, axis=1).max() <= 0.03
            assert np.nanmean(moved[:, NEAR_FLOWERING], axis=1).max() <= 0.03


def test_a_saved_model_loads_unchanged_from_its_folder(tmp_path):
    save_model(SHIPPED, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["fhb.json"]
    loaded = load_model(tmp_path)
    assert (loaded, loaded.version) == (SHIPPED, SHIPPED.version)
    assert replace(SHIPPED, horizons=SHIPPED.horizons[:1]).version != SHIPPED.version


def first_member(content):
    return content["horizons"][0]["ensemble"]["members"][0]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content.update(format=2), "format 2.*upgrade"),
        (lambda content: content.pop("format"), "not a model"),
        (lambda content: content.pop("clock"), "clock"),
        (lambda content: content["horizons"].reverse(), "shortest first"),
        (lambda content: content["horizons"][1].update(days=3), "after day 3"),
        (lambda content: content["horizons"][0]["ranges"].pop(), "range for each"),
        (lambda content: content["horizons"][0]["cut_points"].update(high=0.01), "cut-point"),
        (lambda content: first_member(content)["inputs"].append("moon"), "'moon' is not"),
        (lambda content: first_member(content)["trees"][0]["leaves"].pop(), "one leaf more"),
        (lambda content: first_member(content).update(intercept="NaN"), "finite"),
    ],
)
def test_a_damaged_model_is_refused_with_the_cause(tmp_path, damage, message):
    path = tmp_path / "model.json"
    save_model(SHIPPED, path)
    content = json.loads(path.read_text())
    damage(content)
    path.write_text(json.dumps(content))
    with pytest.raises(InputError, match=message):
        load_model(path)


@pytest.mark.parametrize("content", [b"", b"[1]", b'{"format": 1, "rec', b"\x80\x04pickle"])
def test_another_kind_of_file_is_refused(tmp_path, content):
    (tmp_path / "fhb.json").write_bytes(content)
    with pytest.raises(InputError, match="not a model"):
        load_model(tmp_path)


def test_a_folder_with_no_model_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"fhb\.json: cannot read"):
        load_model(tmp_path)


def test_loading_a_model_imports_no_fitting_library():
    code = "import sys, forecaster.models.fhb as f; f.load_model(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "forecaster.models.trees" in loaded
    assert not {"lightgbm", "sklearn", "scipy", "pandas"} & set(loaded)
