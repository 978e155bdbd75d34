"""What publishing costs, what the map first loads, and the browser's work for each action.

    python -m benchmarks.map_site [STATIONS]

It uses the nightly run's nation, in mid-season. Browser times are the CPU of the page's main
thread in headless Chromium, with no GPU; each is the median of five.
"""

import gzip
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from playwright.sync_api import sync_playwright

from benchmarks import nightly_run
from forecaster.nightly import pipeline
from forecaster.publish.pages import PageWriter
from forecaster.publish.site import SiteWriter

PUBLISHING = (
    (pipeline, "render_pages"),
    (PageWriter, "write"),
    *((SiteWriter, step) for step in ("add", "finish", "publish")),
)
REPEATS = 5


def publishing_cpu(config):
    spent = []

    def timed(function):
        def call(*arguments):
            started = time.process_time()
            result = function(*arguments)
            spent.append(time.process_time() - started)
            return result

        return call

    with ExitStack() as patches:
        # A worker's time would not be seen.
        patches.enter_context(patch("joblib.cpu_count", return_value=1))
        for owner, name in PUBLISHING:
            patches.enter_context(patch.object(owner, name, timed(getattr(owner, name))))
        nightly_run.one_night(config)
    return sum(spent)


def drag(page, turn):
    page.mouse.move(300, 500)
    page.mouse.down()
    page.mouse.move(300 + 150 * (-1) ** turn, 500, steps=30)
    page.mouse.up()


def press(selector):
    return lambda page, turn: page.dispatch_event(selector, "click")


def zoom(page, turn):
    page.dispatch_event(f".leaflet-control-zoom-{'out' if turn % 2 else 'in'}", "click")


ACTIONS = {
    "a drag of 30 steps": drag,
    "a zoom": zoom,
    "another flowering date": press("[aria-label='A day later']"),
    "sorting by name": press("#sort-name"),
}


def report_browser(site, page):
    loaded = []
    page.on("request", lambda request: loaded.append(request.url.partition("?")[0]))
    page.goto((site / "index.html").as_uri())
    page.wait_for_selector("main[aria-busy=false]")
    files = {site / url.removeprefix(f"{site.as_uri()}/") for url in loaded}
    size = sum(len(gzip.compress(file.read_bytes(), 6)) for file in files)
    print(f"first load: {size / 1000:.0f} kB with gzip, in {len(files)} files")

    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy_ms():
        page.wait_for_timeout(1500)
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(m["value"] for m in metrics if m["name"] == "TaskDuration")

    before = busy_ms()
    for name, action in ACTIONS.items():
        costs = []
        for turn in range(REPEATS):
            action(page, turn)
            after = busy_ms()
            costs.append(after - before)
            before = after
        print(f"{name}: {statistics.median(costs):.0f} ms")


def main(stations):
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "forecaster.toml")
        nightly_run.prepare(Path(scratch), stations)
        print(f"publishing, first night: {publishing_cpu(config):.1f} s of CPU")
        nightly_run.add_earlier_nights(config)
        print(f"publishing, mid-season: {publishing_cpu(config):.1f} s of CPU")
        with sync_playwright() as playwright:
            quiet = ["--disable-background-networking", "--disable-component-update"]
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=quiet
            )
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            report_browser(nightly_run.data_folder(config).site, page)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
