"""The API as a client meets it: HEAD, its links, its regions and its description."""

from urllib.parse import quote, urljoin

import jsonschema
import numpy as np
import pytest

from forecaster.service import feed_index
from forecaster.weather.geometry import LatLon
from tests.grid_office import add_grid
from tests.office import weather_table
from tests.service.test_web import client_of

IDS = ["cass", "north/east 40", "cass.json"]


@pytest.fixture
def web(office):
    office.write_weather(weather_table(days=90))
    regions = ["ND; Cass", "ND", "Cassia"]
    office.write_sites(
        {"site": "secret", "region": "ND", "public": "no"},
        *({"site": id_, "region": region} for id_, region in zip(IDS, regions, strict=True)),
    )
    office.replay("2019-06-10")
    return client_of(office)


def examples_of(office):
    """By route and status."""
    web = client_of(office)

    def read():
        return {
            (route.removeprefix("/api/v1/"), int(status)): content["examples"]["latest"]
            for route, methods in web.get("/openapi.json").json()["paths"].items()
            for status, response in methods.get("get", {}).get("responses", {}).items()
            for content in response.get("content", {}).values()
            if "examples" in content
        }

    return web, read


def test_head_answers_as_get_does_and_paths_resolve_against_either_address(web):
    paths = {"risk": 200, "risk?region=nd": 200, "sites/cass": 200, "sites/secret": 404}
    paths |= {"at?latitude=41&longitude=-88": 404, "at?latitude=91": 422}
    paths |= dict.fromkeys(("sites/secret.json", "sites/weather/secret.json"), 404)
    for path, status in paths.items():
        head, get = web.head(f"/api/v1/{path}"), web.get(f"/api/v1/{path}")
        assert (head.status_code, head.headers, head.content) == (status, get.headers, b""), path

    def follow(reply, path):
        """Released clients join a path to the map's address."""
        found = web.get(urljoin(str(reply.url), path))
        assert (found.status_code, found.json()) == (200, web.get(f"/{path}").json())
        return found

    for id_ in IDS:
        site = web.get(f"/api/v1/sites/{quote(id_)}")
        assert site.json()["properties"]["site"] == id_
        assert "temp_c" in follow(site, site.json()["weather"]).json()
        again = follow(site, site.json()["properties"]["detail"])
        follow(again, again.json()["weather"])
    listed = web.get("/api/v1/risk?region=cassia")
    follow(listed, listed.json()["features"][0]["properties"]["detail"])


def test_a_site_is_in_each_of_its_regions_and_the_feed_is_parsed_once(web, monkeypatch):
    made, make = [], feed_index.FeedIndex.__init__
    monkeypatch.setattr(feed_index.FeedIndex, "__init__", lambda *own: made.append(make(*own)))
    for region, ids in {"nd": IDS[:2], "CASS": IDS[:1], "ND; Cass": IDS[:1], "as": []}.items():
        features = web.get("/api/v1/risk", params={"region": region}).json()["features"]
        assert [feature["id"] for feature in features] == ids
    nearest = web.get("/api/v1/at?latitude=41&longitude=-88").json()["nearest_sites"]
    assert sorted(site["site"] for site in nearest) == sorted(IDS)
    assert len(made) == 1


def test_the_examples_are_real_replies_and_lose_a_site_that_becomes_private(web, office):
    web, read = examples_of(office)
    examples = read()
    detail = "sites/{site_id}"
    assert set(examples) == {("risk", 200), (detail, 200), (detail, 404), ("at", 404)}
    for (_, status), example in examples.items():
        reply = web.get(example["summary"].removeprefix("GET "))
        assert (reply.status_code, reply.json()) == (status, example["value"])
    jsonschema.validate(examples[detail, 200]["value"], web.get("/schema/site.json").json())
    assert "secret" not in str(examples)

    office.write_sites({"site": "cass", "public": "no"}, {"site": "other"})
    office.replay("2019-06-10")
    assert "cass" not in str(read())


def test_before_the_first_run_the_description_has_no_examples(office):
    assert examples_of(office)[1]() == {}


@pytest.mark.slow
def test_a_grid_gives_an_example_of_a_point(office):
    geometry = LatLon(np.array([41.0, 41.5]), np.array([-89.0, -88.5]))
    store, record = add_grid(office, geometry)
    store.write(record)
    office.replay("2019-06-10")
    assert examples_of(office)[1]()["at", 200]["value"]["properties"]["fhb_probability"] > 0
