import pytest

from forecaster.errors import InputError
from forecaster.settings import grid
from forecaster.settings.setup import load_setup

ND = '[grid]\nsource = "noaa"\nstates = ["nd"]\n'


def load(tmp_path, text):
    (tmp_path / "forecaster.toml").write_text(text)
    return load_setup(tmp_path / "forecaster.toml")


def test_a_grid_needs_no_sites_and_keeps_its_own_time(tmp_path):
    setup = load(tmp_path, ND)
    assert (setup.sites, str(setup.zone)) == ([], "America/Chicago")


def test_with_noaa_open_meteo_is_used_only_where_it_is_asked_for(tmp_path):
    weather = load(tmp_path, ND + '[weather]\nforecast = "open-meteo"').config.weather
    assert (weather.forecast, weather.fallback) == ("open-meteo", "grid")


def test_all_is_the_contiguous_states(tmp_path):
    assert len(load(tmp_path, ND.replace("nd", "all")).config.grid.states) == 49


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "sites: this is required, unless there is a"),
        ('[grid]\nsource = "noaa"', "say where"),
        (ND.replace("noaa", "nbm"), "is not noaa, open-meteo or file:PATH"),
        (ND.replace("nd", "Dakota"), "is not a US state's code"),
        (ND.replace("nd", "AK"), "does not reach AK"),
        (ND + "bounds = [-104, 45, -96, 49]", "not both"),
        ('[grid]\nsource = "noaa"\nbounds = [45, -104, 49, -96]', "west, south, east and north"),
        ('[grid]\nsource = "noaa"\nbounds = [-96, 45, -104, 49]', "west, south, east and north"),
        ('[grid]\nsource = "noaa"\nbounds = [nan, 45, -96, 49]', "west, south, east and north"),
        ('sites = "s.csv"\n[weather]\nfallback = "grid"', "needs a .grid. table"),
        (ND + '[feeds.noaa]\nurma = "https://example.org/{DAY}"', "with the day and hour"),
        (ND + '[feeds.noaa]\nnbm = "https://example.org/{YYYYMMDDHH}"', "needs {FFF}"),
    ],
)
def test_a_slip_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, text)


def test_without_the_extra_the_error_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install 'forecaster\[grid\]'"):
        load(tmp_path, ND)
