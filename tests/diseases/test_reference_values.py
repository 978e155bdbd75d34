"""Against values worked out apart from this code, on NOAA airport weather and at Oak Park."""

import io

import pandas as pd
import pytest

from forecaster.diseases.kinds import SHIPPED_FILES
from forecaster.interface.catalogue import find_disease
from tests.diseases.real_seasons import high_at_airports, oak_park_seasons

IRRIGATED = "--set", "irrigated=yes", "--set"
# The reference column, and ours.
COLUMNS = {
    "tar_spot": ("value", "tar_spot"),
    "gray_leaf_spot": ("value", "gray_leaf_spot"),
    "white_mold_dry": ("value", "white_mold"),
    "white_mold_irrigated_15in": ("value", "white_mold", *IRRIGATED, "row_spacing=15"),
    "white_mold_irrigated_30in": ("value", "white_mold", *IRRIGATED, "row_spacing=30"),
    "frogeye": ("value", "frogeye"),
    "p_days": ("daily", "early_blight"),
    "wallin_dsv": ("daily", "late_blight"),
    "tomcast_dsv": ("daily", "tomcast"),
    "beet_div": ("daily", "beet_cercospora"),
    "beet_div_two_days": ("value", "beet_cercospora"),
    "hutton": ("value", "hutton"),
}


@pytest.mark.parametrize("station", ["fargo", "ohare"])
def test_every_day_matches_and_is_empty_until_its_window_is_full(station, reference_data, cli):
    folder = reference_data / "diseases"
    expected = pd.read_csv(folder / f"{station}_2019_daily.csv", index_col=0)
    hours = folder / f"{station}_2019_hourly.csv", "--timezone", "America/Chicago"
    for name, (column, *disease) in COLUMNS.items():
        found = pd.read_csv(
            io.StringIO(cli("risk", *hours, "--disease", *disease).out), index_col=0
        )
        assert found[column].tolist() == pytest.approx(expected[name], abs=2e-4, nan_ok=True), name
        if name in ("p_days", "wallin_dsv", "tomcast_dsv"):
            since_june = expected[name]["2019-06-01":].cumsum()
            assert found.value["2019-06-01":].tolist() == pytest.approx(since_june, abs=2e-4), name


def test_the_late_blight_pages_give_their_score_at_oak_park(reference_data):
    notice = {"late_blight": [], "hutton": []}
    met = []
    for year in oak_park_seasons(reference_data):
        for key, risk in year.risks.items():
            notice[key].append((year.seen - risk.index[risk.level == "high"].min()).days)
        met.append((year.risks["hutton"].level == "high").sum())
    wallin, hutton = ([days for days in notice[key] if days >= 0] for key in notice)
    said = {key: find_disease(key, None).about.record for key in notice}
    assert f"only {len(wallin)}, with {min(wallin)} to {max(wallin)} days'" in said["late_blight"]
    assert f"in all {len(hutton)}. " in said["hutton"]
    assert (
        f"{min(hutton)} to {max(hutton)} days before it, and on {min(met)} to {max(met)}"
        in said["hutton"]
    )


@pytest.mark.slow
@pytest.mark.parametrize("key", SHIPPED_FILES)
def test_each_page_says_how_often_it_is_high_at_the_airports(key, reference_data, cli):
    page = cli("diseases", key).out
    assert [line for line in high_at_airports(reference_data, key) if line not in page] == []
