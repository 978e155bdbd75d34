"""Headless Chromium, and a static host that keeps the site under a sub-path."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

SCREENS = {
    "desktop": {"viewport": {"width": 1366, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True},
}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


def browser_program(*names):
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"{names[0]} is not on PATH")
    return program


@pytest.fixture(scope="module")
def chromium():
    program = browser_program("chromium", "chromium-browser")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def hosted(site, handler=QuietHandler):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=site.parent)) as host:
        Thread(target=host.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{host.server_port}/{site.name}/"
        host.shutdown()


class Visitor:
    """One browser tab. `faults` holds its console errors, and its requests beyond the site."""

    def __init__(self, page, base):
        self.page, self.base, self.faults, self.requested = page, base, [], []
        page.on("console", lambda note: note.type == "error" and self.faults.append(note.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.route("**/*", self._let_through)

    def _let_through(self, route):
        url = route.request.url
        if url.startswith(self.base):
            self.requested.append(url.removeprefix(self.base).partition("?")[0])
            route.continue_()
        else:
            self.faults.append(f"outside request: {url}")
            route.abort()

    def open(self, view=""):
        self.page.goto("about:blank")
        self.page.goto(f"{self.base}index.html{view}")
        self.settle()
        return self.page

    def settle(self):
        self.page.wait_for_selector("main[aria-busy=false]")

    def check_page(self):
        from axe_playwright_python.sync_playwright import Axe

        self.settle()
        violations = Axe().run(self.page).response["violations"]
        assert [(found["id"], found["nodes"][0]["html"]) for found in violations] == []
        assert self.page.evaluate("document.body.scrollWidth") <= self.page.viewport_size["width"]


@pytest.fixture
def visit(chromium):
    """Gives a `Visitor` to a site's folder, whose `faults` must be empty when the test ends."""
    visitors = []

    def visit(site, screen="desktop", from_disk=False):
        base = f"{site.as_uri()}/" if from_disk else stack.enter_context(hosted(site))
        context = stack.enter_context(chromium.new_context(**SCREENS[screen], timezone_id="UTC"))
        visitors.append(Visitor(context.new_page(), base))
        return visitors[-1]

    with ExitStack() as stack:
        yield visit
    assert [fault for visitor in visitors for fault in visitor.faults] == []
