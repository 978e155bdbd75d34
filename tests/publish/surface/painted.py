"""A site whose grid holds values that a test has chosen, with no weather or model behind them."""

import base64
import json
import zlib
from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np

from forecaster.models.levels import Level
from forecaster.publish.site import SiteWriter
from forecaster.settings.setup import load_setup
from forecaster.store.grid_codes import CellRisks
from forecaster.store.grid_risk import GridRun, Layers, open_grid_risk, writing_grid_risk
from forecaster.store.runs import Run, RunKind
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import NOAA_GRID, LatLon
from tests.grid_office import configure

NOW = datetime(2019, 6, 20, 9, tzinfo=UTC)
FIRST_DATE, DAYS, TODAY = date(2019, 6, 19), 3, 1
VARIANTS = tuple(
    {"wheat_type": kind, "resistance": resistance}
    for kind in ("winter", "spring")
    for resistance in ("VS", "S", "MS", "MR")
)
USUAL = 1


def lattice(west, south, east, north, step, **options):
    axes = (np.arange(a, b + step / 2, step) for a, b in ((south, north), (west, east)))
    return Cells.of(LatLon(*axes), **options)


def red_river():
    """NOAA's cells around Fargo: Cass and Clay counties, and a strip of their neighbours."""
    row, column = (int(n) for n in NOAA_GRID.locate(46.55, -97.8))
    north, east = (float(n) for n in NOAA_GRID.centres(row, column))
    return Cells.of(
        replace(NOAA_GRID, rows=36, columns=60, first_latitude=north, first_longitude=east)
    )


def speckled(cells, variants=VARIANTS, top=0.6):
    """As (variant, date, cell): no cell is like its neighbours, or like itself in another layer."""
    return np.random.default_rng(1).uniform(0, top, (len(variants), DAYS, len(cells))).round(4)


def publish(office, cells, values, off_season=False, shortfall=0, scored=NOW, keys=""):
    """`values` are by disease, and NaN for no data. Gives the site's folder and the stored grid."""
    configure(office, keys, diseases=dict.fromkeys(["fhb", "nlb", *values]))
    setup = load_setup(office.config)
    abouts = {disease.about.key: disease.about for disease in setup.diseases}
    layers = tuple(
        Layers(key, "v", FIRST_DATE, DAYS, *((VARIANTS, USUAL) if len(own) > 1 else ()))
        for key, own in values.items()
    )
    folder, site = office.folder / "grid-risk", office.data / "site"
    run = GridRun(scored, len(cells), "cells", layers)
    with writing_grid_risk(folder, run) as writer:
        for key, own in values.items():
            level = abouts[key].scales[0].cut_points.levels(own)
            level = np.where(off_season, Level.OFF_SEASON, level)
            writer.write(key, 0, CellRisks.of(abouts[key].measure, own, level, shortfall))
    stored = open_grid_risk(folder)
    pages = SiteWriter(site, setup, Run(1, RunKind.REPLAY, NOW, NOW))
    pages.add_surface(cells, stored)
    pages.finish([])
    pages.publish()
    return site, stored


def content(site, name):
    return json.loads((site / name).read_bytes().partition(b",")[2].removesuffix(b");\n"))


def unpacked(text, count):
    planes = np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8).reshape(-1, count)
    return sum(plane.astype(int) << 8 * n for n, plane in enumerate(planes))
