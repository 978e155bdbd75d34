"""From an alert in a real mailbox, through a proxy that adds a path, to the field's page."""

import re
import socket
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from forecaster.service.connections import Server
from forecaster.service.tick import tick
from forecaster.service.web import create_app
from forecaster.settings.config import load_config
from forecaster.store.folder import DataFolder
from tests.mail_server import mail_server
from tests.mock_feeds import MockFeeds, MockStation
from tests.publish.browser.conftest import SCREENS

pytestmark = pytest.mark.slow
NIGHT = datetime(2024, 6, 10, 8, tzinfo=UTC)
PREFIX = "/crop/risk"
ANN = {"email": "ann@example.org", "name": "Ann Berg", "regions": "Cass", "level": "low"}


@contextmanager
def behind_proxy(office, listener):
    config = load_config(office.config)
    app = create_app(config, DataFolder.of(config, office.data), office.config)

    async def proxy(scope, receive, send):
        if scope["type"] == "http":
            under = scope["path"].startswith(PREFIX)
            scope["path"] = scope["path"].removeprefix(PREFIX) if under else "/elsewhere"
        await app(scope, receive, send)

    server = Server(proxy)
    (thread := threading.Thread(target=server.run, args=([listener],))).start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture
def alerted(office, time_machine):
    """`office.alert` is Ann's first digest, and `office.tick(hours)` an hourly pass."""
    time_machine.move_to(NIGHT + timedelta(hours=6))
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        MockFeeds(NIGHT, [MockStation("FAR", 46.92, -96.81, "ND_ASOS")]) as feeds,
        mail_server() as inbox,
    ):
        office.url = f"http://127.0.0.1:{listener.getsockname()[1]}{PREFIX}/"
        mail = f'host = "127.0.0.1"\nport = {inbox.port}\nsecurity = "none"\nsender = "r@a.org"'
        tables = f'{feeds.config()}[service]\nurl = "{office.url}"\n[mail]\n{mail}'
        office.configure('subscribers = "people.csv"', tables)
        office.write_table("people.csv", [ANN])
        field = {"latitude": 46.9, "longitude": -96.8, "station": "iem:FAR", "region": "Cass"}
        field |= {"crop": "wheat", "flowering": "2024-06-11"}
        office.write_sites(
            field | {"site": "plots", "name": "Casselton plots", "public": "yes"},
            field | {"site": "olson", "name": "Olson north", "public": "no"},
        )

        def hourly_pass(hours):
            feeds.now = NIGHT + timedelta(hours=hours)
            tick(office.config, office.data, feeds.now)

        office.tick = hourly_pass
        hourly_pass(0)
        (office.alert,) = inbox.accepted
        with behind_proxy(office, listener):
            yield office


@pytest.fixture
def phone(chromium):
    with chromium.new_context(**SCREENS["phone"]) as context:
        yield context.new_page()


def check(page):
    from axe_playwright_python.sync_playwright import Axe

    violations = Axe().run(page).response["violations"]
    assert [(found["id"], found["nodes"][0]["html"]) for found in violations] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    targets = page.locator("button, select, .button, .tick, input[inputmode], input[type=date]")
    assert all(target.bounding_box()["height"] >= 48 for target in targets.all())
    assert page.locator("script").count() == 0


def links_by_heading(page, alert):
    found = {}
    for link in set(re.findall(r'href="([^"]*/report/\w+)"', alert.get_body().get_content())):
        page.goto(link)
        found[page.inner_text("h1").removeprefix("Report on ")] = link
    return found


def test_a_report_from_an_alerts_link_changes_the_fields_page_and_no_bad_link_does(
    alerted, phone, time_machine
):
    from playwright.sync_api import expect

    links, requests = links_by_heading(phone, alerted.alert), []
    phone.on("request", lambda request: requests.append(request))

    def fields_page():
        phone.goto(links["Casselton plots"])
        phone.get_by_role("link", name="Open the field's page").tap()
        phone.wait_for_selector("main[aria-busy=false]")
        expect(phone.locator("main")).to_contain_text("Casselton plots")
        return phone.locator("main")

    expect(fields_page()).not_to_contain_text("early flowering, on")
    phone.goto(links["Casselton plots"])
    check(phone)
    phone.get_by_label("Growth stage").select_option(label="Early flowering (Feekes 10.5.1)")
    phone.get_by_role("checkbox", name="Fusarium head blight").tap()
    phone.get_by_label("Severity").fill("200")
    phone.get_by_role("button", name="Send the report").tap()
    expect(phone.get_by_role("alert")).to_contain_text("from 0 to 100")
    check(phone)
    phone.get_by_label("Severity").clear()
    phone.get_by_role("button", name="Send the report").tap()
    expect(phone.get_by_role("status")).to_contain_text("Your report is saved")
    expect(phone.get_by_role("listitem")).to_contain_text("10 June 2024, by you")
    check(phone)

    alerted.tick(7.2)
    page = fields_page()
    expect(page).to_contain_text("early flowering, on 10 Jun")
    expect(page).to_contain_text("Sprayed on 10 June")
    assert not any("/report/" in request.headers.get("referer", "") for request in requests)
    published = b"".join(f.read_bytes() for f in (alerted.data / "site").rglob("*") if f.is_file())
    assert [text for text in (b"Ann Berg", b"ann@", b"Olson north") if text in published] == []

    phone.goto(alerted.alert["List-Unsubscribe"].strip("<>"))
    check(phone)
    phone.get_by_role("button", name="Unsubscribe").tap()
    phone.get_by_role("button", name="Subscribe again").tap()
    expect(phone.get_by_role("heading")).to_have_text("You are subscribed again")

    def send_after(change, heading):
        """The form is open already, as in a tab that was left."""
        phone.goto(links["Olson north"])
        phone.get_by_role("checkbox").tap()
        change()
        phone.get_by_role("button", name="Send the report").tap()
        expect(phone.get_by_role("heading")).to_have_text(heading)
        phone.goto(phone.url)
        assert "Olson" not in phone.content()
        assert len(alerted.query("SELECT id FROM phone_reports")) == 1
        time_machine.move_to(NIGHT + timedelta(hours=8))

    forged = links["Olson north"][:-32] + "0" * 32
    forge = "(form, link) => form.action = link"
    send_after(lambda: phone.locator("form").evaluate(forge, forged), "This link does not work")
    send_after(lambda: time_machine.move_to(NIGHT + timedelta(121)), "This link has expired")
    others = [{"email": "bob@example.org"}]
    send_after(lambda: alerted.write_table("people.csv", others), "This link does not work")
    check(phone)
