from datetime import date

import pytest

from forecaster.export.rows import risk_rows
from forecaster.settings.config import load_config
from forecaster.store.folder import DataFolder

NIGHT = "2019-06-20T08:00Z"


def sites(*numbers, day=10):
    return [{"site": f"s{n}", "flowering": f"2019-06-{day + n:02}"} for n in numbers]


@pytest.fixture
def scored(office, monkeypatch):
    """Five sites, whose ten risks are in two rows of details: leaf blight's five share a line."""
    monkeypatch.setattr("forecaster.store.risk_details.LINES_PER_ROW", 3)
    monkeypatch.setattr("forecaster.store.risks.RISKS_AT_A_TIME", 4)
    office.configure('diseases = ["fhb", "nlb"]')
    office.write_weather()
    office.write_sites(*sites(*range(5)))
    office.replay(NIGHT)
    return office


def uses(office):
    return [row["uses"] for row in office.query("SELECT uses FROM risk_details ORDER BY id")]


def test_running_a_night_again_leaves_nothing_behind(scored):
    before = scored.risks()
    scored.replay(NIGHT)
    assert (scored.risks(), uses(scored)) == (before, [7, 3])


def test_a_site_that_has_left_the_list_keeps_its_details_when_the_others_are_replaced(scored):
    before = [row for row in scored.risks() if row["site"] == "s1"]
    scored.write_sites(*sites(0, 2, 3, 4, day=5))
    feed = scored.replay(NIGHT)
    assert [row for row in scored.risks() if row["site"] == "s1"] == before
    said = {row["site"]: row["reason"] for row in scored.risks() if row["disease"] == "fhb"}
    assert said == {"s1": before[0]["reason"]} | {id_: feed[id_]["fhb_reason"] for id_ in feed}
    assert uses(scored) == [2, 6, 2]


def test_an_export_shows_one_moment_while_its_night_is_run_again(scored):
    folder = DataFolder.of(load_config(scored.config), scored.data)
    with folder.reading() as engine, engine.connect() as first, engine.connect() as second:
        before = list(risk_rows(first, date.min, date.max, ()).values)
        values = risk_rows(second, date.min, date.max, ()).values
        started = next(values)
        scored.write_sites(*sites(*range(5), day=14))
        scored.replay(NIGHT)
        assert [started, *values] == before
