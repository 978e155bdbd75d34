"""The folder `site/`, which any static web server can host."""

from collections.abc import Collection, Sequence
from pathlib import Path

from forecaster.diseases.risk import WhatIfTable
from forecaster.publish.edition import Edition
from forecaster.publish.encoding import as_script, to_json
from forecaster.publish.feed import FeedSpool
from forecaster.publish.overview import overview
from forecaster.publish.pages import Pages, PageWriter
from forecaster.publish.schemas import schemas
from forecaster.publish.shell import shell_files
from forecaster.publish.staging import Staging, site_lock
from forecaster.publish.surface.summary import FOLDER as SURFACE_FOLDER
from forecaster.publish.surface.summary import Surface
from forecaster.publish.towns import TOWNS, towns_file, towns_near
from forecaster.publish.what_if import WhatIfLayers, layer_path
from forecaster.risk.results import SiteRisk
from forecaster.settings.setup import Setup
from forecaster.store.grid_risk import GridRisk
from forecaster.store.runs import Run
from forecaster.weather.cells import Cells

# Up to here each site's files have a twin that lets its page open straight from disk.
MAX_SITES_FROM_DISK = 500
_FOLDERS = ("assets", "schema", "weather", "sites", "map", SURFACE_FOLDER)


class SiteWriter:
    """Readers see the old site until `finish` has every file of the new one, and `publish` begins.

    Only that step raises a failure to write: the run must still store risks and queue alerts.
    """

    def __init__(self, path: Path, setup: Setup, run: Run) -> None:
        self._edition = Edition(setup, run)
        self._path = path
        self._staging = Staging(path, _FOLDERS)
        self._feed = FeedSpool(self._staging.path)
        opens_from_disk = sum(site.public for site in setup.sites) <= MAX_SITES_FROM_DISK
        self.pages = PageWriter(self._staging, opens_from_disk)
        self._what_if: dict[str, dict[str, WhatIfTable]] = {}
        self._credits: set[str] = set()
        self._surface: Surface | None = None
        self._unexpected: Exception | None = None

    def add(self, pages: Pages) -> None:
        pages = self.pages.write(pages)
        with self._staging.keeping_failure():
            if pages.failure:
                raise pages.failure
            if pages.feed:
                self._feed.add(pages.feed)
        for disease, tables in pages.what_if.items():
            self._what_if.setdefault(disease, {}).update(tables)
        self._credits |= pages.credits

    def add_surface(self, cells: Cells, stored: GridRisk, credits: Collection[str] = ()) -> None:
        """The grid's risk, for under the sites. If it fails, the rest can still be published."""
        from forecaster.publish.surface.writer import write_surface

        try:
            self._surface = write_surface(self._staging.write, self._edition, cells, stored)
        except Exception:
            self._staging.empty(SURFACE_FOLDER)
            raise
        self._credits.update(credits)

    def finish(self, results: Sequence[SiteRisk]) -> None:
        """Writes the files that are of all sites together."""
        try:
            if not self._staging.failure:
                with self._staging.keeping_failure():
                    self._write_shared_files([result for result in results if result.site.public])
        except Exception as error:
            self._unexpected = error

    def publish(self) -> None:
        if self._unexpected:
            raise self._unexpected
        if not self._staging.failure:
            with self._staging.keeping_failure(), site_lock(self._path):
                self._staging.publish()
        if self._staging.failure:
            raise self._staging.failure

    def _write_shared_files(self, public: Sequence[SiteRisk]) -> None:
        edition, staging, surface = self._edition, self._staging, self._surface
        header = edition.header(public, self._credits, surface.today if surface else None)
        self._feed.write(header, (result.site.id for result in public))
        what_if = self._what_if_layers()
        first_load = overview(edition, header, public, what_if, surface)
        self._write_script("overview.js", to_json(first_load))
        if not surface:
            towns = towns_near((r.site.latitude, r.site.longitude) for r in public)
            self._write_script(TOWNS, to_json(towns_file(towns)))
        for key, layers in what_if.items():
            for day, layer in layers.layers():
                self._write_script(layer_path(key, day), to_json({**edition.stamp, **layer}))
        for name, schema in schemas(edition.setup.diseases).items():
            staging.write(f"schema/{name}.json", to_json(schema))
        for name, content in shell_files(edition, surface is not None):
            staging.write(name, content)

    def _what_if_layers(self) -> dict[str, WhatIfLayers]:
        """One control chooses the date for the sites and the surface, so it offers both's."""
        on_grid = self._surface.diseases if self._surface else {}
        return {
            key: WhatIfLayers(
                self._what_if.get(key, {}), on_grid[key].drawn if key in on_grid else ()
            )
            for key in (about.key for about in self._edition.diseases if about.display.what_if)
        }

    def _write_script(self, name: str, json: bytes) -> None:
        self._staging.write(name, as_script(name, json))
