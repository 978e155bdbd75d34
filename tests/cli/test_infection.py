import csv
from datetime import UTC, datetime, timedelta

import pytest

from forecaster.models.pathogen import NORTHERN_LEAF_BLIGHT

CHICAGO = ("--timezone", "America/Chicago")


def weather(path, sensor=False):
    """Twenty days. From 22:00 to 06:00 in Chicago it is 20 C, and RH is 93, then 88 from 04:00."""
    lines = ["time,temp_c,rh_pct" + ",wet" * sensor]
    for hour in range(1, 20 * 24 + 1):
        end = datetime(2019, 7, 1, 17, tzinfo=UTC) + timedelta(hours=hour)
        night = 4 <= end.hour <= 11
        temp, rh = (20, 93 if end.hour <= 9 else 88) if night else (21 + end.hour % 3, 75)
        lines.append(f"{end:%Y-%m-%dT%H:%MZ},{temp},{rh}" + f",{night:d}" * sensor)
    path.write_text("\n".join(lines))
    return path


def rows(outcome):
    assert outcome.code == 0, outcome.err
    return list(csv.DictReader(outcome.out.splitlines()))


def test_each_day_has_its_wet_hours_fraction_and_level(cli, tmp_path):
    outcome = cli("infection", weather(tmp_path / "w.csv", sensor=True), *CHICAGO)
    days = rows(outcome)
    assert outcome.out.startswith("date,wet_hours,fraction,index,")
    assert [len(days), days[0]["date"], days[0]["wet_hours"]] == [20, "2019-07-02", "8"]
    assert float(days[0]["fraction"]) == pytest.approx(0.508, abs=5e-4)
    assert [day["level"] for day in days[5:7]] == ["no_data", "high"]
    assert days[5]["index"] == ""


def test_the_wetness_rule_and_the_pathogen_can_be_chosen(cli, tmp_path):
    file, other = weather(tmp_path / "w.csv"), tmp_path / "other.toml"
    default = cli("infection", file, *CHICAGO)
    assert rows(default)[0]["wet_hours"] == "6"
    assert "humidity alone" in default.err
    other.write_text(NORTHERN_LEAF_BLIGHT.read_text().replace("viable = 1.0", "viable = 0.5"))
    day = rows(cli("infection", file, *CHICAGO, "--wetness", "rh_pct=87", "--pathogen", other))[0]
    assert float(day["fraction"]) == pytest.approx(0.254, abs=5e-4)


def test_spells_are_listed_in_local_time(cli, tmp_path):
    spells = rows(cli("infection", weather(tmp_path / "w.csv", sensor=True), *CHICAGO, "--spells"))
    first = ["2019-07-01T22:00-05:00", "2019-07-02T06:00-05:00", "8", "20", "0.5082"]
    assert (len(spells), list(spells[0].values())) == (20, first)


def test_the_best_wetness_rule_comes_first_with_its_config(cli, tmp_path):
    outcome = cli("wetness", weather(tmp_path / "w.csv", sensor=True), *CHICAGO)
    assert rows(outcome)[0]["kappa"] == "1"
    assert "[wetness]\nrh_pct = 8" in outcome.err


@pytest.mark.parametrize(
    ("command", "options", "cause"),
    [
        ("infection", (), "give --timezone"),
        ("infection", ("--timezone", "Mars/Olympus"), "Mars/Olympus"),
        ("infection", (*CHICAGO, "--wetness", "rh=87"), "rh: unknown key"),
        ("infection", (*CHICAGO, "--pathogen", "absent.toml"), "absent.toml"),
        ("wetness", CHICAGO, "no leaf wetness readings"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, tmp_path, command, options, cause):
    outcome = cli(command, weather(tmp_path / "w.csv"), *options)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err


def test_a_dry_day_shows_zeros_and_not_empty_cells(cli, tmp_path):
    day = rows(cli("infection", weather(tmp_path / "w.csv"), *CHICAGO, "--wetness", "rh_pct=99"))[9]
    assert (day["wet_hours"], day["fraction"], day["index"], day["level"]) == ("0", "0", "0", "low")
