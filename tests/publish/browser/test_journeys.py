"""What a reader does on the demo's site."""

import csv
import json
import re
import shutil

import pytest

from forecaster.demo.run import run_demo
from forecaster.publish.links import site_link

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def demo(chromium, tmp_path_factory):
    return run_demo(tmp_path_factory.mktemp("demo"))[1].site


def detail_of(site, site_id):
    return json.loads((site / "sites" / f"{site_id}.json").read_bytes())


def wheat_sites(site):
    features = json.loads((site / "risk.geojson").read_bytes())["features"]
    return [f["properties"] for f in features if f["properties"]["fhb_wheat_type"]]


def shown_percent(locator):
    return float(re.search(r"([\d.]+)%", locator.inner_text())[1])


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_a_reader_goes_from_the_map_to_a_site_and_tries_another_date_and_class(visit, demo, screen):
    detail = detail_of(demo, "arlington")
    flat, grid = detail["properties"], detail["flowering_grid"]
    visitor = visit(demo, screen)
    page = visitor.open()
    visitor.check_page()
    expect(page.get_by_text("Simulated weather.")).to_be_visible()
    expect(page.locator("#stale")).to_be_empty()

    page.get_by_role("searchbox").fill("arlington")
    expect(page.locator("tbody tr")).to_have_count(1)
    # A search centres the map on what it finds.
    page.locator(".map").click()
    expect(page.locator("h1")).to_have_text(flat["name"])
    figure = page.locator(".figure")
    assert shown_percent(figure) == pytest.approx(100 * flat["fhb_probability"], abs=0.5)
    page.get_by_text("Risk by flowering date").click()
    visitor.check_page()

    page.get_by_label("Flowering date", exact=True).select_option(grid["first_date"])
    page.get_by_label("Cultivar class").select_option("VS")
    expect(page.locator(".verdict")).to_contain_text("very susceptible")
    expected = pytest.approx(100 * grid["probability"][0][0], abs=0.5)
    assert shown_percent(figure) == expected
    page.reload()
    assert shown_percent(figure) == expected

    page.get_by_label("Northern leaf blight").check()
    page.get_by_text("Wet spells").click()
    visitor.check_page()
    page.get_by_label("Fusarium head blight").check()

    page.get_by_role("link", name="All sites").click()
    assert shown_percent(page.locator("tbody .value").first) == expected
    page.get_by_role("link", name="What the levels mean").click()
    expect(page.locator("main")).to_contain_text(
        f"{flat['fhb_epidemic_rate_high'] * 100:.0f} in 100"
    )
    visitor.check_page()


def test_the_keyboard_alone_reaches_a_site_its_choices_and_its_chart(visit, demo):
    page = visit(demo).open()

    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#sort-name")
    page.keyboard.press("Enter")
    expect(page.locator("#sort-name")).to_be_focused()
    tab_to("tbody a")
    page.keyboard.press("Enter")
    first = min(flat["name"] for flat in wheat_sites(demo))
    expect(page.get_by_role("heading", name=first)).to_be_focused()

    tab_to("#site-fhb-variant")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".verdict")).to_contain_text("very susceptible")
    tab_to(".plot")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".readout")).to_contain_text("10\u00a0Jun, 02:00")
    page.go_back()
    expect(page.get_by_role("link", name=first)).to_be_focused()


def test_the_table_starts_with_what_can_still_be_sprayed_and_filters_by_level(visit, demo):
    high = [flat for flat in wheat_sites(demo) if flat["fhb_level"] == "high"]
    in_time = [flat for flat in high if flat["fhb_last_spray_day"] >= flat["date"]]
    assert 0 < len(in_time) < len(high)
    page = visit(demo).open()
    names = page.locator("tbody a")
    assert set(names.all_inner_texts()[: len(in_time)]) == {flat["name"] for flat in in_time}

    page.get_by_role("button", name=f"{len(high)} High").click()
    expect(names).to_have_count(len(high))
    page.locator("#sort-risk").click()
    expect(names.first).to_have_text(max(high, key=lambda flat: flat["fhb_probability"])["name"])


def test_the_demo_opens_on_its_surface_and_a_county_leads_to_its_place(visit, demo):
    visitor = visit(demo)
    page = visitor.open()
    expect(page.locator(".leaflet-surface-pane img")).to_be_visible()
    expect(page.locator(".surface-key")).to_contain_text("Simulated weather")
    page.get_by_label("Counties").check()
    page.get_by_role("searchbox").fill("cass county nd")
    page.locator("tbody").get_by_role("link", name="Cass County").click()
    expect(page.get_by_role("heading", name="Cass County, ND")).to_be_focused()
    expect(page.locator(".place-answer .value")).to_contain_text("%")
    visitor.check_page()
    page.get_by_label("Sites", exact=True).check()
    expect(page.locator("tbody tr")).to_have_count(len(wheat_sites(demo)))


def test_an_estimated_window_leaves_room_for_the_sites_names(visit, demo):
    page = visit(demo).open()
    expect(page.locator("tbody .estimated").first).to_be_attached()
    names = page.locator("tbody th").first.bounding_box()
    assert names["width"] > page.locator("tbody td").nth(2).bounding_box()["width"]


def test_a_moved_map_has_a_link(visit, demo):
    visitor = visit(demo)
    page = visitor.open()
    page.get_by_role("button", name="Zoom in").click()
    expect(page).to_have_url(re.compile("at="))

    flat = detail_of(demo, "wooster")
    page = visitor.open(f"#at={flat['latitude']}_{flat['longitude']}_9")
    page.locator(".map").click()
    expect(page.locator("h1")).to_have_text(flat["properties"]["name"])


def test_a_link_from_mail_opens_from_disk_and_downloads_in_us_units(visit, demo):
    visitor = visit(demo, from_disk=True)
    page = visitor.open(site_link("index.html", "wooster", "nlb").removeprefix("index.html"))
    expect(page.locator(".verdict")).to_contain_text("infection index")
    page.get_by_label("°F, in").check()
    expect(page.locator(".plot")).to_contain_text("Temperature, °F")

    def downloaded(label):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        return list(csv.DictReader(download.value.path().read_text().splitlines()))

    detail = detail_of(demo, "wooster")
    weather = json.loads((demo / detail["weather"]).read_bytes())
    hours = downloaded("Download weather")
    assert (len(hours), hours[0]["simulated"]) == (len(weather["origin"]), "true")
    assert float(hours[0]["temp_f"]) == pytest.approx(weather["temp_c"][0] * 9 / 5 + 32, abs=0.051)
    index = [float(day["index"]) for day in downloaded("Download risk")]
    assert index == detail["infection"]["nlb"]["index"]


def test_a_link_that_is_out_of_date_or_mistyped_still_shows_a_page(visit, demo):
    visitor = visit(demo)
    expect(visitor.open("#site=gone").locator("h1")).to_have_text("No such site")
    nonsense = (
        "disease=x&date=1999-01-01&cultivar=Z&units=constructor&sort=constructor&at=a_b&level=7"
    )
    expect(visitor.open(f"#{nonsense}").locator("tbody tr")).to_have_count(len(wheat_sites(demo)))
    expect(visitor.open(f"#site=wooster&{nonsense}").locator(".gauge")).to_be_visible()


def test_forecast_hours_are_dashed_on_a_tinted_ground_and_say_what_they_are(visit, demo):
    page = visit(demo).open("#site=wooster")
    expect(page.locator(".temp.observed").first).to_have_css("stroke-dasharray", "none")
    expect(page.locator(".temp.forecast")).not_to_have_css("stroke-dasharray", "none")
    expect(page.locator(".shade.forecast").first).to_be_visible()
    expect(page.locator(".readout")).to_contain_text("(observed)")
    page.locator(".plot").press("End")
    expect(page.locator(".readout")).to_contain_text("(forecast)")


def test_a_dead_sensor_and_borrowed_rain_do_not_look_measured(visit, demo, tmp_path):
    site = shutil.copytree(demo, tmp_path / "site")
    path = site / detail_of(site, "wooster")["weather"]
    weather = json.loads(path.read_bytes())
    hours = len(weather["origin"])
    weather |= {"rh_pct": [None] * hours, "rain_mm": [1] * hours}
    weather["origins"] |= {"rh_pct": "-" * hours, "rain_mm": "f" * hours}
    path.write_text(json.dumps(weather))
    page = visit(site).open("#site=wooster")
    shares = {"Temperature": "observed", "Humidity": "missing", "Rain": "filled"}
    for name, kind in shares.items():
        expect(page.locator(f"dt:has-text('{name}, last') + dd")).to_have_text(f"100% {kind}")
    expect(page.locator(".bar.filled")).to_have_count(hours)
    expect(page.locator(".readout")).to_contain_text(re.compile(r"humidity unknown, rain .*filled"))
