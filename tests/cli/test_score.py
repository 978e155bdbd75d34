import io
import re
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from forecaster.models.ensemble import Ensemble, Member
from forecaster.models.fhb import load_model, save_model
from forecaster.models.levels import CutPoints
from forecaster.models.ranges import TrainingRange
from forecaster.training.skill import auc
from tests.office import weather_table

SHIPPED = load_model()
DAY, WEEK = SHIPPED.horizons


@pytest.fixture
def table():
    typical = {name: r.typical for name, r in zip(WEEK.predictors, WEEK.ranges, strict=True)}
    traits = {"id": ["007", "b"], "type": "winter", "resist": ["VS", "MR"], "corn": [1, 0]}
    dry_second_row = {name: [75, 58] for name in typical if name.startswith("RH.A.")}
    return pd.DataFrame(traits | typical | dry_second_row)


@pytest.fixture
def score(cli, tmp_path):
    def run(table, *options):
        table.to_csv(tmp_path / "trials.csv", index=False)
        return cli("score", tmp_path / "trials.csv", *options)

    return run


def rows(outcome):
    assert outcome.code == 0, outcome.err
    return [line.split(",") for line in outcome.out.splitlines()]


def test_a_table_needs_no_labels_and_the_default_is_day_7(score, table):
    header, exposed, protected = rows(score(table))
    assert header == ["id", "probability", "level"]
    assert (exposed[::2], protected[::2]) == (["007", "high"], ["b", "low"])
    assert score(table) == score(table, "--horizon", 7) != score(table, "--horizon", 0)


def test_another_model_gives_its_own_probabilities_and_levels(score, table, tmp_path):
    member = Member(("RH7", "resistance"), (), intercept=-7, slopes=(0.1, -1))
    horizon = replace(
        DAY,
        ensemble=Ensemble((member,)),
        ranges=(TrainingRange(40, 70, 80, 8),),
        cut_points=CutPoints(0.4, 0.7),
    )
    save_model(replace(SHIPPED, horizons=(horizon,)), tmp_path)
    outcome = score(table.assign(**{"RH.A.PRE7.24H": [80, 100]}), "--model", tmp_path)
    assert rows(outcome)[1:] == [["007", "0.731059", "high"], ["b", "0.500000", "moderate"]]
    assert "outside the range of the trials for id b." in outcome.err


def test_a_row_with_missing_weather_has_no_data(score, table):
    table.loc[1, "RH.A.POST7.24H"] = np.nan
    outcome = score(table)
    assert rows(outcome)[2] == ["b", "", "no_data"]
    assert "for id b." in outcome.err
    assert rows(score(table, "--horizon", 0))[2][2] == "low"


def test_missing_columns_are_named_with_a_horizon_that_would_do(score, table):
    outcome = score(table.drop(columns="RH.A.POST7.24H"))
    assert (outcome.code, outcome.out) == (2, "")
    assert "missing: RH.A.POST7.24H. The table has enough for --horizon 0" in outcome.err


def test_an_unknown_horizon_is_refused(score, table):
    outcome = score(table, "--horizon", 3)
    assert (outcome.code, outcome.err) == (2, "--horizon 3: the model's horizons are 0, 7\n")


def test_an_id_cannot_become_a_formula(score, table):
    assert [row[0] for row in rows(score(table.assign(id=["=1+1", "-3"])))] == ["id", "'=1+1", "-3"]


def test_an_empty_corn_is_no_residue_and_is_said_to_be(score, table):
    empty, none = (score(table.assign(corn=[first, 1])) for first in ("", "no"))
    assert rows(empty) == rows(none) != rows(score(table.assign(corn=1)))
    assert (empty.err, none.err) == ("Assumed: no corn residue. This is for id 007.\n", "")


def test_set_stands_in_for_a_column_but_never_overrules_one(score, table):
    outcome = score(table.drop(columns="resist"), "--set", "resistance=MS")
    assert rows(outcome) == rows(score(table.assign(resist="MS")))
    assert "resist is missing" in score(table.drop(columns="resist")).err
    assert "already has a column" in score(table, "--set", "resistance=MS").err


@pytest.fixture
def printed(office):
    office.write_weather(weather_table(dampness=2))
    return office.cli("predictors", office.folder / "weather.csv", "--flowering", "2019-06-05").out


@pytest.fixture
def piped(cli, monkeypatch):
    def run(text, *options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return cli("score", "-", *options)

    return run


@pytest.mark.parametrize(
    ("traits", "assumed"),
    [
        ({"wheat_type": "spring", "resistance": "MS", "corn_residue": "no"}, ""),
        ({"resistance": "very susceptible", "corn_residue": "yes"}, "winter wheat"),
        ({}, "winter wheat, a susceptible cultivar, no corn residue"),
    ],
)
def test_printed_predictors_score_as_in_the_nightly_run(office, printed, piped, traits, assumed):
    office.write_sites({"site": "a", "crop": "wheat", "flowering": "2019-06-05"} | traits)
    level = office.replay("2019-06-14")["a"]["fhb_level"]
    (stored,) = office.risks()
    outcome = piped(printed, *(f"--set={name}={value}" for name, value in traits.items()))
    _, (_, probability, scored_level) = rows(outcome)
    assert (round(float(probability), 4), scored_level) == (stored["value"], level)
    assert outcome.err == (assumed and f"Assumed: {assumed}. This is for id 1.\n")


def test_second_names_semicolons_and_remarks_change_nothing(office, printed, piped):
    weather, saved = office.folder / "weather.csv", office.folder / "predictors.csv"
    everything = office.cli("predictors", weather, "--flowering", "2019-06-05", "--all").out
    saved.write_text(everything.replace(",", ";").replace("value", "value;remarks"))
    assert rows(office.cli("score", saved)) == rows(piped(printed))


def test_an_empty_printed_predictor_is_no_data(printed, piped):
    assert rows(piped(re.sub(r"(RH.A.POST7.24H,).*", r"\1", printed)))[1] == ["1", "", "no_data"]


@pytest.mark.parametrize(
    ("added", "options", "cause"),
    [
        ("resistance,3", [], "standard input, row 322: 'resistance' is not a predictor"),
        ("RH.A.PRE7.24H,12", [], "has another value above"),
        ("R.S.PRE7.24H,-9999", [], "must be a number from 0 to 5000"),
        ("", ["--set", "resistence=MS"], "the names are wheat_type, resistance, corn_residue"),
        ("", ["--set", "resistance=X"], "'X' must be one of VS, S, MS, MR"),
        ("", ["--set", "corn=no", "--set", "corn_residue=yes"], "corn_residue is given twice"),
    ],
)
def test_bad_rows_and_settings_are_refused(printed, piped, added, options, cause):
    outcome = piped(printed + added, *options)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err


def test_the_public_table_is_scored_row_for_row(cli, reference_data):
    path = reference_data / "fhb" / "trials.csv"
    trials, scored = pd.read_csv(path), pd.read_csv(io.StringIO(cli("score", path).out))
    assert scored.id.equals(trials.id)
    assert auc(trials.S.to_numpy() >= 10, scored.probability.to_numpy()) > WEEK.validation.auc
