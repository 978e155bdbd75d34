"""The main journey in Debian's Firefox, which Playwright cannot drive and Marionette can."""

import json
import socket
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from forecaster.demo.run import run_demo
from tests.mail_server import free_port
from tests.publish.browser.conftest import browser_program, hosted

pytestmark = pytest.mark.slow


@contextmanager
def firefox_in(program, folder):
    from marionette_driver.marionette import Marionette

    # Firefox calls home by itself. Its proxy is a port on which nothing listens.
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        prefs = {"network.proxy.type": 1, "network.dns.disabled": True, "network.trr.mode": 5}
        prefs |= {"network.proxy.allow_bypass": False, "network.proxy.failover_direct": False}
        for scheme in ("http", "ssl"):
            prefs[f"network.proxy.{scheme}"] = "127.0.0.1"
            prefs[f"network.proxy.{scheme}_port"] = dead_end.getsockname()[1]
        firefox = Marionette(
            bin=str(Path(program).resolve()),
            port=free_port(),
            headless=True,
            prefs=prefs,
            workspace=str(folder),
            gecko_log=str(folder / "firefox.log"),
        )
        try:
            firefox.start_session()
            firefox.timeout.implicit = 30
            firefox.set_window_rect(width=1366, height=900)
            yield firefox
        finally:
            firefox.cleanup()


class Reader:
    def __init__(self, firefox):
        self.firefox = firefox

    def find(self, selector):
        self.firefox.find_element("css selector", "main[aria-busy=false]")
        return self.firefox.find_element("css selector", selector)

    def sees(self, selector, text):
        from marionette_driver import Wait, errors

        wait = Wait(self.firefox, 30, ignored_exceptions=errors.StaleElementException)
        with suppress(errors.TimeoutException):
            wait.until(lambda _: text in self.find(selector).text)
        assert text in self.find(selector).text


def test_the_main_journey_passes_in_firefox_from_a_host_and_from_disk(tmp_path):
    program = browser_program("firefox-esr", "firefox")
    site = run_demo(tmp_path / "demo")[1].site
    detail = json.loads((site / "sites" / "arlington.json").read_bytes())
    flat, grid = detail["properties"], detail["flowering_grid"]
    own, supposed = f"{flat['fhb_probability']:.0%}", f"{grid['probability'][0][0]:.0%}"

    with firefox_in(program, tmp_path) as firefox, hosted(site) as host:
        reader = Reader(firefox)
        for base in (host, f"{site.as_uri()}/"):
            firefox.navigate(f"{base}index.html")
            assert reader.find(".leaflet-surface-pane img").is_displayed()
            reader.find("[type=search]").send_keys("arlington")
            reader.sees("caption", "1 site,")
            reader.sees("tbody .value", own)
            reader.find(".map").click()
            reader.sees("h1", flat["name"])
            reader.sees(".figure", own)
            assert reader.find(".plot .temp").rect["width"] > 0

            reader.find(f"#site-fhb-date [value='{grid['first_date']}']").click()
            reader.find("#site-fhb-variant [value=VS]").click()
            reader.sees(".figure", supposed)
            firefox.refresh()
            reader.sees(".figure", supposed)
            reader.find("a.back").click()
            reader.sees("tbody .value", supposed)

            reader.find("[type=search]").clear()
            reader.find("[type=search]").send_keys("casselton nd")
            reader.sees(".places-found", "Casselton, ND")
            reader.find(".places-found a").click()
            reader.sees(".place-answer", "%")
            reader.find("#to-levels").click()
            reader.find(".prose summary").click()
            reader.sees("main", f"{flat['fhb_epidemic_rate_high'] * 100:.0f} in 100")
