import csv
import io
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

HEADER = "time,temp_c,rh_pct,dew_point_c,rain_mm,wet"


def save(path, rows, header=HEADER, start=datetime(2027, 6, 1, 1, tzinfo=UTC)):
    lines = [
        ",".join([str(start + timedelta(hours=hour)), *("" if v is None else str(v) for v in row)])
        for hour, row in enumerate(rows)
    ]
    path.write_text("\n".join([header, *lines]))
    return path


def predictors_in(outcome):
    rows = csv.DictReader(io.StringIO(outcome.out))
    return {row["predictor"]: float(row["value"] or "nan") for row in rows}


def test_weather_prints_checked_hours_and_tells_what_it_understood(cli, tmp_path):
    (tmp_path / "log.csv").write_text(
        "Date;Time;Probe;Dew point (°F);Rain (in)\n"
        "15/06/2027;07:00;68;50;0,1\n15/06/2027;09:00;68;68;0\n15/06/2027;10:00;68;68;40\n"
    )
    outcome = cli(
        "weather", tmp_path / "log.csv", "--timezone", "america/chicago", "--column", "temp=Probe"
    )
    header, first, *rest = outcome.out.splitlines()
    assert header == HEADER
    # 20 C at a dew point of 10 C is 52.5% humid.
    assert first.startswith("2027-06-15T12:00Z,20,52.5") and first.endswith(",10,2.54,")
    assert rest == [
        "2027-06-15T13:00Z,,,,,",
        "2027-06-15T14:00Z,20,100,20,0,",
        "2027-06-15T15:00Z,20,100,20,,",
    ]
    for fact in ("'Probe' in F", "in inches", "America/Chicago", "2027-06-15 12:00", "75%"):
        assert fact in outcome.err
    assert "1 hour for values out of range" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["weather", "--timezone", "Central"], "--timezone: 'Central' is not a time zone"),
        (["weather", "--unit", "temp=X"], "--unit: the unit of temp must be one of C, F, K"),
        (["weather", "--column", "temp=Probe"], "has no column 'Probe'"),
        (["predictors", "--flowering", "03/04/2027"], "4 March 2027 or 3 April 2027"),
        (["predictors", "--flowering", "2017-06-01"], "is 2027-06-01 to 2027-06-01"),
        (["predictors", "--flowering", "2027-06-01", "--clock", "local"], "needs --timezone"),
    ],
)
def test_a_bad_option_is_named(cli, tmp_path, arguments, cause):
    outcome = cli(*arguments, save(tmp_path / "w.csv", [(20, 80, None, 0, 0)]))
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err


def maybe(values):
    return st.one_of(values, values, values, st.none())


HOURS = st.tuples(
    maybe(st.floats(-5, 35)),
    maybe(st.floats(5, 110)),
    maybe(st.floats(-5, 20)),
    maybe(st.floats(0, 30) | st.just("T")),
    maybe(st.sampled_from([0, 1])),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(rows=st.lists(HOURS, max_size=60))
@pytest.mark.slow
def test_weather_reads_back_its_own_output_unchanged(cli, tmp_path, rows):
    first = cli("weather", save(tmp_path / "raw.csv", [(15, 80, None, 0, 0), *rows]))
    assert first.code == 0
    (tmp_path / "own.csv").write_text(first.out)
    assert cli("weather", tmp_path / "own.csv").out == first.out


def test_predictors_are_empty_where_the_weather_does_not_reach(cli, tmp_path):
    rows = [(14 + hour % 24 / 2, 60 + hour % 24, 0.5) for hour in range(10 * 24)]
    path = save(tmp_path / "w.csv", rows, "time,temp_c,rh_pct,rain_mm")
    outcome = cli("predictors", path, "--flowering", "10 June 2027")
    values = predictors_in(outcome)
    assert len(values) == 320
    assert values["T.A.PRE7.24H"] == 14 + 11.5 / 2
    assert "T.A.POST7.24H,\n" in outcome.out and "of 320 predictors are empty" in outcome.err

    more = ["--flowering", "2027-06-10", "--all"]
    assert predictors_in(cli("predictors", path, *more))["R.S.PRE7.24H"] == 8 * 12
    local = cli("predictors", path, *more, "--clock", "local", "--timezone", "America/Chicago")
    assert predictors_in(local)["R.S.PRE7.24H"] == 7 * 12


@pytest.mark.parametrize("flowering", ["2015-06-04", "2015-06-08"])
def test_lansings_lcd_file_gives_the_predictors_of_its_clean_record(cli, reference_data, flowering):
    lcd, clean = (
        predictors_in(
            cli("predictors", path, "--flowering", flowering, "--timezone", "America/Detroit")
        )
        for path in (
            reference_data / "weather/lcd/725390_LANSING_2012-2021.csv.gz",
            reference_data / "fhb/lansing_2015_hourly.csv",
        )
    )
    assert len(lcd) == 320
    # The clean record lacks three hours whose reports came a little early or late.
    for name, value in clean.items():
        assert lcd[name] == pytest.approx(value, abs=1 if value.is_integer() else 0.05)


def test_weather_tells_a_dead_humidity_sensor_from_a_working_thermometer(cli, tmp_path):
    rows = [(20 + hour, 70 + hour if hour < 2 else None) for hour in range(8)]
    outcome = cli("weather", save(tmp_path / "log.csv", rows, "time,temp_c,rh_pct"))
    assert "Complete: temperature 100%, humidity 25%, rain 0%" in outcome.err


def test_weather_prints_wind_when_the_file_has_it(cli, tmp_path):
    rows = [(20, 100, 10), (20, 100, None)]
    outcome = cli("weather", save(tmp_path / "w.csv", rows, "time,temp_c,rh_pct,wind_mph"))
    assert outcome.out.splitlines()[:2] == [
        f"{HEADER},wind_ms",
        "2027-06-01T01:00Z,20,100,20,,,4.47",
    ]
    assert "wind 50%" in outcome.err


def test_adelaides_summer_days_are_cut_as_the_nightly_run_cuts_them(cli, tmp_path):
    rows = [(10 + hour % 24 / 4 + hour / 24, 60 + hour % 24, None, 0, None) for hour in range(400)]
    path = save(tmp_path / "w.csv", rows, start=datetime(2026, 11, 1, 1, tzinfo=UTC))

    def week(zone):
        options = "--flowering", "2026-11-12", "--clock", "local", "--timezone", zone
        return predictors_in(cli("predictors", path, *options))["T.A.PRE7.24H"]

    assert week("Australia/Adelaide") == week("UTC+11") != week("UTC+10")
