"""An office with several crops, through whole runs."""

import json
from datetime import date, timedelta

import jsonschema
import numpy as np
import pytest

from forecaster.diseases.kinds import SHIPPED_FILES
from tests.diseases.hours import breezy, edited, nights

NIGHT = "2019-07-10T13:00Z"
IRELAND, BRAZIL = {"latitude": 52.86, "longitude": -6.91}, {"latitude": -23.3, "longitude": -51.2}


@pytest.fixture
def farms(office):
    office.write_weather(breezy(nights(10, 19, 22, days=130)))
    office.write_sites(
        *(
            {"site": crop.lower(), "crop": crop, "timezone": "UTC"}
            for crop in ("Corn", "Soybeans", "potatoes", "tomato", "sugarbeet")
        ),
        {"site": "carlow", "crop": "potato", "timezone": "UTC"} | IRELAND,
    )
    return office


def diseases_by_site(office):
    found = {}
    for row in office.risks():
        found.setdefault(row["site"], set()).add(row["disease"])
    return found


def subscribed(office, *rows, keys=""):
    office.configure(f'subscribers = "people.csv"\n{keys}')
    office.write_table("people.csv", [{"email": "ann@example.org"} | row for row in rows])


def mailed(office):
    return " ".join(message.get_body("plain").get_content() for message in office.mail())


def test_a_site_gets_the_diseases_of_its_crop_and_country(farms):
    feed = farms.replay(NIGHT)
    assert diseases_by_site(farms) == {
        "corn": {"nlb", "tar_spot", "gray_leaf_spot"},
        "soybeans": {"white_mold", "frogeye"},
        "potatoes": {"late_blight", "early_blight"},
        "carlow": {"hutton", "early_blight"},
        "tomato": {"tomcast"},
        "sugarbeet": {"beet_cercospora"},
    }
    assert feed["potatoes"]["hutton_reason"] == "It is not scored in this country."
    assert (feed["potatoes"]["late_blight_sum"], feed["soybeans"]["white_mold_case"]) == (
        40,
        "Dryland",
    )
    assert [feed[id_]["early_blight_caveats"] for id_ in ("potatoes", "carlow")] == [
        *("", "model untested here")
    ]
    site = farms.data / "site"
    for schema, files in (("risk", "risk.geojson"), ("site", "sites/*.json")):
        validator = jsonschema.Draft202012Validator(
            json.loads((site / f"schema/{schema}.json").read_bytes())
        )
        for file in site.glob(files):
            validator.validate(json.loads(file.read_bytes()))


def test_the_feed_of_a_wheat_office_gains_nothing(office):
    office.write_weather()
    office.write_sites({"site": "a", "crop": "wheat"})
    keys = {
        name.removesuffix("_level_code") for name in office.replay(NIGHT)["a"] if "_code" in name
    }
    assert keys == {"fhb", "nlb"}


def test_the_config_can_choose_and_then_overrules_the_region(farms):
    farms.configure('diseases = ["hutton", "Tar Spot"]')
    outcome = farms.command("run", "--as-of", NIGHT)
    assert diseases_by_site(farms) == {
        "corn": {"tar_spot"},
        "potatoes": {"hutton"},
        "carlow": {"hutton"},
    }
    assert farms.feed()["potatoes"]["hutton_caveats"] == "model untested here"
    assert (outcome.code, "row 5: no disease of tomato is scored" in outcome.err) == (0, True)
    farms.configure('diseases = ["tarspott"]')
    assert "diseases: 'tarspott' is not one of fhb, nlb, tar_spot" in farms.command("check").err


def test_a_crop_with_no_model_for_its_country_is_pointed_out(farms):
    farms.write_sites({"site": "a", "crop": "soybean"} | BRAZIL)
    assert "row 2: no disease of soybean is scored at this site" in farms.command("check").err
    assert farms.replay(NIGHT)["a"]["nlb_level"] == "off_season"


def test_an_offices_own_file_takes_the_place_of_a_shipped_one(farms):
    edited(farms.folder, "late_blight", ("moderate = 15\nhigh = 18", "moderate = 50\nhigh = 60"))
    farms.configure('pathogens = ["own.toml"]')
    assert farms.replay(NIGHT)["potatoes"]["late_blight_level"] == "low"


def test_gray_leaf_spot_is_shown_and_never_mailed_or_put_first(farms):
    subscribed(farms, {"level": "low"}, keys='diseases = ["gray_leaf_spot", "frogeye"]')
    out = farms.command("run", "--as-of", NIGHT).out
    corn = farms.feed()["corn"]
    assert (corn["gray_leaf_spot_level"], corn["gray_leaf_spot_caveats"]) == (
        "high",
        "nearly always high",
    )
    assert "Frogeye" in mailed(farms) and "Gray" not in mailed(farms) and "Gray" in out
    overview = (farms.data / "site" / "overview.js").read_text("utf-8").partition(",")[2]
    ranks = {
        k: max(filter(None, r["rank"]), default=0)
        for k, r in json.loads(overview[:-3])["risks"].items()
    }
    assert ranks["frogeye"] < ranks["gray_leaf_spot"]


@pytest.mark.parametrize(
    ("cell", "heard"),
    [
        ("tar_spot", {"Tar spot"}),
        ("Late blight; white mould", {"Wallin", "Hutton", "White mold"}),
        ("tomatoes, TAR SPOT", {"TOMCAST", "Tar spot"}),
    ],
)
def test_a_subscriber_can_choose_diseases_by_key_name_or_crop(farms, cell, heard):
    subscribed(farms, {"diseases": cell})
    farms.replay(NIGHT)
    names = "Tar spot", "Wallin", "Hutton", "White mold", "TOMCAST", "Northern", "Cercospora"
    assert {name for name in names if name in mailed(farms)} == heard


def test_a_slip_in_her_diseases_costs_her_no_alert(farms):
    subscribed(farms, {"diseases": "tar_spot; whitemoldd"})
    outcome = farms.command("run", "--as-of", NIGHT)
    assert (outcome.code, "row 2: diseases: 'whitemoldd' is not" in outcome.err) == (1, True)
    assert "White mold" in mailed(farms)


def test_a_digest_groups_by_crop_and_says_once_what_to_look_for(farms):
    subscribed(farms, {})
    farms.replay(NIGHT)
    text = mailed(farms)
    assert {"Maize:", "Soybean:", "Potato:", "Sugar beet:"} < set(text.splitlines())
    assert text.count("Look for: Dry brown spots") == 1 < text.count("Sum of P-days")


def test_the_summary_has_a_table_for_each_crop_that_is_in_season(farms):
    lines = [
        " ".join(line.split())
        for line in farms.command("run", "--as-of", "2019-06-10").out.splitlines()
    ]
    assert "Potato Late blight (Wallin) Late blight (Hutton) Early blight" in lines
    assert not any(line.startswith(("Maize", "Soybean")) for line in lines)
    assert any(
        line.startswith("Off season at every site: Northern leaf blight; Tar") for line in lines
    )


@pytest.mark.slow
def test_each_spray_that_falls_due_is_mailed_though_they_are_a_week_apart(farms):
    subscribed(farms, {"regions": "tomato"}, keys='scouting = "scouting.csv"')
    sprays, due = [{"site": "tomato", "date": "2019-05-31", "sprayed": "yes"}], []
    for day in (date(2019, 6, 7) + timedelta(n) for n in (0, 1, 2, 8, 9, 10)):
        farms.write_table("scouting.csv", sprays)
        farms.replay(f"{day}T13:00Z")
        if len(farms.mail()) > len(due):
            due.append(day.day)
            sprays.append({"site": "tomato", "date": day, "sprayed": "x", "disease": "TOMCAST"})
    assert due == [8, 16]


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("row_spacing", "38", "may be inches or centimetres; write 38 in or 38 cm"),
        ("row_spacing", "760", "must be from 4 to 78 inches"),
        ("irrigated", "sometimes", "must be one of yes, no"),
        ("emergence", "2019-04-01", "is before planting"),
    ],
)
def test_a_field_that_is_unclear_is_refused(farms, column, cell, cause):
    farms.write_sites({"site": "a", "crop": "soybean", "planting": "2019-05-01", column: cell})
    assert cause in farms.command("check").err


def test_a_unit_in_the_heading_settles_the_row_spacing(farms):
    farms.write_sites({"site": "a", "crop": "soy", "Irrigation": "pivot", "Row spacing (cm)": 30})
    assert farms.replay(NIGHT)["a"]["white_mold_case"] == "Irrigated, 15-inch rows"


def test_the_run_a_backfill_and_the_command_agree(farms, cli):
    farms.write_weather(breezy(nights(np.arange(13), 19, 22, days=130)))
    farms.command("backfill", "--from", "2019-07-08", "--to", "2019-07-10")
    farms.replay("2019-07-10T03:00Z")
    rows = [row for row in farms.risks() if row["day"] == "2019-07-10"]
    assert [r | {"hindsight": 0} for r in rows if r["hindsight"]] == [
        r for r in rows if not r["hindsight"]
    ]

    farms.replay("2019-07-10T23:00Z")
    rows = [row for row in farms.risks() if not row["hindsight"]]
    for key in SHIPPED_FILES:
        out = cli("risk", farms.folder / "weather.csv", "--disease", key, "--timezone", "UTC").out
        (value,) = (line.split(",")[1] for line in out.splitlines() if "2019-07-10" in line)
        assert {row["value"] for row in rows if row["disease"] == key} == {float(value)}, key


def test_a_later_backfill_keeps_sums_that_had_the_fields_own_date(farms):
    season = "--from", "2019-07-09", "--to", "2019-07-10"
    for planting in ("2019-05-20", "2020-05-20"):
        farms.write_sites({"site": "a", "crop": "potato", "planting": planting, "timezone": "UTC"})
        farms.command("backfill", *season)
        assert [r["value"] for r in farms.risks() if r["disease"] == "late_blight"] == [29, 30]


def test_a_later_backfill_keeps_sums_whose_spray_has_been_written_over(farms):
    for sprayed in ("2019-07-05", "2019-08-01"):
        farms.write_sites({"site": "a", "crop": "tomato", "sprayed": sprayed, "timezone": "UTC"})
        farms.command("backfill", "--from", "2019-07-10", "--to", "2019-07-10")
        assert [row["value"] for row in farms.risks()] == [8]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("site", "humid", "told"),
    # With no humid hour at all the sensor is taken to be stuck, and the week is unknown.
    [("carlow", 6, 3), ("potatoes", 10, 3), ("potatoes", 4, 1), ("potatoes", 0, 3)],
)
def test_late_blight_is_told_again_each_week_that_the_weather_favours_it(farms, site, humid, told):
    farms.write_weather(nights([10] * 55 + [humid] * 75, 19, 22, days=130))
    subscribed(farms, {"regions": site}, keys='diseases = ["late_blight"]' * (site != "carlow"))
    farms.write_table(
        "people.csv", [{"email": "a@example.org", "regions": site, "diseases": "late blight"}]
    )
    for day in (1, 5, 8, 14, 15):
        farms.command("run", "--as-of", f"2019-07-{day:02}T13:00Z")
    assert len(farms.mail()) == told
    assert ("again since the alert of 8 July" in mailed(farms)) == (told > 1)
    assert ("may have been bad" in mailed(farms)) == (humid == 0)
