import re
from pathlib import Path

from forecaster.cli.configure import EXAMPLE
from forecaster.settings.config import load_config


def test_init_writes_a_config_that_checks_and_overwrites_nothing(cli, tmp_path):
    assert cli("init", tmp_path / "new").code == 0
    checked = cli("check", "--config", tmp_path / "new" / "forecaster.toml")
    assert (checked.code, "Sites: 6" in checked.out) == (0, True)
    assert not (tmp_path / "new" / "var").exists()

    (tmp_path / "new" / "sites.csv").write_text("mine")
    assert cli("init", tmp_path / "new").code == 2
    assert (tmp_path / "new" / "sites.csv").read_text() == "mine"


def test_the_keys_that_the_example_leaves_switched_off_are_real(tmp_path):
    text = re.sub(r"(?m)^# (\w+ = |\[)", r"\1", (EXAMPLE / "forecaster.toml").read_text())
    (tmp_path / "forecaster.toml").write_text(text)
    assert load_config(tmp_path / "forecaster.toml").mail.port == 587


def test_the_config_folder_is_what_init_writes():
    config = Path(__file__).parents[2] / "config"
    for file in EXAMPLE.iterdir():
        assert (config / file.name).read_text() == file.read_text()


def test_check_reads_the_weather_files_and_warns_of_old_dates(office, cli):
    office.write_weather()
    office.write_sites({"site": "a", "flowering": "2019-06-01"})
    outcome = cli("check", "--config", office.config)
    assert (outcome.code, "row 2: The flowering date, 1 June 2019, is last" in outcome.err) == (
        0,
        True,
    )

    (office.folder / "weather.csv").write_text("time,temp_c\n2019-06-01T01:00Z,20\n")
    office.write_sites({"site": "a"}, {"site": "b", "station": "file:gone.csv"})
    outcome = cli("check", "--config", office.config)
    gone, no_humidity, *_ = outcome.err.splitlines()
    assert (outcome.code, "row 3" in gone, "humidity" in no_humidity) == (2, True, True)


def test_check_counts_a_long_list_of_old_dates(office, cli):
    office.write_weather()
    office.write_sites(*({"site": n, "flowering": "2019-06-01"} for n in range(50)))
    warnings = cli("check", "--config", office.config).err
    assert (warnings.count("last season's"), "and 30 more" in warnings) == (20, True)


def test_check_shows_in_which_time_zones_the_sites_lie(office, cli):
    office.write_weather()
    office.write_sites({"site": "a"}, {"site": "b"}, {"site": "c", "longitude": 116})
    assert "America/Chicago (2), Asia/" in cli("check", "--config", office.config).out


def test_the_version_is_the_changelogs_latest(cli):
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text()
    assert cli("--version").out.split() == ["forecaster", changelog.split("## ")[1].split()[0]]
