from dataclasses import replace

import numpy as np
import pytest

from forecaster.errors import InputError
from forecaster.models.predictor_table import TRIAL_TABLE_NAMES
from forecaster.models.predictors import Clock
from forecaster.training.skill import year_folds
from forecaster.training.trial_table import read_trials
from forecaster.training.trials import Trials
from tests.training.made_up_trials import AFTER, BEFORE, made_up_trials

TABLE = """\
id,fdate,state,location,type,resist,corn,S,RH7,remark
a,2020-06-03,OH,Elm,winter,VS,1,10,80.5,lodged
b,2020-05-28,OH,elm,winter,MR,0,9.9,,
c,2021-07-01,ND,Elm,spring,MS,0,0,61,
"""


def read(tmp_path, text):
    (tmp_path / "trials.csv").write_text(text, "utf-8")
    return read_trials(tmp_path / "trials.csv")


def test_a_table_is_read_with_its_predictors_under_any_name(tmp_path):
    trials = read(tmp_path, TABLE)
    assert trials.epidemic.tolist() == [True, False, False]
    assert trials.years.tolist() == [2020, 2020, 2021]
    assert trials.season == ((5, 28), (7, 1))
    assert trials.weights == pytest.approx([2**-0.5, 2**-0.5, 1])
    np.testing.assert_equal(
        trials.matrix(["resistance", "spring", "winter_residue", BEFORE]),
        [[0, 0, 1, 80.5], [3, 0, 0, np.nan], [2, 1, 0, 61]],
    )
    assert trials.filled([BEFORE]).weather(["RH7"]).tolist() == [[80.5, 70.75, 61]]


def test_a_place_is_one_site_year_however_its_accents_and_spaces_were_typed(tmp_path):
    places = ["Saint R\u00e9mi", "Saint Re\u0301mi", "SAINT\u00a0 R\u00c9MI", "Saint Roch"]
    rows = "".join(f"2020-06-03,{place},winter,S,0,5,70\n" for place in places)
    trials = read(tmp_path, "fdate,location,type,resist,corn,S,RH7\n" + rows)
    assert trials.weights == pytest.approx([3**-0.5] * 3 + [1])


def test_a_year_that_would_put_one_season_in_two_folds_is_refused(tmp_path):
    header = "fdate,year,location,type,resist,corn,S,RH7\n"
    rows = "{},2020,Elm,winter,S,0,5,70\n{},{},Elm,winter,MR,0,5,70\n"
    with pytest.raises(InputError, match=r"row 3: year is 2019.*flowered in 2020"):
        read(tmp_path, header + rows.format("2020-06-03", "2020-06-03", 2019))
    southern = read(tmp_path, header + rows.format("2020-12-28", "2021-01-04", 2020))
    assert southern.years.tolist() == [2020, 2020]


def test_every_bad_cell_is_named_with_its_row(tmp_path):
    with pytest.raises(InputError) as refusal:
        read(
            tmp_path, TABLE.replace("80.5", "0.805").replace("MR", "Q").replace(",0,61", ",,-9999")
        )
    found = [problem.split(", ", 1)[1].split()[:3] for problem in refusal.value.problems]
    assert [(row, column) for _, row, column in found] == [
        ("2:", "RH7"),
        ("3:", "resist"),
        ("4:", "S"),
        ("4:", "RH7"),
    ]


def test_joined_tables_keep_the_predictors_that_all_have(tmp_path):
    tables = [read(tmp_path, TABLE), made_up_trials()]
    joined = Trials.concatenate(tables)
    assert (len(joined), joined.has(BEFORE), joined.has(AFTER)) == (123, True, False)
    with pytest.raises(ValueError, match="clocks"):
        Trials.concatenate([tables[0], replace(tables[1], clock=Clock.LOCAL)])


def test_the_public_table_has_its_published_counts(reference_data):
    trials = read_trials(reference_data / "fhb" / "trials.csv")
    assert (len(trials), trials.epidemic.sum(), len(set(trials.site_years))) == (792, 224, 207)
    assert np.isfinite(trials.weather(TRIAL_TABLE_NAMES)).all()
    assert ((year_folds(trials.years) == 0) == (trials.years <= 1993)).all()
