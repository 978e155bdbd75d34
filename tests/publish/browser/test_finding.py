"""Finding a field in the list and on the map, and what the list then says of it."""

import re

import pytest

from tests.office import weather_table
from tests.publish.surface.painted import lattice, publish, speckled

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow

WHEAT = {"crop": "wheat", "flowering": "2019-06-18"}
APOSTROPHE = "\N{RIGHT SINGLE QUOTATION MARK}"


def site_of(office, *sites):
    office.write_weather(weather_table(dampness=3))
    office.write_sites(*({"site": f"f{n}", **WHEAT, **site} for n, site in enumerate(sites)))
    office.replay("2019-06-20")
    return office.data / "site"


def search(page, text):
    page.get_by_role("searchbox").fill(text)
    page.wait_for_function(
        "q => (new URLSearchParams(location.hash.slice(1)).get('q') ?? '') === q", arg=text
    )
    page.wait_for_selector("main[aria-busy=false]")
    return sorted(page.locator("tbody a").all_inner_texts())


def test_search_knows_states_regions_varieties_and_any_spelling(visit, office):
    o_brien = f"O{APOSTROPHE}Brien"
    places = {
        "Fargo": "ND; Cass",
        "LaMoure": "La Moure County, ND",
        "Minot": "North Dakota",
        "Vincennes": "Indiana",
        "Grand Rapids": "Michigan",
        "Arlington": "Virginia",
        "Elkins": "West Virginia",
        o_brien: "IA",
        "Łąka": "",
        "Għargħur": "",
        "St. Olaf-Søndre": "",
    }
    note = {"region": "Cass", "author": "Desk", "date": "2019-06-19", "text": "Scout"}
    office.write_table("notes.csv", [note])
    office.configure("notes = 'notes.csv'")
    sites = [{"name": name, "region": region} for name, region in places.items()]
    sites[0] |= {"variety": "SY Valda", "resistance": "MS"}
    maize = {"name": "Little Rock", "region": "AR", "crop": "maize", "flowering": ""}
    visitor = visit(site_of(office, *sites, maize), "phone")
    page = visitor.open("#disease=fhb")
    dakota = ["Fargo", "LaMoure", "Minot"]
    expected = {
        **dict.fromkeys(("ND", "nd", "N.D.", "north dakota"), dakota),
        **{query: [o_brien] for query in ("O'Brien", "obrien", "o brien", "iowa")},
        **{query: ["Fargo"] for query in ("cass", "valda", "fargo north dakota", "argo")},
        "IN": ["Vincennes"],
        "virginia": ["Arlington"],
        "wv": ["Elkins"],
        "arl": ["Arlington"],
        "MN": [],
        "laka": ["Łąka"],
        "gharghur": ["Għargħur"],
        "saint olaf sondre": ["St. Olaf-Søndre"],
        "(.*": sorted(places),
        **{query: [] for query in ("arkansas", "ar", "AR")},
    }
    assert {query: search(page, query) for query in expected} == expected
    expect(page.locator("caption")).to_contain_text("1 site matches, but not for Fusarium")
    expect(page.locator(".places-found a, .note")).to_have_count(0)

    page.get_by_label("Region", exact=True).select_option("Cass")
    expect(page.locator("tbody th")).to_have_text(["FargoND · Cass · SY Valda"])
    expect(page.locator(".note")).to_contain_text("Scout")
    visitor.check_page()


def test_places_and_counties_are_found_by_the_same_spellings(visit, office):
    cells = lattice(-97, 42.5, -95, 44.5, 0.25)
    page = visit(publish(office, cells, {"fhb": speckled(cells)})[0], "phone").open()
    assert page.locator(".area-table").evaluate("table => table.scrollWidth <= table.clientWidth")
    for typed in ("O'Brien", f"o{APOSTROPHE}brien co, iowa", "obrien"):
        assert search(page, typed) == ["O'Brien County"]
        expect(page.locator(".places-found a")).to_have_text(["O'Brien County, IA"])
    assert search(page, "AR") == []
    page.get_by_label("Region", exact=True).select_option("SD")
    expect(page.locator("tbody th small").first).to_have_text("SD")
    assert set(page.locator("tbody th small").all_inner_texts()) == {"SD"}
    assert search(page, "SD") == search(page, "south dakota")


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_the_reader_keeps_her_place_in_a_long_list_and_at_the_search_box(visit, office, screen):
    note = {"region": "East", "author": "Desk", "date": "2019-06-19", "text": "Scout now. " * 400}
    office.write_table("notes.csv", [note])
    office.configure("notes = 'notes.csv'")
    sites = [{"name": f"Field {n}", "region": "East" if n else "West"} for n in range(120)]
    visitor = visit(site_of(office, *sites), screen)
    page = visitor.open()
    box = page.get_by_role("searchbox")
    expect(box).to_be_in_viewport()
    assert page.locator(".note").bounding_box()["height"] < 200
    visitor.check_page()

    page.evaluate("scrollTo(0, 150)")
    box.focus()
    before = box.bounding_box()
    for typed in ("w", "west", "chica", "nothing at all", ""):
        search(page, typed)
        assert box.bounding_box() == before, typed
    page.get_by_role("button", name="Read the whole note").click()
    assert page.locator(".note").bounding_box()["height"] > 500

    page.get_by_role("button", name="Show more").click()
    link = page.locator("tbody a").nth(79)
    link.scroll_into_view_if_needed()
    before = link.bounding_box()
    for leave in (page.go_back, page.get_by_role("link", name="All sites").click):
        link.click()
        expect(page.locator(".verdict")).to_be_visible()
        leave()
        expect(link).to_be_focused()
        assert link.bounding_box() == before


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_each_of_nine_fields_at_one_point_can_be_chosen(visit, office, screen):
    visitor = visit(site_of(office, *[{}] * 9), screen)
    for view in ("", "#at=41_-88_12"):
        page = visitor.open(view)
        page.locator(".map").click()
        expect(page.locator(".leaflet-popup a")).to_have_count(9)
        expect(page.locator(".leaflet-popup")).not_to_contain_text("Zoom in")
        expect(page.locator(".leaflet-control-zoom")).to_be_visible(visible=screen == "desktop")
    page.locator(".leaflet-popup").get_by_role("link", name="f8").click()
    expect(page.locator("h1")).to_have_text("f8")


def test_a_link_whose_date_has_passed_says_so(visit, office):
    visitor = visit(site_of(office, {"crop": ""}), "phone")
    page = visitor.open("#disease=fhb&date=2019-06-03&cultivar=MR")
    said = "asks for flowering on 3 Jun. Only 13 Jun to 20 Jun can be chosen now. Each site"
    expect(page.locator(".notice")).to_contain_text(said)
    visitor.check_page()
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator(".notice")).to_be_empty()
    expect(page).not_to_have_url(re.compile("date|cultivar"))
    for view in ("#disease=fhb&date=2019-06-18", "#disease=nlb&date=2019-06-03"):
        expect(visitor.open(view).locator(".notice")).to_be_empty()


def test_on_a_phone_an_estimated_window_looks_so_and_a_settled_field_has_none(visit, office):
    office.write_table(
        "scouting.csv",
        [
            {"site": "f1", "date": "2019-06-18", "heads": 50, "flowering": 20},
            {"site": "f2", "date": "2019-06-19", "sprayed": "yes"},
            {"site": "f3", "date": "2019-06-20", "stage": "milk"},
        ],
    )
    office.configure("scouting = 'scouting.csv'")
    site = site_of(office, {}, {"flowering": ""}, {}, {"flowering": "2019-06-14"})
    page = visit(site, "phone").open("#disease=fhb&sort=name")
    given, estimated, sprayed, past = page.locator("tbody td:last-child").all_inner_texts()
    assert given.split() == ["4", "days", "left", "to", "24", "Jun"]
    assert re.fullmatch(r"About \d days left\s+to about \d+\sJun\s+estimated", estimated)
    assert sprayed.split() == ["Sprayed", "on", "19", "Jun"]
    assert past.split() == ["Past", "the", "stage", "seen", "20", "Jun"]
    page.locator(".map").click()
    said = page.locator(".leaflet-popup .settled").all_inner_texts()
    assert sorted(" ".join(text.split()) for text in said) == [
        "Past the stage, seen 20 Jun",
        "Sprayed on 19 Jun",
    ]
