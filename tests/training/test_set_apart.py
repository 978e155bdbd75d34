"""Rows that must not become trials. The weather is simulated and the severities are made up."""

import pytest

from forecaster.errors import InputError
from forecaster.training.field_trials import TrialWeather
from forecaster.training.intake import gather_trials

TRIAL = {"latitude": 41, "longitude": -88, "station": "file:weather.csv", "flowering": "2019-06-05"}


def test_own_trials_may_have_incidence_and_don_but_only_a_severity_is_a_label(office, caplog):
    office.write_weather()
    rows = [
        {"site": "all", "severity": 12, "incidence": "40%", "DON": "<0.5"},
        {"site": "leaf-spray", "severity": 7, "sprayed": "2019-05-10"},
        {"site": "don", "incidence": 80, "DON": "6 ppm"},
        {"site": "treated", "severity": 1, "sprayed": "2019-06-06"},
        {"site": "durum", "severity": 30, "crop": "durum"},
    ]
    office.write_table("mine.csv", [TRIAL | row for row in rows])
    assert gather_trials([office.folder / "mine.csv"], TrialWeather()).severity.tolist() == [12, 7]
    for line in "no severity: 1 (don", "sprayed: 1 (treated", "barley or durum: 1 (durum":
        assert line in caplog.text


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"severity": ""}, "row 2: severity is empty"),
        ({"severity": 3, "incidence": 140}, "row 2: incidence '140' must be"),
        ({"severity": "", "DON": 2}, "no trial to learn from"),
    ],
)
def test_a_table_with_nothing_to_learn_from_says_why(office, cells, words):
    (office.folder / "weather.csv").touch()
    office.write_table("mine.csv", [TRIAL | {"site": "a"} | cells])
    with pytest.raises(InputError, match=words):
        gather_trials([office.folder / "mine.csv"], TrialWeather())
