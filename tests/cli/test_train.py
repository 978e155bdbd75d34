import re
import shutil
import subprocess
import tomllib

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from forecaster.models.fhb import load_model
from forecaster.models.predictor_table import WINDOWS
from forecaster.training import model_folder
from forecaster.training.shah2014.recipe import train_shah2014
from forecaster.training.shah2014.split import random_split
from forecaster.training.trial_table import read_trials
from tests.office import OFFLINE, Office
from tests.training.trial_tables import local_table, saved, window_table


@pytest.fixture
def train(cli, tmp_path):
    def run(*tables, options=()):
        paths = [saved(table, tmp_path / f"trials{n}.csv") for n, table in enumerate(tables)]
        return cli("train", *paths, "--out", tmp_path / "model", *options)

    return run


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (local_table(per_year=3), "too few trials: 12, and 20 are needed"),
        (local_table(years=2, per_year=20), "too few years: 2, and 3 are needed"),
        (local_table(epidemic_share=0.1), "too few epidemics (severity of 10% or more): 4, and 5"),
        (local_table(epidemic_share=1), "too few trials without an epidemic: 0"),
        (local_table().assign(S=[50] * 10 + [0] * 30), "outside 2015: 0"),
        (local_table().filter(regex="^[a-z]|^S$"), "neither weather predictors"),
    ],
)
def test_too_little_is_refused_with_the_reason(train, tmp_path, table, reason):
    outcome = train(table)
    assert (outcome.code, outcome.out) == (2, "")
    assert reason in outcome.err
    assert not (tmp_path / "model").exists()


def test_the_papers_recipe_is_refused_for_a_few_dozen_trials(train):
    outcome = train(local_table(), options=["--recipe", "shah2014"])
    assert outcome.code == 2
    assert "too few trials: 40, and 100 are needed" in outcome.err


def test_trials_in_two_tables_are_refused(train):
    outcome = train(local_table(), local_table()[:2].assign(id=["a", "b"]))
    assert outcome.code == 2
    assert "would count twice: id a, b" in outcome.err


def test_a_file_in_place_of_the_folder_is_refused(train, tmp_path):
    (tmp_path / "model").write_text("notes")
    outcome = train(local_table())
    assert (outcome.code, (tmp_path / "model").read_text()) == (2, "notes")
    assert "it is a file, not a folder" in outcome.err


def test_a_few_dozen_trials_in_two_tables_recalibrate_the_shipped_model(train, tmp_path):
    table = local_table(per_year=11)
    table.loc[43, table.columns[6:-1]] = np.nan
    outcome = train(table[:15], table[15:], options=["--model-only"])
    assert outcome.code == 0, outcome.err
    assert "left out, having too little weather: id t43" in outcome.err
    config = tomllib.loads(outcome.out[outcome.out.index("[fhb]") :])
    assert config == {"fhb": {"model": str(tmp_path / "model")}}
    model = load_model(tmp_path / "model")
    assert (model.recipe, model.provenance.trials) == ("recalibrated", 43)
    # Seven in ten of these trials had an epidemic, against three in ten of the public ones.
    for new, old in zip(model.horizons, load_model().horizons, strict=True):
        assert new.ensemble.calibration.intercept > old.ensemble.calibration.intercept + 0.5
    assert sorted(contents(tmp_path / "model")) == ["fhb.json", "held_out.json"]


def test_a_worse_model_does_not_replace_the_one_in_use(train, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "fhb.json").write_text("in use")
    config = tmp_path / "forecaster.toml"
    config.write_text(f'sites = "sites.csv"\n{OFFLINE}[fhb]\nmodel = "model"')
    # Each year is the opposite of the others' mean, so nothing learned from them holds in it.
    table = local_table().assign(S=([30] * 9 + [1]) * 2 + [1] * 20)
    outcome = train(table, options=["--model-only", "--config", config])
    assert "is worse than the shipped" in outcome.out
    assert (tmp_path / "model" / "fhb.json").read_text() == "in use"
    assert load_model(tmp_path / "model" / "rejected").recipe == "recalibrated"


def test_a_full_disk_leaves_the_earlier_model_as_it_was(train, tmp_path, monkeypatch):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "fhb.json").write_text("earlier")

    def fail(model, path):
        path.write_text("half")
        raise OSError("No space left on device")

    monkeypatch.setattr(model_folder, "save_model", fail)
    assert train(local_table(), options=["--model-only"]).code == 1
    assert contents(tmp_path / "model") == {"fhb.json": b"earlier"}


@pytest.mark.slow
def test_a_new_model_comes_with_a_page_that_needs_nothing_else(cli, tmp_path):
    table, out = local_table(years=5, per_year=20), tmp_path / "model"
    table["S"] = np.random.default_rng(0).choice([1, 30], len(table))
    table.loc[0, "id"] = "=1+1"
    out.mkdir()
    (out / "fhb.json").write_text("earlier")
    outcome = cli("train", saved(table, tmp_path / "<b>mine.csv"), "--out", out)
    assert outcome.code == 0, outcome.err
    assert "Fitting: 100%" in outcome.err
    assert load_model(out).recipe == "operational"
    assert (out / "fhb.previous.json").read_text() == "earlier"

    predictions = pd.read_csv(out / "predictions.csv").query("horizon == 0")
    area = f"{roc_auc_score(predictions.severity >= 10, predictions.probability):.3f}"
    assert predictions.id[0] == "'=1+1"
    assert re.search(rf"day 0 +{area} \(", outcome.out)
    page = (out / "report.html").read_text("utf-8")
    assert f"<td>{area}<small>" in page
    assert "&lt;b&gt;mine.csv" in page
    assert set(re.findall(r'(?:src|href)="(#|\w*)', page)) == {"#", "data"}

    if browser := shutil.which("chromium"):
        count = "document.title = [...document.images].filter(i => i.naturalWidth).length"
        (tmp_path / "probe.html").write_text(
            f"{page}<script>onload = () => {count}</script>", "utf-8"
        )
        flags = [
            "--headless",
            "--no-sandbox",
            f"--user-data-dir={tmp_path / 'profile'}",
            "--dump-dom",
        ]
        shown = subprocess.check_output(
            [browser, *flags, (tmp_path / "probe.html").as_uri()], text=True
        )
        assert f"<title>{page.count('<img')}</title>" in shown


@pytest.mark.slow
def test_the_papers_recipe_with_missing_values_runs_nightly_and_does_not_leak(cli, train, tmp_path):
    table, out = window_table(), tmp_path / "model"
    table.loc[::8, ["RH.A.PRE14.24H", "R.S.POST5.24H"]] = np.nan
    outcome = train(table, options=["--recipe", "shah2014"])
    assert outcome.code == 0, outcome.err
    page = (out / "report.html").read_text("utf-8")
    assert "30 missing values were imputed five times" in page
    assert "it shows in PRE14." in page
    horizons = [(h.days, h.retrospective) for h in load_model(out).horizons]
    assert horizons == [(0, False), (7, False), (15, True)]
    assert {path.stem for path in (out / "windows").iterdir()} == {*WINDOWS, "unrestricted"}
    assert load_model(out / "windows" / "POST10.json").horizons[0].retrospective
    (planted,) = load_model(out / "windows" / "PRE14.json").horizons
    assert (planted.validation.auc > 0.9, len(planted.ensemble.members)) == (True, 5)

    office = Office(tmp_path, cli)
    office.configure('[fhb]\nmodel = "model"')
    office.write_weather()
    office.write_sites({"site": "a", "crop": "wheat", "resistance": "S", "flowering": "2019-06-01"})
    office.replay("2019-06-09")
    (risk,) = office.risks()
    assert risk["model_version"] == load_model(out).version
    assert 0 < risk["low"] < risk["value"] < risk["high"] < 1

    table.loc[table.fdate.str.startswith("2017"), "S"] = 27 - table.S
    changed = read_trials(saved(table, tmp_path / "changed.csv"))
    fit = train_shah2014(changed, random_split(changed)).fit
    for days, before in pd.read_csv(out / "predictions.csv").groupby("horizon"):
        same = np.isclose(before.probability, fit.probability[days], rtol=0, atol=5.1e-7)
        held = changed.years == 2017
        assert same[held].all() and not same[~held].any()
        codes = before.level.map({"low": 2, "moderate": 3, "high": 4})
        assert codes[held].tolist() == fit.levels[days][held].tolist()
