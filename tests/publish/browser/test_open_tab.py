"""A tab that stays open while runs come, or fail to come."""

import re
import shutil
import socket
from contextlib import contextmanager
from datetime import timedelta
from threading import Thread

import numpy as np
import pytest
import uvicorn

from forecaster.nightly.pipeline import run_night
from forecaster.publish.withdrawal import withdraw
from forecaster.service.web import create_app
from forecaster.settings.config import load_config
from forecaster.settings.setup import load_setup
from forecaster.store.folder import DataFolder
from forecaster.store.runs import Run, RunKind
from tests.office import weather_table
from tests.publish.browser.conftest import QuietHandler, hosted
from tests.publish.surface import painted

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow

NOW, DAY = painted.NOW, timedelta(1)


@contextmanager
def served(office):
    config = load_config(office.config)
    app = create_app(config, DataFolder.of(config, office.data))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := Thread(target=server.run, args=([listener],), daemon=True)).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server.should_exit = True
        thread.join()


class CachingHandler(QuietHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "max-age=604800")
        super().end_headers()

    def send_head(self):
        # Two runs of a test may fall in one second.
        del self.headers["If-Modified-Since"]
        return super().send_head()


@pytest.fixture
def night(office):
    """Runs one, and gives the field's value as it is written. A new cultivar makes it differ."""
    office.write_weather(weather_table(dampness=1))
    note = {"author": "Desk", "date": "2019-06-19", "expires": "2019-06-20", "text": "Scout"}
    office.write_table("notes.csv", [note])
    office.configure("notes = 'notes.csv'")

    def run(moment, resistance):
        field = {"crop": "wheat", "flowering": "2019-06-14", "resistance": resistance}
        office.write_sites({"site": "a", **field}, {"site": "b", **field})
        setup = load_setup(office.config)
        run_night(setup, DataFolder.of(setup.config, office.data), RunKind.LIVE, moment)
        return f"{office.feed()['a']['fhb_probability']:.0%}"

    return run


@pytest.fixture(params=["serve", "caching host", "disk"])
def tab(request, chromium, office):
    """Not a `Visitor`: watching its requests would turn the browser's cache off."""
    site = office.data / "site"
    with (
        served(office) as server,
        hosted(site, CachingHandler) as host,
        chromium.new_context(timezone_id="UTC") as context,
    ):
        page = context.new_page()
        page.clock.install(time=NOW)
        base = {"serve": server, "caching host": host, "disk": f"{site.as_uri()}/"}[request.param]
        yield page, f"{base}index.html"


def first_row(page):
    return page.locator("tbody tr").first


def test_an_open_tab_takes_up_each_run_and_a_row_opens_a_page_of_its_own_run(night, tab, office):
    page, address = tab
    first = night(NOW, "VS")
    page.goto(f"{address}#disease=fhb")
    expect(first_row(page)).to_contain_text(re.compile(f"{first}.*Last day"))
    first_row(page).get_by_role("link").click()
    expect(page.locator(".figure strong")).to_have_text(first)
    page.go_back()
    expect(page.locator(".note")).to_be_visible()

    second = night(NOW + DAY, "MR")
    assert second != first
    page.clock.fast_forward("24:00:00")
    expect(page.locator("#news")).to_contain_text("New results have come in")
    expect(first_row(page)).to_contain_text(re.compile(f"{second}.*closed"))
    expect(page.locator(".note")).to_have_count(0)

    # This time the reader is quicker than the page's own look for news.
    office.configure("notes = 'notes.csv'\ntitle = 'Renamed'")
    third = night(NOW + DAY + timedelta(hours=1), "S")
    first_row(page).get_by_role("link").click()
    expect(page.locator(".figure strong")).to_have_text(third)
    expect(page.locator(".brand")).to_have_text("Renamed")
    page.go_back()
    expect(first_row(page)).to_contain_text(third)

    withdraw(office.data / "site", {"a"})
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("tbody a")).to_have_text(["b"])


def test_while_files_are_copied_nothing_of_two_runs_is_shown_together(night, visit, office):
    night(NOW, "VS")
    copy = shutil.copytree(office.data / "site", office.folder / "copy")
    visitor = visit(copy)
    visitor.page.clock.install(time=NOW)
    second = night(NOW + timedelta(hours=1), "MR")
    for folder in ("map", "sites"):
        shutil.copytree(office.data / "site" / folder, copy / folder, dirs_exist_ok=True)
    for view in ("#date=2019-06-15", "#site=a"):
        expect(visitor.open(view).locator("h1")).to_have_text("New results are on their way")

    shutil.copy(office.data / "site" / "current.js", copy)
    page = visitor.open()
    expect(page.locator("#news")).to_contain_text("There are newer results.")
    visitor.check_page()
    first_row(page).get_by_role("link").click()
    expect(page.locator("h1")).to_have_text("New results are on their way")
    shutil.copytree(office.data / "site", copy, dirs_exist_ok=True)
    expect(page.locator(".figure strong")).to_have_text(second)


def test_with_no_new_run_the_days_still_pass_and_no_file_is_needed_for_it(night, visit, office):
    night(NOW, "VS")
    visitor = visit(office.data / "site")
    visitor.page.clock.install(time=NOW)
    page = visitor.open("#disease=fhb")
    first_row(page).get_by_role("link").click()
    expect(page.locator(".site-page .note")).to_be_visible()
    expect(page.locator("#earlier-day")).to_be_hidden()

    for folder in ("sites", "weather"):
        shutil.rmtree(office.data / "site" / folder)
    page.clock.fast_forward("22:00:00")
    expect(page.locator("#earlier-day")).to_contain_text("These levels are from Thu 20 Jun.")
    expect(page.locator(".note")).to_have_count(0)
    expect(page.locator(".facts")).to_contain_text("Closed")
    page.go_back()
    expect(first_row(page)).to_contain_text("closed")
    expect(page.locator(".note")).to_have_count(0)
    expect(page.locator("main")).not_to_contain_text("20 Jun (today)")


def test_the_advice_on_an_open_page_follows_the_day(visit, office):
    office.write_weather(weather_table(dampness=4))
    office.write_sites({"site": "a", "crop": "wheat", "flowering": "2019-06-23"})
    setup = load_setup(office.config)
    run_night(setup, DataFolder.of(setup.config, office.data), RunKind.LIVE, NOW)
    visitor = visit(office.data / "site")
    visitor.page.clock.install(time=NOW)
    page = visitor.open("#site=a&date=2019-06-18")
    expect(page.locator(".advice")).to_have_count(0)
    visitor.open("#site=a")
    for days, advice in (
        (0, "The level may change before flowering."),
        (1, "Consider a fungicide at early flowering."),
        (2, "Consider a fungicide at early flowering."),
        (1, "Consider a fungicide, if none has been applied since flowering began."),
        (5, "Consider a fungicide, if none has been applied since flowering began."),
        (1, "It is too late to spray for head blight."),
    ):
        page.clock.fast_forward(days * 24 * 3_600_000)
        expect(page.locator(".advice")).to_have_text(advice)
    expect(page.locator(".facts")).to_contain_text("Closed")


def test_the_shading_and_a_tap_follow_the_run_and_the_clock(visit, office, monkeypatch):
    cells = painted.red_river()

    def publish(number, value):
        monkeypatch.setattr(painted, "Run", lambda *_: Run(number, RunKind.LIVE, NOW, NOW))
        return painted.publish(office, cells, {"fhb": np.full((8, 3, len(cells)), value)})[0]

    visitor = visit(publish(1, 0.02))
    visitor.page.clock.install(time=NOW)
    page = visitor.open("#disease=fhb&place=46.9_-97")
    expect(page.locator(".place-answer")).to_have_text("Low 2%")
    publish(2, 0.9)
    page.get_by_label("Flowering date", exact=True).select_option("2019-06-19")
    expect(page.locator(".place-answer")).to_have_text("High 90%")
    expect(page.locator(".place-card")).to_contain_text("would be 19 Jun to 25 Jun")
    page.clock.fast_forward(6 * 24 * 3_600_000)
    expect(page.locator(".place-card")).to_contain_text("The spray window has closed")
    expect(page.locator(".day-bars")).not_to_contain_text("today")
    visitor.faults[:] = [fault for fault in visitor.faults if "404" not in fault]
