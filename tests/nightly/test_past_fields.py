import pytest

from tests.office import weather_table

pytestmark = pytest.mark.slow

WHEAT = {"site": "a", "crop": "wheat", "resistance": "VS", "flowering": "2019-06-18"}
BEET = {"site": "sold", "crop": "sugar beet"}
NEXT_YEAR = {"site": "a", "crop": "maize", "planting": "2020-05-01"}


def backfilled(office):
    outcome = office.command("backfill", "--from", "2019-06-19", "--to", "2019-06-20")
    assert outcome.code == 0, outcome.err
    return [row for row in office.risks() if row["hindsight"] and row["day"] == "2019-06-20"]


def test_a_backfill_scores_the_fields_as_they_were_that_season(office):
    office.write_weather(weather_table(dampness=2))
    office.write_sites(WHEAT, BEET)
    office.replay("2019-06-20T08:00Z")
    nightly = [row | {"hindsight": True} for row in office.risks()]
    office.write_sites(NEXT_YEAR)
    assert backfilled(office) == nightly
    assert {row["disease"] for row in nightly} >= {"fhb", "beet_cercospora"}


def test_a_backfill_stores_facts_where_there_are_none_and_the_seasons_own_sheet_betters_them(
    office,
):
    office.write_weather(weather_table(dampness=2))
    for sheet in (WHEAT | {"resistance": "MR", "flowering": ""}, WHEAT, NEXT_YEAR):
        office.write_sites(sheet)
        rows = backfilled(office)
    assert [(row["disease"], row["facts"]["resistance"]) for row in rows] == [("fhb", "VS")]


def test_a_closed_seasons_facts_are_replaced_only_on_request(office):
    office.write_weather(weather_table(dampness=2))
    office.write_sites(WHEAT)
    office.replay("2019-06-20T08:00Z")
    office.write_sites(WHEAT | {"resistance": "MR"})
    night = "backfill", "--from", "2019-06-20", "--to", "2019-06-20"
    assert "add --replace-facts" in office.command(*night).out
    assert backfilled(office)[0]["facts"]["resistance"] == "VS"
    assert office.command(*night, "--replace-facts").code == 0
    assert backfilled(office)[0]["facts"]["resistance"] == "MR"
