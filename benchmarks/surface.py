"""What publishing the risk surface costs, and what its map first loads.

    python -m benchmarks.surface [STATE ...]

By default it takes NOAA's cells in the 48 states. No model is run: the values are made up, as
broad patches with roughness from cell to cell, for 120 head blight layers and ten daily diseases.
"""

import gzip
import shutil
import sys
import tempfile
import time
import tracemalloc
from datetime import timedelta
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.nation import NOW
from forecaster.publish.site import SiteWriter
from forecaster.settings.grid import GridSettings
from forecaster.settings.setup import load_setup
from forecaster.store.grid_codes import CellRisks
from forecaster.store.grid_risk import GridRun, Layers, open_grid_risk, writing_grid_risk
from forecaster.store.runs import Run, RunKind
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import NOAA_GRID

DAYS = 15
VARIANTS = tuple(
    {"wheat_type": kind, "resistance": resistance}
    for kind in ("winter", "spring")
    for resistance in ("VS", "S", "MS", "MR")
)


def store_made_up_risk(folder, cells, abouts):
    first = NOW.date() - timedelta(7)
    layers = [
        Layers(about.key, "", first, DAYS, *((VARIANTS, 1) if about.dated_by else ()))
        for about in abouts
    ]
    random = np.random.default_rng(0)
    waves = random.normal(0, np.geomspace(0.1, 8, 24), (3, 24))
    with writing_grid_risk(folder, GridRun(NOW, len(cells), "", tuple(layers))) as writer:
        for tile in cells.tiles:
            phase = np.outer(cells.latitude[tile], waves[0]) + np.outer(
                cells.longitude[tile], waves[1]
            )
            days = np.arange(DAYS)[:, None, None] * 0.3 * waves[2].clip(-1, 1)
            field = np.sin(phase + days) @ np.geomspace(0.6, 0.08, 24)
            field += random.normal(0, 0.08, field.shape[1])
            for about, own in zip(abouts, layers, strict=True):
                cuts = about.scales[0].cut_points
                shift = 0.15 * np.arange(len(own.variants))[:, None, None]
                value = (3 * cuts.high / (1 + np.exp(1.3 + shift - field))).clip(
                    0, about.measure.top
                )
                risks = CellRisks.of(about.measure, value, cuts.levels(value.round(4)))
                writer.write(about.key, tile.start, risks)
    return open_grid_risk(folder)


def report_loads(site):
    def loaded(page, view):
        urls.clear()
        page.goto(f"{(site / 'index.html').as_uri()}{view}")
        page.wait_for_timeout(1000)
        page.wait_for_selector("main[aria-busy=false]")
        files = {site / url.removeprefix(f"{site.as_uri()}/") for url in urls}
        return sum(len(gzip.compress(file.read_bytes(), 6)) for file in files) / 1000

    urls = []
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.on(
            "request", lambda request: urls.append(request.url.partition("?")[0].partition("#")[0])
        )
        print(f"first load: {loaded(page, '#disease=fhb'):.0f} kB with gzip")
        tap = "#disease=fhb&at=40_-97_4&place=46.9_-97.2"
        print(f"a tap in North Dakota: {loaded(page, tap):.0f} kB more")
        print(f"the first search: {loaded(page, tap + '&q=fargo'):.0f} kB more")


def main(states, scratch):
    (scratch / "forecaster.toml").write_text(
        f'simulated = true\n[grid]\nsource = "noaa"\nstates = {states}\n', encoding="utf-8"
    )
    setup = load_setup(scratch / "forecaster.toml")
    cells = Cells.of(NOAA_GRID, states=GridSettings(source="noaa", states=states).states)
    stored = store_made_up_risk(scratch / "risk", cells, [d.about for d in setup.diseases])

    def publish():
        site = SiteWriter(scratch / "site", setup, Run(1, RunKind.REPLAY, NOW, NOW))
        site.add_surface(cells, stored)
        site.finish([])
        site.publish()

    cpu, clock = time.process_time(), time.perf_counter()
    publish()
    cpu, clock = time.process_time() - cpu, time.perf_counter() - clock
    layers = sum(len(own.variants) * own.days for own in stored.run.layers)
    print(f"{len(cells):,} cells, {layers} layers: {cpu:.1f} s of CPU, {clock:.1f} s by the clock")
    files = list((scratch / "site" / "surface").iterdir())
    print(f"on disk: {sum(f.stat().st_size for f in files) / 1e6:.0f} MB in {len(files):,} files")
    tracemalloc.start()
    publish()
    print(f"most memory allocated: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()
    report_loads(scratch / "site")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1:] or ["all"], Path(folder))
