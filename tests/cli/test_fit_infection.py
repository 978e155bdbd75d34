import json

import numpy as np
import pytest

from forecaster.models.pathogen import load_pathogen
from forecaster.training import posterior
from forecaster.training.infection.levy import LEVY_1983

DISEASE = ("--name", 'Grower\'s "grey" spot', "--crop", "Sweet Potato")


@pytest.fixture
def levy(tmp_path):
    rows = np.column_stack([LEVY_1983.lwd, LEVY_1983.temp, LEVY_1983.germ])
    np.savetxt(tmp_path / "levy.csv", rows, "%d", ",", header="lwd,temp,germ", comments="")
    return tmp_path / "levy.csv"


def test_the_fit_is_printed_as_a_table_or_as_json(cli, levy):
    assert "NLL 53.4337" in cli("fit-infection", levy).out
    report = json.loads(cli("fit-infection", levy, "--json").out)
    expected = {"shape": 4.2126, "scale": 8.289, "t_min": 6.559, "t_opt": 22.07, "t_max": 38.182}
    assert report["estimates"] == pytest.approx(expected, abs=1e-3)
    assert report["nll"] == pytest.approx(53.4337, abs=1e-4)


def test_a_fit_becomes_a_pathogen_file_that_is_not_overwritten_unasked(cli, levy, tmp_path):
    out = tmp_path / "new" / "fit"
    command = ("fit-infection", levy, "--out", out, *DISEASE, "--season", "05-01", "08-31")
    assert cli(*command).code == 0
    pathogen = load_pathogen(out / "ggs.toml")
    assert (pathogen.name, pathogen.crop) == ('Grower\'s "grey" spot', "sweet potato")
    assert pathogen.season.dates == ("05-01", "08-31")
    assert pathogen.curve.scale == pytest.approx(8.289, abs=1e-3)
    assert len({draw.scale for draw in pathogen.uncertainty.draws}) > 80
    assert (out / "fit.png").read_bytes().startswith(b"\x89PNG")
    assert np.loadtxt(out / "draws.csv", delimiter=",", skiprows=1).shape == (2000, 5)
    assert json.loads((out / "fit.json").read_text())["converged"]

    again = cli(*command)
    assert again.code == 2
    assert "--overwrite" in again.err


def test_draws_that_have_not_converged_make_no_pathogen_file(cli, levy, tmp_path, monkeypatch):
    monkeypatch.setattr(posterior, "_FIRST_STEPS", 4)
    outcome = cli("fit-infection", levy, "--out", tmp_path / "fit", *DISEASE)
    assert outcome.code == 2
    assert "did not converge" in outcome.err
    assert not (tmp_path / "fit").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--name", "Rust"), "--crop"),
        (("--name", "Fake head blight", "--crop", "oats"), "'fhb' is taken"),
        ((*DISEASE, "--season", "31-05", "08-31"), "not a month and day"),
        (("--level", "90"), "from 0.5 to 0.999"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_written(cli, levy, tmp_path, options, cause):
    outcome = cli("fit-infection", levy, "--out", tmp_path / "fit", *options)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err
    assert not (tmp_path / "fit").exists()
