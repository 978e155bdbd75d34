from dataclasses import replace
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import URL, create_engine, event, make_url

from forecaster.crops import (
    Rating,
    Resistance,
    ScoutingVisit,
    Spraying,
    StageReport,
    WheatType,
)
from forecaster.models.stages import parse_stage
from forecaster.risk.crop_year import with_dates_of, with_reports_of
from forecaster.risk.site import Site
from forecaster.settings.reports import with_reports
from forecaster.store.phone_reports import phone_reports, standing_reports
from forecaster.store.seasons import field_seasons, records_of, save_seasons, undo_seasons
from forecaster.weather.station import StationId

day = date.fromisoformat


def stage(when, text, crop="wheat"):
    return StageReport(day(when), parse_stage(text, (crop,)))


BARE = Site("a", "North 40", latitude=41, longitude=-88, zone=ZoneInfo("America/Chicago"))
WHEAT = replace(
    BARE,
    region="Illinois; Will County",
    station=StationId("file", "a.csv"),
    crop="wheat",
    wheat_type=WheatType.WINTER,
    resistance=Resistance.MS,
    variety="Pioneer 25R40",
    corn_residue=False,
    planting=day("2018-10-05"),
    flowering=day("2019-06-01"),
    scouting=(ScoutingVisit(day("2019-05-30"), 50, 5),),
    stages=(stage("2018-11-10", "tillering"), stage("2019-05-20", "boot")),
    sprays=(Spraying(day("2019-06-02"), frozenset({"fhb"})),),
    ratings=(Rating(day("2019-06-22"), severity=12.0, incidence=40.0),),
)
NO_REPORTS = {"scouting": (), "stages": (), "sprays": (), "ratings": ()}
MAIZE = replace(BARE, crop="maize", variety="DKC 62", planting=day("2019-05-01"))


def sprayed(cell):
    return replace(MAIZE, sprays=(Spraying(day(cell)),), last_sprayed=day(cell))


class Store:
    def __init__(self, connection):
        self.connection = connection

    def night(self, when, *sites):
        save_seasons(self.connection, sites, datetime.fromisoformat(f"{when}T12:00Z"))

    def __getitem__(self, year):
        """Each field as it was known in that season, with its reports from phones."""
        sites = [record.site for record in records_of(self.connection, year)]
        sites = with_reports(sites, standing_reports(self.connection))
        return [with_dates_of(with_reports_of(site, year), year) for site in sites]

    def phone(self, when, **cells):
        row = {"site": "a", "day": day(when), "reader": "ann@example.org", "reader_name": "Ann"}
        self.connection.execute(
            phone_reports.insert(), row | cells | {"made_at": datetime.now(UTC)}
        )


@pytest.fixture
def store(request):
    url = URL.create("sqlite")
    if request.config.getoption("--postgres"):
        url = make_url(request.getfixturevalue("new_postgres_database")())
    engine = create_engine(url)
    with engine.begin() as connection:
        field_seasons.create(connection)
        phone_reports.create(connection)
        yield Store(connection)
    engine.dispose()


def test_a_field_comes_back_as_it_was_with_the_autumn_before(store):
    store.night("2019-06-25", WHEAT)
    assert (store[2018], store[2019], store[2020]) == ([], [WHEAT], [])


def test_a_correction_in_season_takes(store):
    store.night("2019-06-25", WHEAT)
    corrected = replace(WHEAT, variety="Kaskaskia", flowering=day("2019-06-03"), ratings=())
    store.night("2019-06-26", corrected)
    assert store[2019] == [corrected]


@pytest.mark.parametrize("when", ["2019-07-20", "2019-10-10", "2020-01-02", "2020-05-01"])
@pytest.mark.parametrize(
    "sheet",
    [
        {"crop": "soybean", "flowering": None, "planting": None},
        {"crop": "soybean", "flowering": None, "planting": day("2019-07-10")},
        {"variety": "Other", "resistance": Resistance.MR, "flowering": None, "planting": None},
        {"variety": "Other", "planting": day("2019-10-01")},
        {"name": "Sold", "latitude": 42, "flowering": day("2020-05-28")},
    ],
)
def test_next_years_sheet_rewrites_nothing(store, when, sheet):
    store.night("2019-06-25", WHEAT)
    store.night(when, replace(WHEAT, **sheet, **NO_REPORTS))
    assert store[2019] == [WHEAT]


def test_a_crop_changed_in_october_is_next_years_though_the_old_dates_stay(store):
    store.night("2019-07-01", MAIZE)
    soybean = replace(MAIZE, crop="soybean", variety="")
    store.night("2019-10-05", soybean)
    store.night("2020-04-01", soybean)
    assert (store[2019], store[2020]) == ([MAIZE], [replace(soybean, planting=None)])


def test_a_field_that_is_deleted_keeps_its_season_and_has_no_more(store):
    store.night("2019-06-25", WHEAT)
    store.night("2020-04-01", replace(BARE, id="b"))
    assert (store[2019], [site.id for site in store[2020]]) == ([WHEAT], ["b"])


def test_a_field_first_listed_in_autumn_belongs_to_next_year(store):
    sown = replace(BARE, crop="wheat", planting=day("2019-10-01"))
    store.night("2019-10-10", sown)
    assert (store[2019], store[2020]) == ([], [sown])


def test_don_from_january_joins_the_ratings_of_an_emptied_table_and_can_be_corrected(store):
    store.night("2019-06-25", WHEAT)
    for when, ppm in (("2020-01-16", 21.0), ("2020-01-17", 2.1)):
        don = Rating(day("2020-01-15"), don=ppm)
        store.night(when, replace(WHEAT, **NO_REPORTS | {"ratings": (don,)}))
        assert store[2019] == [replace(WHEAT, ratings=(*WHEAT.ratings, don))]
    assert store[2020][0].ratings == ()


def test_a_rating_in_the_wrong_fields_row_can_be_moved_after_harvest(store):
    other, don = replace(WHEAT, id="b"), Rating(day("2019-09-01"), don=3.0)
    store.night("2019-06-25", WHEAT, other)
    store.night("2019-09-02", replace(WHEAT, ratings=(*WHEAT.ratings, don)), other)
    store.night("2019-09-03", WHEAT, moved := replace(other, ratings=(*WHEAT.ratings, don)))
    assert store[2019] == [WHEAT, moved]


def test_a_flowering_date_can_be_entered_after_harvest(store):
    store.night("2019-06-25", replace(WHEAT, flowering=None))
    store.night("2019-11-01", WHEAT)
    assert store[2019] == [WHEAT]


def test_a_later_spray_in_the_same_cell_keeps_the_first_but_a_corrected_date_does_not(store):
    for when, cell in (("07-11", "07-09"), ("07-12", "07-10"), ("07-25", "07-24")):
        store.night(f"2019-{when}", sprayed(f"2019-{cell}"))
    store.night("2019-10-20", MAIZE)
    assert [spray.day for spray in store[2019][0].sprays] == [day("2019-07-10"), day("2019-07-24")]


@pytest.mark.parametrize(("cleared", "kept"), [("07-14", False), ("08-05", True)])
def test_a_spray_that_has_worn_off_outlasts_its_cell(store, cleared, kept):
    store.night("2019-07-11", sprayed("2019-07-10"))
    store.night(f"2019-{cleared}", MAIZE)
    store.night("2019-08-20", replace(MAIZE, variety="Corrected"))
    assert store[2019][0].sprays == (Spraying(day("2019-07-10")),) * kept


def test_a_planned_spray_that_is_put_off_is_one_spray(store):
    store.night("2019-07-08", sprayed("2019-07-10"))
    store.night("2019-07-09", sprayed("2019-07-17"))
    assert store[2019][0].sprays == (Spraying(day("2019-07-17")),)


def test_a_sprays_date_that_is_corrected_in_the_scouting_table_is_one_spray(store):
    for when, cell in (("07-21", "07-02"), ("07-22", "07-20")):
        store.night(f"2019-{when}", replace(sprayed(f"2019-{cell}"), last_sprayed=None))
    assert store[2019][0].sprays == (Spraying(day("2019-07-20")),)


def test_a_southern_season_runs_over_the_new_year(store):
    south = replace(BARE, latitude=-34, zone=ZoneInfo("America/Argentina/Cordoba"))
    wheat = replace(south, crop="wheat", planting=day("2019-05-25"), flowering=day("2019-10-20"))
    maize = replace(south, id="b", crop="maize", planting=day("2019-10-15"))
    store.night("2019-10-25", wheat, maize)
    maize = replace(maize, variety="Corrected", sprays=(Spraying(day("2020-01-20")),))
    store.night("2020-01-25", replace(wheat, variety="Next year's"), maize)
    assert (store[2019], store[2020]) == ([wheat, maize], [])


def test_a_phone_report_counts_until_it_is_withdrawn(store):
    store.night("2019-07-01", MAIZE)
    store.phone("2019-07-10", sprayed_against=[])
    assert store[2019][0].sprays == (Spraying(day("2019-07-10")),)
    store.connection.execute(phone_reports.update().values(withdrawn_at=datetime.now(UTC)))
    assert store[2019] == [MAIZE]


def test_a_harvest_reported_by_phone_ends_the_season(store):
    store.night("2019-07-01", MAIZE)
    store.phone("2019-09-01", crop="maize", stage="harvested")
    store.night("2019-09-05", replace(BARE, crop="soybean"))
    assert store[2019] == [replace(MAIZE, stages=(stage("2019-09-01", "harvested", "maize"),))]


def test_a_site_made_private_is_private_in_every_season(store):
    store.night("2019-06-25", WHEAT)
    store.night("2020-06-25", replace(BARE, public=False))
    assert [site.public for site in store[2019] + store[2020]] == [False, False]


def test_a_clock_that_was_ahead_leaves_no_season_and_holds_back_no_correction(store):
    store.night("2019-07-01", MAIZE)
    corrected = replace(MAIZE, variety="Corrected")
    store.night("2019-12-01", corrected)
    store.night("2031-07-01", corrected)
    undo_seasons(store.connection, datetime(2019, 7, 2, tzinfo=UTC))
    store.night("2019-07-02", corrected)
    assert (store[2019], store[2031]) == ([corrected], [])


def test_a_replay_of_an_earlier_year_leaves_the_later_one(store):
    later = replace(MAIZE, crop="soybean", planting=day("2020-05-10"))
    store.night("2020-07-01", later)
    store.night("2019-07-01", MAIZE)
    assert (store[2019], store[2020]) == ([MAIZE], [later])


def test_a_night_with_nothing_new_reads_once_and_writes_nothing(store):
    store.night("2019-06-25", WHEAT, replace(MAIZE, id="b"))
    statements = []
    event.listen(
        store.connection, "before_cursor_execute", lambda *call: statements.append(call[2])
    )
    store.night("2019-06-26", replace(WHEAT, row=7), replace(MAIZE, id="b"))
    assert [text.split()[0] for text in statements] == ["SELECT"]


def test_a_table_that_is_emptied_while_the_crop_still_stands_loses_nothing(store):
    store.night("2019-06-23", WHEAT)
    store.night("2019-06-24", replace(WHEAT, **NO_REPORTS))
    assert store[2019] == [WHEAT]
    rerated = (replace(WHEAT.ratings[0], severity=3.0),)
    store.night("2019-06-25", replace(WHEAT, ratings=rerated))
    assert store[2019] == [replace(WHEAT, ratings=rerated)]
