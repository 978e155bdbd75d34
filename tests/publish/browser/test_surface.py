"""What a reader does with the surface, on a grid with no sites."""

import csv
import re
from datetime import timedelta

import numpy as np
import pytest

from forecaster.models.levels import Level
from forecaster.places.lookup import find_place
from tests.publish.surface.painted import NOW, TODAY, USUAL, lattice, publish, red_river, speckled

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow


@pytest.fixture
def valley(chromium, office):
    cells = red_river()
    values = {"fhb": speckled(cells), "nlb": speckled(cells, [{}], top=30)}
    return cells, *publish(office, cells, values)


def shown(page):
    """The card's level and number."""
    page.wait_for_selector("main[aria-busy=false]")
    word, number = re.match(
        r"(\w+)\W*([\d.]+)", page.locator(".place-answer").inner_text()
    ).groups()
    return Level[word.upper()], float(number)


def stored_at(stored, cell, variant=USUAL, column=TODAY):
    risk = stored.read("fhb", variant, column, cell)
    return risk.level.item(), pytest.approx(100 * risk.value.item(), abs=1)


def place_in(url):
    return map(float, re.search(r"place=([\d.-]+)_([\d.-]+)", url).groups())


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_a_tap_gives_the_risk_and_course_and_a_link_that_reopens_it(visit, valley, screen):
    cells, site, stored = valley
    visitor = visit(site, screen)
    page = visitor.open("#disease=fhb")
    visitor.check_page()
    assert not [name for name in visitor.requested if re.search("towns|square|cells", name)]

    page.locator(".map").click(position={"x": 170, "y": 150} if screen == "phone" else None)
    expect(page.locator(".place-answer")).to_be_visible()
    cell = cells.index_at(*place_in(page.url)).item()
    assert shown(page) == stored_at(stored, cell)
    days = page.locator(".day-bars .unseen").all_inner_texts()
    for column, text in enumerate(days):
        assert Level(stored_at(stored, cell, column=column)[0]).name in text.upper()
    assert len(days) == 3
    visitor.check_page()

    page.get_by_label("Flowering date", exact=True).select_option("2019-06-21")
    page.get_by_label("Cultivar class").select_option("MR")
    page.get_by_label("Spring").check()
    image = page.locator(".leaflet-surface-pane img")
    expect(image).to_have_attribute("src", re.compile(r"surface/fhb\.2019-06-21\.7\."))
    assert shown(page) == stored_at(stored, cell, 7, 2)
    page.reload()
    assert shown(page) == stored_at(stored, cell, 7, 2)

    page.get_by_label("Northern leaf blight").check()
    expect(page.get_by_label("Spring")).to_be_hidden()
    assert shown(page)[1] == pytest.approx(stored.read("nlb", 0, TODAY, cell).value, abs=0.051)


def test_the_page_and_python_agree_on_the_cell_of_any_place_also_from_disk(visit, office):
    cells = lattice(-99, 44, -95.5, 47.5, 0.05)
    site, stored = publish(office, cells, {"fhb": speckled(cells)})
    page = visit(site, from_disk=True).open()
    random = np.random.default_rng(0)
    # Half lie along the seam between two squares of the tap files.
    norths = [*random.uniform(44, 47.5, 12), *random.uniform(46.3, 46.6, 12)]
    for north, east in np.round([norths, random.uniform(-99, -95.5, 24)], 4).T:
        page.evaluate("hash => location.hash = hash", f"at=46_-97_5&place={north}_{east}")
        expect(page.locator(".place-card h2")).to_have_text(f"{north:.4f}, {east:.4f}")
        assert shown(page) == stored_at(stored, cells.index_at(north, east).item())


def test_the_keyboard_alone_reaches_a_place_by_the_map_and_by_search(visit, valley):
    cells, site, stored = valley
    visitor = visit(site)
    page = visitor.open("#disease=fhb&at=46.88_-96.79_9")
    page.locator(".map").press("Enter")
    assert tuple(place_in(page.url)) == pytest.approx((46.88, -96.79), abs=0.005)
    expect(page.locator(".leaflet-tooltip .badge")).to_be_visible()

    page.get_by_role("searchbox").fill("casselton north dak")
    expect(page.locator(".places-found a")).to_have_text(["Casselton, ND"])
    visitor.check_page()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Casselton, ND")).to_be_focused()
    town = find_place("Casselton, ND")
    assert shown(page) == stored_at(stored, cells.index_at(town.latitude, town.longitude).item())

    page.get_by_role("button", name="Close this place").press("Enter")
    expect(page.locator(".place-card")).to_be_hidden()
    expect(page.get_by_role("searchbox")).to_be_focused()
    for typed, offered in {
        "Cass Co, ND": "Cass County, ND",
        "46.9 N 97 W": "46.9000, -97.0000",
    }.items():
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator(".places-found a")).to_have_text([offered])


def test_the_table_by_county_says_what_its_csv_says(visit, valley):
    page = visit(valley[1]).open("#disease=fhb&date=2019-06-19&cultivar=MS&wheat_type=spring&q=nd")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    own = [
        r for r in rows if (r["wheat_type"], r["resistance"], r["region"]) == ("spring", "MS", "ND")
    ]
    own.sort(key=lambda row: -float(row["value"]))
    expect(page.locator("tbody a")).to_have_text([row["name"] for row in own])
    first = page.locator("tbody tr").first
    expect(first).to_contain_text(f"{float(own[0]['value']):.0%}")
    expect(first).to_contain_text(f"{own[0]['high_pct']}% high, {own[0]['moderate_pct']}% moderate")


def test_no_data_water_the_off_season_and_old_shading_each_say_what_they_are(visit, office):
    cells = lattice(-89, 42, -85, 44, 0.1)
    values = {"nlb": np.where(cells.longitude < -88, np.nan, 0.1) * np.ones((1, 3, 1))}
    site, _ = publish(office, cells, values, cells.latitude < 42.5, scored=NOW - timedelta(1))
    visitor = visit(site)
    for place, said in {
        "43.2_-88.5": "No data.*may be high",
        "43.2_-87.0": "water, or outside",
        "42.29_-85.59": "Off season",
        "10_10&name=<b>x</b>": "<b>x</b>.*outside the region",
    }.items():
        page = visitor.open(f"#place={place}")
        expect(page.locator(".place-card")).to_contain_text(re.compile(said))
    expect(page.locator(".surface-key")).to_contain_text("The shading is out of date")
    visitor.check_page()
    expect(visitor.open("#place=95_x&list=7&wheat_type=7").locator(".place-card")).to_be_hidden()


def test_a_grid_that_is_out_of_season_everywhere_says_so(visit, office):
    visitor = visit(publish(office, red_river(), {})[0])
    expect(visitor.open("#place=46.9_-97").locator(".place-card")).to_contain_text("out of season")
    visitor.check_page()


def test_without_a_grid_a_search_for_a_town_offers_the_nearest_sites(visit, office):
    office.write_weather()
    office.write_sites(
        {"site": "far", "latitude": 41.5},
        {"site": "near", "latitude": 40.2},
        {"site": "hidden", "latitude": 40.11, "public": "no"},
    )
    office.replay("2019-06-20")
    visitor = visit(office.data / "site", "phone")
    page = visitor.open()
    assert "assets/towns.js" not in visitor.requested
    page.get_by_role("searchbox").fill("St. Joseph, IL")
    page.get_by_role("link", name="Saint Joseph, IL").click()
    expect(page.locator(".nearest a")).to_have_text(["near", "far"])
    expect(page.locator(".nearest li").first).to_contain_text("10\u00a0km away")
    visitor.check_page()
    page.locator(".nearest a").first.click()
    expect(page.locator("h1")).to_have_text("near")


def test_with_many_diseases_the_map_opens_on_one_to_act_on_and_each_keeps_its_caveat(visit, office):
    cells = red_river()
    everywhere = np.ones((1, 3, len(cells)))
    values = {"gray_leaf_spot": 0.9 * everywhere, "tar_spot": speckled(cells, [{}])}
    values |= {"early_blight": 812.3456 * everywhere}
    values |= dict.fromkeys(("frogeye", "hutton"), 0 * everywhere)
    visitor = visit(publish(office, cells, values)[0])
    page = visitor.open("#place=46.9_-97")
    expect(page.locator("h1")).not_to_have_text("Gray leaf spot")
    expect(page.locator("optgroup[label='Maize'] option")).to_have_count(2)
    page.get_by_label("Disease", exact=True).select_option("early_blight")
    expect(page.locator(".place-answer")).to_have_text("High 812")
    page.get_by_label("Disease", exact=True).select_option("gray_leaf_spot")
    for part in (".place-answer", ".surface-key", "tbody tr >> nth=0"):
        expect(page.locator(part)).to_contain_text("nearly always high", ignore_case=True)


def test_the_table_knows_the_searchs_spellings_and_a_tap_stops_at_the_edge(visit, office):
    cells = lattice(-97.5, 46.5, -92, 47.5, 0.5)
    page = visit(publish(office, cells, {"fhb": speckled(cells)})[0]).open("#list=areas")
    for typed, name in {
        "Cass County, North Dakota": "Cass County",
        "saint louis": "St. Louis County",
        "north dakota": "Traill County",
    }.items():
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator("tbody a", has_text=name)).to_have_count(1)
        expect(page.locator("tbody a", has_text="Clay")).to_have_count(0)
    for north, said in ((47.74, "flowers on"), (47.76, "outside the region")):
        page.evaluate("hash => location.hash = hash", f"place={north}_-96")
        expect(page.locator(".place-card")).to_contain_text(said)


def test_a_tap_says_that_a_spray_window_has_closed(visit, office):
    cells = red_river()
    values = {"fhb": np.full((8, 3, len(cells)), 0.9)}
    site, _ = publish(office, cells, values, scored=NOW + timedelta(9))
    card = visit(site).open("#place=46.9_-97&date=2019-06-19").locator(".place-card")
    expect(card).to_contain_text("The spray window has closed")
