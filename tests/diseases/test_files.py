"""The files that define diseases, and the pages that are made from them."""

import re
from pathlib import Path

import pytest

from forecaster.diseases.kinds import SHIPPED_FILES, load_disease
from forecaster.errors import InputError
from forecaster.weather.wetness import WetnessRule
from tests.diseases.hours import edited

PAGES = Path(__file__).parents[2] / "docs" / "diseases"


@pytest.mark.parametrize(
    ("key", "old", "new", "cause"),
    [
        ("frogeye", '"logistic"', '"probit"', "not one of weibull, logistic, daily_scores"),
        ("frogeye", "Tmax30 = 0.12208", "Tmax3 = 0.12208", "'Tmax3', which is not among the"),
        ("frogeye", ", H80_30 = 0.17326", "", "no equation has 'H80_30'"),
        ("frogeye", "intercept = -5.92485, ", "", "equation 1 needs an intercept"),
        ("frogeye", "0.12208", "\"__import__('os')\"", "this should be a valid number"),
        ("frogeye", "0.12208", "nan", "finite number"),
        ("frogeye", "0.40, high = 0.50", "40, high = 50", "such as 0.35 for 35%"),
        ("frogeye", "moderate = 0.40", "moderate = 0.60", "below the high one"),
        ("frogeye", '"daily_maximum"', '"max"', r"line \d+: inputs.Tmax30.statistic: 'max' is not"),
        ("frogeye", '"temp_c"', '"temp_f"', "'temp_f' is not one of temp_c, rh_pct"),
        ("frogeye", "at_least = 80, ", "", "daily_hours needs one of at_least"),
        ("frogeye", "at_least = 80", "at_least = 0.8", "0.8 is no relative humidity in %"),
        ("frogeye", "at_least = 80", "at_least = 80, below = 70", "no hour can lie within"),
        ("frogeye", "days = 30", "days = 3000", "less than or equal to 90"),
        ("frogeye", "days = 30", "dayz = 30", "did you mean days"),
        ("frogeye", '"CA"', '"Canada"', "not a country's two-letter code"),
        ("frogeye", "Tmax30 = {", "value = {", "'value' is taken"),
        ("white_mold", "irrigated = false", "irrigated = true", "none is for a dryland field"),
        ("white_mold", "rows_from_cm = 57\n", "", "is for the same fields as another"),
        ("tar_spot", "first = 740", "first = 7400", "first must be under last"),
        ("tomcast", "[7, 16, 21]", "[16, 7, 21]", "hours must not fall"),
        ("tomcast", "at_least = 18,", "at_least = 17,", "row 2 must begin above"),
        ("tomcast", "at_least = 13, ", "", "a row needs at_least or above"),
        ("tomcast", "[table]", "[tabel]", "did you mean table"),
        ("beet_cercospora", 'temperature = "whole F"', "", "for Fahrenheit write"),
        ("beet_cercospora", "high = 7", "high = 15", "the sum is at most 14"),
        ("early_blight", "best = 21", "best = 31", "must rise in that order"),
        ("hutton", "days_after_planting = [21, 150]", "", "need days_after_planting"),
    ],
)
def test_a_wrong_file_gets_a_clear_error(tmp_path, key, old, new, cause):
    with pytest.raises(InputError, match=f"(?s)own.toml.*{cause}"):
        load_disease(edited(tmp_path, key, (old, new)), WetnessRule())


def test_rewording_a_file_does_not_change_its_version(tmp_path):
    def version(*changes):
        return load_disease(edited(tmp_path, "frogeye", *changes), WetnessRule()).about.version

    assert version() == version(("Round spots", "Small spots")) != version(("0.12208", "0.1220"))


@pytest.mark.parametrize("key", SHIPPED_FILES)
def test_each_has_a_page_that_is_made_from_its_file(key, cli):
    page = cli("diseases", key).out
    assert (PAGES / f"{key}.md").read_text("utf-8") == page
    for part in ("Susceptible", "Look for", "If found", "## The model", "Source", "In 2019, high"):
        assert part.casefold() in page.casefold()
    assert key == "nlb" or re.search("no (coefficient|number) was checked", page)


def test_a_shipped_file_can_be_printed_to_start_from(cli, tmp_path):
    (own := tmp_path / "own.toml").write_text(cli("diseases", "tomcast", "--toml").out, "utf-8")
    assert cli("diseases", own).out == cli("diseases", "tomcast").out
    assert "has no TOML file" in cli("diseases", "fhb", "--toml").err
