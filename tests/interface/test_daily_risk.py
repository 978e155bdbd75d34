import io
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import forecaster
from forecaster.errors import InputError
from forecaster.interface import datasets
from tests.office import OFFLINE, weather_table

CHICAGO = "America/Chicago"
SPRING_MS = {"wheat_type": "spring", "resistance": "MS", "corn_residue": True}


@pytest.fixture(scope="module")
def weather():
    return weather_table(dampness=2)


def risk(weather, disease="nlb", **options):
    return forecaster.daily_risk(weather, disease, **{"timezone": CHICAGO} | options)


def as_dataset(weather):
    return weather.tz_convert(None).to_xarray()


def printed(outcome):
    assert outcome.code == 0, outcome.err
    return pd.read_csv(io.StringIO(outcome.out), index_col=0, parse_dates=[0])


@pytest.mark.parametrize("flowering", ["2019-06-10", "2019-06-16", "2019-06-20"])
def test_the_service_the_command_and_python_give_one_answer(office, weather, flowering):
    weather = weather[:"2019-06-20T20:00Z"]
    office.write_weather(weather)
    field = {"crop": "wheat", "flowering": flowering} | SPRING_MS
    office.write_sites({"site": "wheat"} | field, {"site": "maize", "crop": "maize"})
    office.replay("2019-06-20T20:00Z")
    stored = {row["disease"]: row for row in office.risks()}

    file = office.folder / "weather.csv"
    # Until the flowering day's weather is whole, the service shows the day before as an outlook.
    scored_for = min(flowering, "2019-06-19")
    for disease, day, traits in (("fhb", scored_for, SPRING_MS), ("nlb", "2019-06-20", {})):
        options = [f"--set={name}={value}" for name, value in traits.items()]
        command = office.cli("risk", file, "--disease", disease, "--timezone", CHICAGO, *options)
        served = stored[disease]
        assert served["value"] > 0
        for days in (
            risk(weather, disease, **traits),
            risk(forecaster.read_weather(file), disease, **traits),
            printed(command),
        ):
            found = days.loc[day, ["value", "low", "high", "level"]].tolist()
            assert found == [served[n] for n in ("value", "low", "high", "level")]


@pytest.mark.parametrize("disease", ["fhb", "nlb"])
def test_each_place_of_a_dataset_is_scored_as_its_own_frame(disease, monkeypatch):
    monkeypatch.setattr(datasets, "_AT_A_TIME", 2 * 24 * 61)
    frames = [weather_table(dampness, seed, days=60) for dampness in (0, 3) for seed in (1, 2, 3)]
    cells = xr.concat([frame.tz_convert(None).to_xarray() for frame in frames], "cell")
    cells = cells.coarsen(cell=3).construct(cell=("y", "x")).transpose("x", "time", "y")
    scored = risk(cells.assign_coords(y=[46.5, 47.0]), disease, details=True)
    assert (scored.value.dims, scored.y.values.tolist()) == (("date", "x", "y"), [46.5, 47.0])
    names = np.array(scored.level.flag_meanings.split())
    for n, frame in enumerate(frames):
        cell, own = scored.isel(y=n // 3, x=n % 3), risk(frame, disease, details=True)
        assert own.value.nunique() > 10
        assert names[cell.level].tolist() == own.level.tolist()
        for column in own.columns.drop("level"):
            np.testing.assert_array_equal(cell[column], own[column])


@pytest.mark.parametrize(
    "change",
    [
        lambda w: w.tz_convert("Asia/Kolkata"),
        lambda w: w[::-1],
        lambda w: pd.concat([w, w[:100]]),
        lambda w: w.convert_dtypes(),
        lambda w: w.assign(remark="windy"),
        lambda w: w.set_axis(w.index.as_unit("ns")),
    ],
)
def test_the_same_hours_in_another_form_give_the_same_risk(weather, change):
    pd.testing.assert_frame_equal(risk(change(weather)), risk(weather))


def test_the_callers_weather_is_left_as_it_was(weather):
    stuck = weather.assign(dew_point_c=5.0)
    for given in (stuck, stuck.tz_convert(None).to_xarray()):
        risk(given)
        assert (given["dew_point_c"] == 5).all()


@pytest.mark.parametrize("disease", ["fhb", "nlb"])
@pytest.mark.parametrize("reading", [np.nan, 5.0], ids=["dead", "stuck"])
def test_a_broken_humidity_sensor_is_never_low_risk(weather, disease, reading):
    broken = weather.copy()
    broken.loc["2019-06-01":, "dew_point_c"] = reading
    days = risk(broken, disease)["2019-06-10":]
    assert set(days.level) == {"no_data"}
    assert days.value.isna().all()
    assert len(days) == len(risk(weather, disease)["2019-06-10":])


def test_a_night_that_is_lost_or_unfinished_is_never_low(office):
    dry = weather_table(dampness=-5)[:"2019-06-20T17:00Z"]
    assert risk(dry).level.iloc[-2:].tolist() == ["low", "low"]
    cut = dry[:"2019-06-20T06:00Z"]
    office.write_weather(cut)
    options = office.folder / "weather.csv", "--timezone", CHICAGO
    for days in (
        risk(cut),
        printed(office.cli("risk", *options, "--disease", "nlb")),
        printed(office.cli("infection", *options)),
    ):
        assert days.level.iloc[-2:].tolist() == ["low", "no_data"]


@pytest.mark.parametrize("disease", ["fhb", "nlb"])
@pytest.mark.parametrize(
    "change",
    [
        lambda w: w[:"2019-06-10"].reindex(w[:"2019-06-20"].index),
        lambda w: w.assign(wet=np.where(w.index.hour < 12, 0.3, 0.6 * (w.index.day % 2))),
    ],
    ids=["empty rows at the end", "shares of a wet hour"],
)
def test_a_frame_and_a_dataset_are_read_alike(disease, change):
    weather = change(weather_table(dampness=-3))
    frame, dataset = risk(weather, disease), risk(as_dataset(weather), disease)
    np.testing.assert_array_equal(frame.value, dataset.value)


def test_unknown_rain_is_said(weather):
    rainless = weather.drop(columns="rain_mm")
    assert risk(weather).attrs["notes"] == risk(rainless, "fhb", **SPRING_MS).attrs["notes"] == ""
    for given in (rainless, as_dataset(rainless)):
        assert "Rain is unknown for 100% of the hours" in risk(given).attrs["notes"]


@pytest.mark.parametrize("empty", [None, np.nan, pd.NA, pd.NaT, ""])
def test_an_empty_cell_is_unknown(weather, empty):
    notes = risk(weather, "fhb", **SPRING_MS | {"resistance": empty}, latitude=41).attrs["notes"]
    assert notes == "Assumed: a susceptible cultivar."


def test_predictors_on_another_clock_are_not_scored(office, weather):
    office.write_weather(weather)
    options = "--flowering", "2019-06-20", "--clock", "local", "--timezone", CHICAGO
    file = office.folder / "predictors.csv"
    file.write_text(office.cli("predictors", office.folder / "weather.csv", *options).out)
    outcome = office.cli("score", file)
    assert (outcome.code, "--clock utc" in outcome.err) == (2, True)


def test_an_offices_cut_points_and_wetness_rule_are_used(office, weather):
    own = "[wetness]\nrh_pct = 80\n[fhb.cut_points.7]\nmoderate = 0.998\nhigh = 0.999"
    office.configure(tables=OFFLINE + own)
    assert risk(weather, config=office.config).value.mean() > 1.2 * risk(weather).value.mean()
    june = slice("2019-06-01", "2019-06-30")
    assert set(risk(weather, "fhb", config=office.config).level[june]) == {"low"}
    assert set(risk(weather, "fhb").level[june]) == {"high"}


def test_what_is_assumed_and_where_the_model_is_untested_are_said(weather):
    assert risk(weather, "fhb", **SPRING_MS).attrs["notes"] == ""
    notes = risk(weather, "fhb", wheat_type="spring", lat=-28.2, lon=-52.4).attrs["notes"]
    assert notes.startswith("Assumed: a susceptible cultivar, no corn residue.")
    assert "southern Brazil" in notes


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda w: w.tz_localize(None), {}, "the times have no zone"),
        (lambda w: w.reset_index(), {}, "its times as the index"),
        (lambda w: w[:0], {}, "no rows"),
        (lambda w: w.temp_c, {}, "must be a DataFrame"),
        (lambda w: w.drop(columns="dew_point_c"), {}, "needs temp_c, and rh_pct or dew_point_c"),
        (lambda w: w.assign(temp_c=w.temp_c + 273.15), {}, "temp_c .* unit must be C"),
        (lambda w: w.assign(temp_c=w.temp_c * 1.8 + 32), {}, "temp_c .* unit must be C"),
        (lambda w: w.assign(rh_pct=0.8), {}, "rh_pct .* unit must be %"),
        (lambda w: w.assign(rain_mm="T"), {}, "rain_mm must hold numbers"),
        (lambda w: w.tz_convert(None).rename_axis("t").to_xarray(), {}, "dimension called time"),
        (lambda w: w.assign(wet=60 * (w.rain_mm > 0)), {}, "wet .* unit must be 1 or 0"),
        (lambda w: w.assign(rain_mm=w.rain_mm.cumsum() % 100), {}, "a running total"),
        (lambda w: w.rename(columns={"rain_mm": "precip"}), {}, "call it rain_mm"),
        (lambda w: w.assign(rh_pct=30), {}, "rh_pct and dew_point_c disagree"),
        (lambda w: w[::3], {}, "3 hours apart"),
        (lambda w: w[["temp_c", *w]], {}, "two columns called temp_c"),
        (lambda w: as_dataset(w).assign_coords(level=2), {}, "needs the name level"),
        (lambda w: as_dataset(w).assign(temp_c=20), {}, "dimension called time"),
        (lambda w: w, {"timezone": -6}, "timezone: give a name"),
        (lambda w: w, {"disease": "rust"}, "not one of fhb, nlb"),
        (lambda w: w, {"disease": "fhb", "resistence": "MS"}, "'resistence' cannot be set"),
        (lambda w: w, {"disease": "fhb", "resistance": "tall"}, "resistance: 'tall'"),
        (lambda w: w, {"disease": "fhb", "crop": "maize"}, "maize"),
    ],
)
def test_bad_input_is_refused_with_its_cause(weather, change, options, cause):
    with pytest.raises(InputError, match=cause):
        risk(change(weather), **options)


def test_python_and_the_command_give_the_same_predictors(office, weather):
    office.write_weather(weather)
    outcome = office.cli("predictors", office.folder / "weather.csv", "--flowering", "2019-06-20")
    expected = pd.read_csv(io.StringIO(outcome.out), index_col=0).value
    found = forecaster.fhb_predictors(weather, flowering=pd.Timestamp("2019-06-20", tz=CHICAGO))
    pd.testing.assert_series_equal(found, expected, atol=1e-6)


def test_the_command_lists_what_python_lists(cli):
    listed = " ".join(cli("diseases").out.split())
    for key, about in forecaster.list_diseases().iterrows():
        assert all(text and text in listed for text in (f"{key}: {about['name']}", *about))


@pytest.mark.parametrize(
    ("module", "unneeded"),
    [
        ("forecaster", "numpy pandas pydantic"),
        ("forecaster.risk.assess", "sqlalchemy pandas forecaster.settings"),
        ("forecaster.interface.risk", "sqlalchemy xarray requests scipy"),
    ],
)
def test_importing_loads_only_what_is_needed(module, unneeded):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert module in loaded
    assert set(unneeded.split()).intersection(loaded) == set()


@pytest.mark.slow
def test_a_large_dataset_is_not_copied_whole():
    hours = weather_table(days=60).drop(columns="rain_mm").tz_convert(None).to_xarray()
    cells = hours.astype(np.float32).expand_dims(cell=8000, axis=1).copy(deep=True)
    tracemalloc.start()
    try:
        scored = risk(cells, "frogeye")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert scored.value.isel(date=-2).notnull().all()
    assert peak < cells.nbytes
