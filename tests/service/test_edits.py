import json
import time

import pytest

from forecaster.service.edits import Edits
from forecaster.service.schedule import scheduled
from forecaster.settings.setup import load_setup
from tests.mock_feeds import Failure
from tests.service.test_tick import folder_of, run_times, told_operator
from tests.service.test_web import client_of

NIGHT, LATER, NEXT_NIGHT = "2024-06-10T08:00Z", "2024-06-10T09:10Z", "2024-06-11T08:00Z"


def published(office):
    site = office.data / "site"
    files = (path for path in site.rglob("*") if path.is_file())
    return {str(path.relative_to(site)): path.read_bytes() for path in files}


def traces(office, word="smithfarm"):
    return [
        name for name, body in published(office).items() if word.encode() in name.encode() + body
    ]


@pytest.fixture
def farm(live):
    """smithfarm is public, and is the first site of a station that it shares."""
    fargo = live.sites[0] | {"public": "yes"}
    live.sites = [fargo | {"site": name} for name in ("smithfarm", "b", "c", "d", "e", "f")]
    live.write_sites(*live.sites)
    live.tick(NIGHT)
    assert "weather/smithfarm.json" in traces(live)
    live.file = live.folder / "sites.csv"
    live.private = [live.sites[0] | {"public": "no"}, *live.sites[1:]]
    return live


def test_a_cut_off_file_is_rejected_until_it_is_accepted(farm):
    farm.write_sites(*farm.private[::-1])
    farm.tick(LATER)
    copy = (farm.data / "last-valid-settings.zip").read_bytes()
    whole = farm.file.read_bytes()
    for cut in (b"".join(whole.splitlines(True)[:3]), whole[: whole.rindex(b",yes")]):
        farm.file.write_bytes(cut)
        for command in ("check", "run"):
            outcome = farm.command(command)
            assert (outcome.code, "forecaster accept" in outcome.err) == (2, True)
        farm.tick(NEXT_NIGHT)
        assert set(farm.feed()) - {"b"} == set("cdef")
        assert (farm.data / "last-valid-settings.zip").read_bytes() == copy
    assert "settings have problems" in told_operator(farm)[0]

    farm.write_sites(farm.sites[2])
    assert farm.command("accept").code == 0
    assert (list(farm.feed()), farm.command("check").code) == (["c"], 0)
    farm.tick("2024-06-12T08:00Z")
    assert list(farm.feed()) == ["c"] and "valid again" in told_operator(farm)[-1]


def test_without_a_copy_a_file_is_weighed_against_the_map(farm):
    (farm.data / "last-valid-settings.zip").write_text("damaged")
    farm.write_sites(*farm.sites[:2])
    assert (farm.command("run").code, len(farm.feed())) == (2, 6)


def test_losing_the_public_column_publishes_nothing(farm):
    farm.write_sites(*farm.private)
    farm.tick(LATER)
    farm.write_sites(*({k: v for k, v in site.items() if k != "public"} for site in farm.sites))
    farm.tick(NEXT_NIGHT)
    assert traces(farm) == [] and "settings have problems" in told_operator(farm)[0]


@pytest.mark.parametrize(
    ("name", "slip"),
    [
        ("sites.csv", "95,-96.8,iem:FAR,g,yes\n"),
        ("sites.csv", '46,-96.8,iem:FAR,"g,yes\n'),
        ("people.csv", "nobody\n"),
        ("forecaster.toml", "what is this\n"),
    ],
)
@pytest.mark.parametrize("deleted", [False, True])
def test_a_rejected_edit_still_takes_a_farm_off_the_map(farm, name, slip, deleted):
    farm.write_sites(*farm.private[deleted:])
    with (farm.folder / name).open("a") as file:
        file.write(slip)
    assert (farm.command("run").code, traces(farm)) == (2, [])
    farm.file.unlink()
    farm.tick(NEXT_NIGHT)
    assert (traces(farm), farm.feed()["b"]["date"]) == ([], "2024-06-11")

    farm.write_sites(*farm.sites)
    farm.tick("2024-06-12T08:00Z")
    assert "smithfarm" in farm.feed()


def test_a_dangling_name_is_told_once_and_repeats_no_run(farm):
    farm.write_table("people.csv", [{"email": "agent@example.org", "regions": "f"}])
    farm.write_sites(*farm.private[:-1])
    farm.tick(LATER)
    assert list(farm.feed()) == list("bcde") and len(told_operator(farm)) == 1
    farm.tick(NEXT_NIGHT)
    farm.tick("2024-06-11T09:10Z")
    assert (len(run_times(farm)), len(told_operator(farm))) == (2, 1)
    assert "'f' is no site's" in farm.command("status").out


def test_the_schedule_withdraws_a_farm_while_a_run_holds_the_store(farm, feeds, monkeypatch):
    monkeypatch.setattr("forecaster.service.schedule.WATCH_EVERY_S", 0.05)
    monkeypatch.setattr("forecaster.service.schedule._Job.run_if_due", lambda job: None)
    feeds.fail(Failure.SERVER_ERROR)
    web, folder = client_of(farm), folder_of(farm)
    assert "smithfarm" in web.get("/api/v1/risk?level=low&level=moderate&level=high").text
    with folder.writing(), scheduled(farm.config, load_setup(farm.config), folder):
        farm.write_sites(*farm.private)
        deadline = time.monotonic() + 30
        while "smithfarm" in web.get("/overview.js").text:
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert traces(farm) == []
    assert web.get("/api/v1/sites/smithfarm").status_code == 404
    assert len(web.get("/api/v1/risk?min_level=no_data").json()["features"]) == 5
    assert web.get(web.get("/api/v1/sites/b").json()["weather"]).json()["temp_c"]


def test_a_file_that_is_being_saved_takes_nothing_off_the_map(farm):
    edits = Edits(farm.config, farm.data)
    for sites in (farm.sites, farm.sites[:4], farm.sites, farm.sites):
        farm.write_sites(*sites)
        edits.watch()
    assert len(farm.feed()) == 6


@pytest.mark.parametrize("staying", [["=b", "c"], []])
def test_a_withdrawal_leaves_the_files_that_a_run_would_write(live, staying):
    live.configure('notes = "notes.csv"', live.config.read_text().split('org"\n', 1)[1])
    note = {"author": "A", "date": "2024-06-09", "text": "Scout."}
    live.write_table("notes.csv", [note | {"region": region} for region in ("", "Ostrom")])
    fargo, omaha = live.sites
    sites = [fargo | {"site": name} for name in ("smithfarm", "=b", "c")]
    sites.append(omaha | {"site": "alone", "region": "Ostrom"})
    live.write_sites(*sites)
    live.tick(NIGHT)
    live.write_sites(*(site | {"public": site["site"] in staying} for site in sites))
    Edits(live.config, live.data).withdraw_sites()
    withdrawn = published(live)
    live.data = live.folder / "fresh"
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("FORECASTER_DATABASE_URL", raising=False)
        live.tick(NIGHT)
    fresh = published(live)

    for name in {*fresh, *withdrawn}:
        if name.startswith(("sites/", "weather/", "risk.csv")):
            assert withdrawn[name] == fresh[name], name
    feeds = [json.loads(files["risk.geojson"]) for files in (withdrawn, fresh)]
    assert feeds[0]["features"] == feeds[1]["features"] and feeds[0]["notes"] == feeds[1]["notes"]
    assert b"Ostrom" not in withdrawn["overview.js"]
    layer = json.loads(withdrawn["map/fhb-2024-06-10.js"].partition(b",")[2][:-3])
    assert sum(value is not None for value in layer["value"][0]) == bool(staying)


def test_a_shared_logger_loses_the_name_that_a_private_farm_gave_it(live):
    live.write_weather()
    live.write_sites({"site": "a"}, {"site": "b", "station_name": "smithfarm yard"})
    live.tick("2019-06-10T08:00Z")
    assert traces(live)
    live.write_sites({"site": "a"})
    live.tick("2019-06-10T09:10Z")
    assert traces(live) == []
