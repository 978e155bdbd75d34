"""Eleven diseases stay easy to find and to read, on a phone too."""

import re

import numpy as np
import pytest

from forecaster.diseases.kinds import SHIPPED_FILES
from tests.diseases.hours import breezy, nights

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow


@pytest.fixture
def site(office):
    office.write_weather(breezy(nights(np.arange(8, 13), 19, 24, days=130)))
    fields = [{"site": crop, "crop": crop} for crop in ("wheat", "maize", "potato", "tomato")]
    fields += [
        {"site": "beet", "crop": "sugar beet"},
        {"site": "dryland", "crop": "soybean"},
        {"site": "pivot", "crop": "soybean", "irrigated": "yes", "row_spacing": 15},
        {"site": "carlow", "crop": "potato", "latitude": 52.86, "longitude": -6.91},
        {"site": "londrina", "crop": "soybean", "latitude": -23.3, "longitude": -51.2},
    ]
    office.write_sites(*(field | {"timezone": "UTC"} for field in fields))
    office.replay("2019-08-05")
    return office.data / "site"


def check(visitor):
    visitor.check_page()
    assert not re.search("undefined|null|NaN", visitor.page.locator("main").inner_html())


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_the_list_goes_by_crop_and_every_disease_can_be_read(visit, site, screen):
    visitor = visit(site, screen)
    page = visitor.open()
    groups = page.locator("optgroup").evaluate_all("all => all.map((group) => group.label)")
    assert groups == ["Maize", "Soybean", "Potato", "Tomato", "Sugar beet", "Off season"]
    expect(page.locator("option[value=early_blight]")).to_have_text("Early blight · 2 high")
    expect(page.locator("option[value=gray_leaf_spot]")).to_have_text("Gray leaf spot")

    page.get_by_label("Disease").select_option("late_blight")
    expect(page.locator("tbody a")).to_have_text(["potato"])
    check(visitor)
    page.locator("tbody a").click()
    expect(page.locator(".figure")).to_have_text("39 sum of severity values")
    expect(page.locator(".verdict")).to_contain_text("Protect the crop with a fungicide")
    expect(page.get_by_text("Dark, greasy patches")).to_be_visible()
    check(visitor)
    page.get_by_role("link", name="the model and its record").click()
    expect(page.locator("h1")).to_have_text("Late blight (Wallin) of potato")
    expect(page.locator("main")).to_contain_text("Oak Park")
    check(visitor)

    for view in ("site=carlow&disease=hutton", "site=maize", "site=londrina", "page=levels"):
        visitor.open(f"#{view}")
        check(visitor)
    for key in ("fhb", *SHIPPED_FILES) if screen == "phone" else ():
        visitor.open(f"#page=disease&disease={key}")
        assert page.evaluate("document.body.scrollWidth") <= page.viewport_size["width"], key


def test_each_field_is_shown_against_its_own_cut_points(visit, site):
    visitor = visit(site)
    for field, ticks in (("dryland", ["20%", "35%"]), ("pivot", ["5%", "10%"])):
        page = visitor.open(f"#site={field}&disease=white_mold")
        expect(page.locator(".gauge text")).to_have_text(["0%", *ticks, "100%"])
