import pytest

from tests.office import weather_table

DATED = [
    {"site": "both", "flowering": "2019-06-18", "planting": "2019-05-25"},
    {"site": "early", "crop": "maize", "planting": "2019-03-25"},
    {"site": "sown", "crop": "wheat", "planting": "2019-04-05"},
]


def backfill(office, *sites):
    office.write_sites(*sites)
    outcome = office.command("backfill", "--from", "2019-05-20", "--to", "2019-09-02")
    assert outcome.code == 0, outcome.err
    return office.risks()


def moved(year):
    return [
        {key: text.replace("2019", year) for key, text in site.items() if year or text[0] != "2"}
        for site in DATED
    ]


@pytest.mark.parametrize("year", ["2020", "2018", ""])
@pytest.mark.slow
def test_a_repeat_without_the_seasons_dates_changes_nothing(office, year):
    office.write_weather(weather_table(dampness=2))
    assert backfill(office, *DATED) == backfill(office, *moved(year))


@pytest.mark.slow
def test_better_dates_and_better_weather_do_replace(office):
    office.write_weather(weather_table(dampness=-3))
    backfill(office, *moved("2018"), {"site": "undated"})
    backfill(office, *DATED, {"site": "undated"})
    office.write_weather(weather_table(dampness=2))
    corrected = [DATED[0] | {"flowering": "2019-06-10", "planting": "2019-05-05"}, *DATED[1:]]
    repeated = backfill(office, *corrected, {"site": "undated"})

    office.data = office.folder / "fresh"
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("FORECASTER_DATABASE_URL", raising=False)
        fresh = backfill(office, *corrected, {"site": "undated"})

    def gist(rows):
        return {(r["site"], r["day"], r["disease"], r["value"], r["reason"]) for r in rows}

    assert gist(repeated) == gist(fresh)
