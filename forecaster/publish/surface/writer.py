"""Writes the folder `surface/` from the grid's stored results."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forecaster.diseases.protocol import Disease
from forecaster.models.levels import Level
from forecaster.publish.edition import Edition, Stamp
from forecaster.publish.encoding import as_script, to_json
from forecaster.publish.surface.area_csv import AreaCsv
from forecaster.publish.surface.areas import Areas
from forecaster.publish.surface.extent import Extent
from forecaster.publish.surface.raster import COLOURS, STRIPE, Raster
from forecaster.publish.surface.readings import Readings
from forecaster.publish.surface.remarks import Districts
from forecaster.publish.surface.summary import FOLDER, DiseaseSurface, Surface
from forecaster.publish.surface.taps import Squares, packed
from forecaster.publish.towns import TOWNS, towns_file, towns_on_grid
from forecaster.store.grid_risk import GridRisk, Layers
from forecaster.weather.cells import Cells

# NumPy, zlib and the disk release the interpreter's lock. Each thread holds a layer's pixels.
_THREADS = min(4, os.cpu_count() or 1)
_OUTLOOK_FROM_DAYS = 2


def write_surface(
    write: Callable[[str, bytes], None], edition: Edition, cells: Cells, stored: GridRisk
) -> Surface:
    """`write` takes a path within the site, and may be called from several threads."""
    extent = Extent.of(cells)
    towns = towns_on_grid(cells, extent.box)
    as_of, grid = stored.run.as_of, edition.setup.config.grid
    states = grid.states if grid else ()
    areas = Areas(cells, towns, states)
    names = {name: None for layers in stored.run.layers for name in layers.variants[0]}
    shared = _Shared(
        write,
        edition.stamp,
        stored,
        as_of.astimezone(cells.main_zone).date(),
        Raster(cells, extent, states),
        Squares(cells, extent),
        Districts(cells),
        areas,
        AreaCsv(areas, list(names), as_of, edition.simulated),
    )
    write(TOWNS, as_script(TOWNS, to_json(towns_file(towns, cells))))
    shared.script("areas", {"areas": list(map(tuple, areas.listed))})
    for number, members in shared.squares.cells.items():
        shared.script(f"cells.{number}", shared.squares.centres(members))

    scored = [d for d in edition.setup.diseases if d.about.key in stored.layers]
    diseases = {}
    todays_rows: list[bytes] = []
    with ThreadPoolExecutor(_THREADS) as threads:
        for disease in scored:
            files = _DiseaseFiles(shared, disease, stored.layers[disease.about.key])
            diseases[disease.about.key], rows = files.write(threads)
            todays_rows += rows
    write(f"{FOLDER}/counties.csv", shared.table.file(todays_rows))

    layout = {
        "corners": shared.raster.corners,
        "image_ending": shared.image_ending,
        "size": shared.raster.size,
        "colours": {level.label: colour for level, colour in COLOURS.items()},
        "stripe": STRIPE,
        "squares": shared.squares.described(),
        "regions": sorted({area.region for area in areas.listed}),
        "area_kinds": sorted({area.kind for area in areas.listed}),
    }
    return Surface(as_of, shared.today, str(cells.main_zone), layout, diseases)


@dataclass(frozen=True)
class _Shared:
    """What every disease's files need."""

    write: Callable[[str, bytes], None]
    stamp: Stamp
    stored: GridRisk
    today: date
    raster: Raster
    squares: Squares
    districts: Districts
    areas: Areas
    table: AreaCsv

    @property
    def image_ending(self) -> str:
        """A page cannot read an image's run from it, so no two runs give one the same name."""
        return f".{self.stamp['run']}-{self.stamp['as_of'].timestamp():.0f}.png"

    def script(self, name: str, content: dict[str, Any]) -> None:
        path = f"{FOLDER}/{name}.js"
        self.write(path, as_script(path, to_json({**self.stamp, **content})))


class _DiseaseFiles:
    def __init__(self, shared: _Shared, disease: Disease, layers: Layers) -> None:
        self._shared, self._about, self._layers = shared, disease.about, layers
        every = product(range(len(layers.variants)), range(layers.days))
        codes = (shared.stored.read(layers.key, *layer).codes for layer in every)
        self._readings = Readings(disease.about, codes)
        self._remarks = shared.districts.remarks(disease, layers.variants[layers.usual])
        self._area_remarks = self._remarks.of_cell[shared.areas.examples]
        self._area_caveats = [self._remarks.listed[n].caveats for n in self._area_remarks]

    def write(self, threads: Executor) -> tuple[DiseaseSurface, Sequence[bytes]]:
        """Gives what the page must know first, and the table's rows for the usual day."""
        layers, squares, remarks = self._layers, self._shared.squares.cells, self._remarks
        usual_day, usual_rows = self._usual_day(), []
        # Only a date that the reader can choose needs an image.
        offered = layers.dates if self._about.display.what_if else [usual_day]
        drawn = [day for day in offered if self._codes(day).any()]
        for day, rows in zip(drawn, threads.map(self._write_day, drawn), strict=True):
            usual_rows += rows if day == usual_day else []
        list(threads.map(self._write_square, squares, squares.values()))
        readings = list(map(tuple, self._readings.listed))
        self._shared.script(f"{layers.key}.readings", {"readings": readings})
        alarm = float(np.mean(self._levels(usual_day) > Level.LOW.value))
        caveats = remarks.widespread()
        return DiseaseSurface(layers, drawn, usual_day, remarks.listed, caveats, alarm), usual_rows

    def _usual_day(self) -> date:
        """Today. Without a forecast the weather may not reach today as a stage's date; then, as at
        a site, the latest date that it does reach stands in."""
        dates = self._layers.dates
        today = min(max(self._shared.today, dates[0]), dates[-1])
        recent = [day for day in dates[::-1] if 0 <= (today - day).days <= _OUTLOOK_FROM_DAYS]
        if not self._about.dated_by or Level.NO_DATA.value not in self._levels(today):
            return today
        scored = [np.count_nonzero(self._levels(day) > Level.NO_DATA.value) for day in recent]
        return next(day for day, n in zip(recent, scored, strict=True) if 2 * n >= max(scored))

    def _codes(self, day: date, variant: int | None = None) -> NDArray[Any]:
        layers = self._layers
        number = layers.usual if variant is None else variant
        return self._shared.stored.read(layers.key, number, layers.column(day)).codes

    def _levels(self, day: date) -> NDArray[np.uint8]:
        return self._readings.levels(self._codes(day))

    def _write_day(self, day: date) -> list[bytes]:
        """Gives its rows of the table."""
        shared, layers, readings = self._shared, self._layers, self._readings
        rows = []
        for number, variant in enumerate(layers.variants):
            codes = self._codes(day, number)
            levels = readings.levels(codes)
            name = f"{layers.key}.{day}.{number}"
            shared.write(f"{FOLDER}/{name}{shared.image_ending}", shared.raster.png(levels))
            summary = shared.areas.summary(codes, levels)
            content = {
                "reading": readings.numbers(summary.worst.codes),
                "rank": summary.rank,
                "percents": summary.percents,
                "remark": self._area_remarks,
            }
            shared.script(name, content)
            layer = layers.key, day, variant
            rows.append(shared.table.rows(layer, summary, readings, self._area_caveats))
        shared.write(f"{FOLDER}/{layers.key}.{day}.csv", shared.table.file(rows))
        return rows

    def _write_square(self, number: int, cells: NDArray[np.intp]) -> None:
        codes = self._shared.stored.read(self._layers.key, cells=cells).codes
        content = {
            "readings": packed(self._readings.numbers(codes)),
            "remarks": packed(self._remarks.of_cell[cells]),
        }
        self._shared.script(f"{self._layers.key}.square.{number}", content)
