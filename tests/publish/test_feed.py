import csv
import json

import pytest
from jsonschema import Draft202012Validator, ValidationError

from forecaster.demo.run import run_demo
from forecaster.models.pathogen import NORTHERN_LEAF_BLIGHT
from tests.office import weather_table

AS_OF = "2019-06-20"


def read(site, name):
    return json.loads((site / name).read_bytes())


def validator(site, name):
    schema = read(site, f"schema/{name}.json")
    Draft202012Validator.check_schema(schema)
    # Readers must allow new keys, but what we write must all be described.
    closed = json.loads(
        json.dumps(schema),
        object_hook=lambda s: s | {"additionalProperties": False} if "required" in s else s,
    )
    return Draft202012Validator(closed, format_checker=Draft202012Validator.FORMAT_CHECKER)


def check_schemas(site, most=None):
    files = {"risk": "risk.geojson", "site": "sites/*.json", "weather": "weather/*.json"}
    for name, pattern in files.items():
        paths, schema = sorted(site.glob(pattern)), validator(site, name)
        assert paths
        for path in paths[:most]:
            schema.validate(json.loads(path.read_bytes()))


@pytest.fixture
def mixed(office):
    """Sites that are scored, off season, without a crop and without weather."""
    office.write_weather(weather_table(dampness=3))
    office.write_weather(weather_table(days=20), "dead.csv")
    office.write_sites(
        {"site": "both", "flowering": "2019-06-18", "resistance": "MS"},
        {"site": "maize", "crop": "maize"},
        {"site": "early", "crop": "wheat", "flowering": "2019-05-01"},
        {"site": "dead", "station": "file:dead.csv"},
    )
    return office


def test_every_file_of_a_replay_fits_its_published_schema(mixed):
    levels = {site: flat["fhb_level"] for site, flat in mixed.replay(AS_OF).items()}
    assert (levels["early"], levels["dead"]) == ("off_season", "no_data")
    site = mixed.data / "site"
    check_schemas(site)

    feed = read(site, "risk.geojson")
    feed["features"][0]["properties"]["fhb_probability"] = 47
    with pytest.raises(ValidationError):
        validator(site, "risk").validate(feed)


@pytest.mark.slow
def test_the_demo_fits_the_schemas_and_every_file_says_that_it_is_simulated(tmp_path):
    site = run_demo(tmp_path)[1].site
    check_schemas(site, most=3)
    patterns = ("*.geojson", "*.js", "map/*", "sites/*", "weather/*")
    for path in (path for pattern in patterns for path in site.glob(pattern)):
        assert b'"simulated":true' in path.read_bytes(), path
    assert "Simulated weather" in (site / "index.html").read_text("utf-8")
    with (site / "risk.csv").open(encoding="utf-8-sig") as file:
        assert {row["simulated"] for row in csv.DictReader(file)} == {"true"}


def test_every_feature_has_the_same_flat_keys_and_the_stored_risk(mixed):
    feed = mixed.replay(AS_OF)
    assert len({tuple(flat) for flat in feed.values()}) == 1
    assert not any(isinstance(v, list | dict) for flat in feed.values() for v in flat.values())
    for row in mixed.risks():
        flat, key = feed[row["site"]], row["disease"]
        value = flat["nlb_index" if key == "nlb" else f"{key}_probability"]
        published = flat[f"{key}_level"], value, flat[f"{key}_interval_high"]
        assert published == (row["level"], row["value"], row["high"])

    maize, both = feed["maize"], feed["both"]
    assert (maize["fhb_level_code"], maize["fhb_reason"]) == (0, "This site has no wheat.")
    assert (feed["dead"]["fhb_level_code"], feed["dead"]["fhb_probability"]) == (1, None)
    assert (both["fhb_scored_for"], both["fhb_last_spray_day"]) == ("2019-06-18", "2019-06-24")
    assert both["fhb_assumed"] == "wheat_type;corn_residue"
    assert both["fhb_epidemic_rate_low"] < both["fhb_epidemic_rate_high"]


def test_a_third_pathogen_appears_with_no_code(mixed):
    text = NORTHERN_LEAF_BLIGHT.read_text("utf-8").replace('key = "nlb"', 'key = "gls"')
    (mixed.folder / "gls.toml").write_text(text, encoding="utf-8")
    mixed.configure('pathogens = ["gls.toml"]')
    flat = mixed.replay(AS_OF)["maize"]
    assert flat["gls_index"] == flat["nlb_index"] is not None
    check_schemas(mixed.data / "site", most=1)


def test_the_csv_holds_the_feed_and_no_formula(office):
    office.write_weather()
    name = '=HYPERLINK("x")\nSão, João'
    office.write_sites({"site": "@a", "name": name, "region": "-1+1", "station_name": "+b"})
    flat = office.replay(AS_OF)["@a"]
    assert flat["name"] == name
    with (office.data / "site" / "risk.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    texts = [row[column] for column in ("site", "name", "region", "station")]
    assert texts == ["'@a", f"'{name}", "'-1+1", "'+b"]
    assert (float(row["fhb_probability"]), float(row["longitude"])) == (
        flat["fhb_probability"],
        -88,
    )


def test_a_stations_hours_are_those_of_its_file_and_a_gap_is_null(office):
    table = weather_table()
    office.write_weather(table.drop(table.loc["2019-06-10 01:00":"2019-06-10 12:00"].index))
    office.write_sites({"site": "a"})
    office.replay(AS_OF)
    weather = read(office.data / "site", read(office.data / "site", "sites/a.json")["weather"])

    expected = table.loc[weather["first_hour"] : "2019-06-21T00:00Z"]
    gap = expected.index.get_loc("2019-06-10 01:00")
    assert weather["origin"] == "o" * gap + "-" * 12 + "o" * (21 * 24 - gap - 12)
    assert weather["wet"][gap : gap + 12] == "-" * 12
    for name in ("temp_c", "rain_mm"):
        assert weather[name][gap : gap + 12] == [None] * 12
        assert weather[name][gap + 12 :] == pytest.approx(
            list(expected[name][gap + 12 :]), abs=0.051
        )


def test_a_dead_humidity_sensor_is_missing_in_the_feed_and_the_export(office):
    table = weather_table()
    table.loc["2019-06-19 01:00":, "dew_point_c"] = None
    office.write_weather(table)
    office.write_sites({"site": "a"})
    office.replay(AS_OF)
    weather = read(office.data / "site", read(office.data / "site", "sites/a.json")["weather"])
    whole, cut = "o" * 21 * 24, "o" * 19 * 24 + "-" * 48
    assert weather["origin"] == cut
    assert weather["origins"] == {"temp_c": whole, "rh_pct": cut, "rain_mm": whole, "wet": cut}

    last = list(csv.DictReader(office.command("export", "weather").out.splitlines()))[-1]
    columns = ("origin", "temp_c_origin", "rh_pct_origin", "rain_mm_origin")
    assert [last[name] for name in columns] == ["missing", "observed", "missing", "observed"]
