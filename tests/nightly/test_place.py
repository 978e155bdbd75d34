"""`at` and the API's answer for a point."""

import json
from datetime import timedelta

import pytest

from forecaster.service import place_api
from tests.gather.region import NOW as FEEDS_NOW
from tests.gather.region import airports
from tests.grid_office import add_grid, add_sites_in_cells, configure, export
from tests.mock_feeds import MockFeeds
from tests.nightly.test_grid import AS_OF, NOW, live_night
from tests.office import OFFLINE, weather_table
from tests.service.test_web import client_of

pytestmark = pytest.mark.usefixtures("no_surface")
POINT = {"latitude": 41.9, "longitude": -88.2}
WHEAT = {"crop": "wheat", "wheat_type": "spring", "resistance": "MS", "flowering": "2019-07-01"}


def at(office, place, *options, **field):
    settings = [word for name, value in field.items() for word in ("--set", f"{name}={value}")]
    return office.command("at", place, *settings, *options)


def answer(office, place="41.9,-88.2", *options, **field):
    outcome = at(office, place, "--json", *options, **field)
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


@pytest.fixture
def gridded(office):
    store, record = add_grid(office)
    store.write(record)
    configure(office, diseases=())
    office.store, office.record = store, record
    return office


@pytest.mark.parametrize(
    "field", [WHEAT, {"crop": "maize"}, {"crop": "potato"}, {"crop": "soybean", "irrigated": "yes"}]
)
def test_the_command_the_api_and_a_site_with_the_cells_hours_agree(gridded, field):
    add_sites_in_cells(gridded, gridded.store, gridded.record, **field)
    configure(gridded, sites=True, diseases=())
    (cell,) = gridded.store.cells.index_at([41.9], [-88.2])
    site, found = gridded.replay(AS_OF)[f"c{cell}"], answer(gridded, **field)
    assert client_of(gridded).get("/api/v1/at", params=POINT | field).json() == found
    assert (found["replay"], found["as_of"]) == (True, "2019-07-05T08:00:00Z")

    own = {
        n: v for n, v in found["properties"].items() if n.startswith(tuple(found["explanations"]))
    }
    assert own == {name: site[name] for name in own}
    assert {own[f"{key}_level_code"] > 1 for key in found["explanations"]} == {True}


def test_it_is_the_value_that_the_grid_exports(gridded):
    gridded.command("run", "--as-of", AS_OF)
    exported = export(gridded, "tar_spot").sel(latitude=42, longitude=-88, time="2019-07-05")
    value = answer(gridded)["properties"]["tar_spot_probability"]
    assert value == pytest.approx(exported.value.item(), abs=1e-6)


def test_a_town_gets_the_whole_explanation(gridded):
    gridded.command("run", "--as-of", AS_OF)
    text = " ".join(at(gridded, "dekalb illinois", **WHEAT).out.split())
    assert text.startswith("DeKalb, IL (41.9")
    for part in ("A replay", "head blight of wheat: ", "% chance", "Moderate starts", "Record: On"):
        assert part in text
    assert "maize" not in text


@pytest.mark.parametrize(
    ("place", "options", "cause"),
    [
        ("Springfield", (), "could be"),
        ("Nowheresville", (), "No town or county"),
        ("95,-88", (), "latitude"),
        ("41.9,-88.2", ("--set", "crop=rice"), "'rice' is not one of"),
        ("41.9,-88.2", ("--set", "latitude=3"), "they are the place's"),
        ("41.9,-88.2", ("--disease", "rust"), "--disease: 'rust' is not one of"),
        ("41.9,-88.2", ("--jsn",), "No such option: --jsn"),
        ("-23.3,-51.2", ("--set", "crop=soybean"), "name it: white_mold, frogeye"),
    ],
)
def test_an_unclear_question_is_refused(gridded, place, options, cause):
    outcome = at(gridded, place, *options)
    assert (outcome.code, cause in outcome.err) == (2, True), outcome.err


def test_the_api_gives_no_old_low_as_todays(office, time_machine):
    store, record = add_grid(office)
    store.write(record.through(NOW))
    time_machine.move_to(NOW + timedelta(hours=2))
    live_night(office)
    web = client_of(office)

    def level():
        return web.get("/api/v1/at", params=POINT).json()["properties"]["nlb_level_code"]

    assert level() > 1
    time_machine.move_to(NOW + timedelta(days=3))
    assert level() == 1


def test_the_api_says_why_it_has_no_answer(gridded, monkeypatch):
    assert client_of(gridded).get("/api/v1/at", params=POINT).status_code == 503
    gridded.write_weather()
    gridded.write_sites({"site": "open", "public": "yes"}, {"site": "hidden", "public": "no"})
    configure(gridded, sites=True)
    gridded.replay(AS_OF)
    web = client_of(gridded)
    outside = web.get("/api/v1/at", params={"latitude": 50, "longitude": -88})
    assert (outside.status_code, outside.json()["nearest_sites"]) == (
        404,
        [{"site": "open", "name": "open", "distance_km": 1000.8}],
    )
    for wrong in ({"resistance": "tough"}, {"station": "file:/etc"}, {"latitude": "nan"}):
        assert web.get("/api/v1/at", params=POINT | wrong).status_code == 422
    monkeypatch.setattr(place_api, "MOST_WAITING", 0)
    assert client_of(gridded).get("/api/v1/at", params=POINT).status_code == 429


def test_without_a_grid_the_command_asks_the_nearest_working_station_and_the_api_asks_nobody(
    office, time_machine
):
    time_machine.move_to(FEEDS_NOW)
    with MockFeeds(FEEDS_NOW, airports()) as feeds:
        feeds.stations["FAR"].outages.append((FEEDS_NOW - timedelta(30), FEEDS_NOW))
        office.configure(tables=feeds.config())
        office.write_sites({"site": "a", "station": "iem:GFK", "latitude": 48, "longitude": -97})
        found = answer(office, "Fargo, ND")["properties"]
        assert ("Moorhead" in found["station"].title(), found["nlb_level_code"] > 1) == (True, True)
        assert not office.data.exists()

        office.command("run")
        asked = [len(service.requests) for service in feeds.services.values()]
        reply = client_of(office).get("/api/v1/at", params={"latitude": 46.9, "longitude": -96.8})
        assert (reply.status_code, reply.json()["nearest_sites"][0]["site"]) == (404, "a")
        assert [len(service.requests) for service in feeds.services.values()] == asked


def test_an_office_with_only_its_own_loggers_uses_the_nearest_public_one(office):
    office.write_weather()
    office.write_weather(name="private.csv")
    office.write_sites(
        {"site": "a", "name": "Home farm", "public": "yes"},
        {"site": "b", "station": "file:private.csv", "latitude": 41.2, "public": "no"},
    )
    found = answer(office, "41.2,-88", "--as-of", AS_OF)["properties"]
    assert found["station"] == "The station of Home farm, 22 km away"
    assert found["nlb_index"] == office.replay(AS_OF)["a"]["nlb_index"]


def test_a_dead_logger_whose_old_sum_is_still_high_does_not_hide_a_working_one(office):
    office.write_weather()
    office.write_weather(weather_table()[:"2019-07-20"], "dead.csv")
    office.write_sites(
        {"site": "dead", "station": "file:dead.csv"}, {"site": "working", "latitude": 41.02}
    )
    found = answer(office, "41,-88", "--as-of", "2019-08-20", crop="potato")["properties"]
    assert found["station"] == "The station of working, 2 km away"


@pytest.mark.slow
def test_a_grids_files_are_read_for_a_night_that_no_run_has_stored(office, reference_data):
    path = reference_data / "grids" / "UK_WFDE5_FAPAR_2018_JuneJuly.nc"
    office.config.write_text(f'diseases = ["nlb"]\n{OFFLINE}[grid]\nsource = "file:{path}"')

    def index():
        return answer(office, "54.6,-5.93", "--as-of", "2018-07-30")["properties"]["nlb_index"]

    before_any_run = index()
    for night in ("2018-07-10", "2018-07-30"):
        office.command("run", "--as-of", night)
        assert index() == before_any_run > 1


def test_a_grower_who_knows_only_the_stage_gets_a_date(gridded):
    gridded.replay(AS_OF)
    found = answer(gridded, crop="wheat", stage="F10.5.1")["properties"]
    assert (found["fhb_flowering"], found["fhb_flowering_basis"]) == (found["date"], "scouting")
    asked = client_of(gridded).get("/api/v1/at", params=POINT | {"crop": "wheat", "stage": "10.51"})
    assert asked.json()["properties"] == found
    assert "Feekes 10 or Zadoks 10?" in at(gridded, "41.9,-88.2", crop="wheat", stage="10").err
