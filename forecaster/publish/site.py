"""The folder `site/`, which any static web server can host."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Engine

from forecaster.diseases.risk import WhatIfTable
from forecaster.publish.detail import HISTORY_SHOWN, DetailFiles
from forecaster.publish.edition import Edition
from forecaster.publish.encoding import as_script, to_json
from forecaster.publish.feed import feature_of, write_feed
from forecaster.publish.hourly import HourlyTables
from forecaster.publish.links import detail_path, script_path, weather_path
from forecaster.publish.overview import overview
from forecaster.publish.schemas import schemas
from forecaster.publish.seasons import Seasons
from forecaster.publish.shell import shell_files
from forecaster.publish.staging import Staging, site_lock
from forecaster.publish.surface.summary import FOLDER as SURFACE_FOLDER
from forecaster.publish.surface.summary import Surface
from forecaster.publish.towns import TOWNS, towns_file, towns_near
from forecaster.publish.what_if import WhatIfLayers, layer_path, what_if_tables
from forecaster.risk.results import SiteDetail, SiteRisk
from forecaster.settings.setup import Setup
from forecaster.store.grid_risk import GridRisk
from forecaster.store.history import load_history
from forecaster.store.runs import Run
from forecaster.weather.cells import Cells
from forecaster.weather.station import StationWeather

# Up to here each site's files have a twin that lets its page open straight from disk.
MAX_SITES_FROM_DISK = 500
_FOLDERS = ("assets", "schema", "weather", "sites", "map", SURFACE_FOLDER)


@dataclass(frozen=True)
class Pages:
    """A batch's part of the site."""

    files: Mapping[str, bytes] = field(default_factory=dict)
    """By their path within it."""
    what_if: Mapping[str, Mapping[str, WhatIfTable]] = field(default_factory=dict)
    """By disease, then site."""
    credits: frozenset[str] = frozenset()


def render_pages(
    engine: Engine, setup: Setup, run: Run, weather: StationWeather, details: Sequence[SiteDetail]
) -> Pages:
    """The files of one batch. This may run on another machine, so it writes nothing."""
    public = [detail for detail in details if detail.summary.site.public]
    if not public:
        return Pages()
    edition = Edition(setup, run)
    ids, todays = [d.summary.site.id for d in public], {d.summary.today for d in public}
    with engine.connect() as connection:
        history = load_history(connection, ids, min(todays) - HISTORY_SHOWN, max(todays))
        seasons = Seasons(connection, ids, edition.diseases)
    site_files = DetailFiles(edition, history, seasons)
    hours = HourlyTables(weather.record, setup.config.wetness, run.as_of)

    files = {}
    weather_paths: dict[int, str] = {}
    for site_id, detail in zip(ids, public, strict=True):
        row = detail.station_row
        if row not in weather_paths:
            # Named for its first public site, since a station's own key is private.
            weather_paths[row] = weather_path(site_id)
            station = {"station": detail.summary.station.name, **hours.of_station(row)}
            files[weather_paths[row]] = to_json({**edition.stamp, **station})
        files[detail_path(site_id)] = to_json(site_files.of_site(detail, weather_paths[row]))
    tables = {d.key: what_if_tables(public, d.key) for d in edition.diseases if d.display.what_if}
    return Pages(files, tables, weather.credits)


class SiteWriter:
    """Readers see the old site until `publish` has every file of the new one."""

    def __init__(self, path: Path, setup: Setup, run: Run) -> None:
        self._edition = Edition(setup, run)
        self._lock = site_lock(path)
        self._staging = Staging(path, _FOLDERS)
        self._opens_from_disk = sum(site.public for site in setup.sites) <= MAX_SITES_FROM_DISK
        self._what_if: dict[str, dict[str, WhatIfTable]] = {}
        self._credits: set[str] = set()
        self._surface: Surface | None = None

    def add(self, pages: Pages) -> None:
        """If it fails, `publish` says so: the run must still store every site's risk."""
        with self._staging.keeping_failure():
            for name, content in pages.files.items():
                self._staging.write(name, content)
                if self._opens_from_disk:
                    self._write_script(script_path(name), content)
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

    def publish(self, results: Sequence[SiteRisk]) -> None:
        edition, staging, surface = self._edition, self._staging, self._surface
        public = [result for result in results if result.site.public]
        header = edition.header(public, self._credits, surface.today if surface else None)
        with staging.keeping_failure():
            if staging.failure:
                raise staging.failure
            write_feed(staging.path, header, (feature_of(edition, result) for result in public))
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
            with self._lock:
                staging.publish()
        if staging.failure:
            raise staging.failure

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
