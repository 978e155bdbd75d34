"""A batch's part of the site: its sites' pages, its stations' hours and its lines of the feed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from orjson import Fragment
from sqlalchemy import Engine

from forecaster.diseases.risk import WhatIfTable
from forecaster.publish.detail import HISTORY_SHOWN, DetailFiles
from forecaster.publish.edition import Edition
from forecaster.publish.encoding import as_script, to_json
from forecaster.publish.feed import FeedLines
from forecaster.publish.hourly import HourlyTables
from forecaster.publish.links import detail_path, script_path, weather_path
from forecaster.publish.properties import properties
from forecaster.publish.seasons import Seasons
from forecaster.publish.staging import Staging
from forecaster.publish.what_if import what_if_tables
from forecaster.risk.results import SiteDetail
from forecaster.settings.setup import Setup
from forecaster.store.history import load_history
from forecaster.store.runs import Run
from forecaster.weather.station import StationWeather


@dataclass(frozen=True)
class Pages:
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Those that are still to be written, by their path within the site."""
    feed: FeedLines | None = None
    what_if: Mapping[str, Mapping[str, WhatIfTable]] = field(default_factory=dict)
    """By disease, then site."""
    credits: frozenset[str] = frozenset()
    failure: OSError | None = None
    """Why the files could not be written."""


def render_pages(
    engine: Engine, setup: Setup, run: Run, weather: StationWeather, details: Sequence[SiteDetail]
) -> Pages:
    """This may run on another machine, so it writes nothing."""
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

    files, feed = {}, FeedLines(run.as_of)
    weather_paths: dict[int, str] = {}
    for detail in public:
        site, row = detail.summary.site, detail.station_row
        if row not in weather_paths:
            # Named for its first public site, since a station's own key is private.
            weather_paths[row] = weather_path(site.id)
            station = {"station": detail.summary.station.name, **hours.of_station(row)}
            files[weather_paths[row]] = to_json({**edition.stamp, **station})
        flat = properties(edition, detail.summary)
        encoded = Fragment(to_json(flat))
        feed.add(site.longitude, site.latitude, flat, encoded)
        page = site_files.of_site(detail, encoded, weather_paths[row])
        files[detail_path(site.id)] = to_json(page)
    tables = {d.key: what_if_tables(public, d.key) for d in edition.diseases if d.display.what_if}
    return Pages(files, feed, tables, weather.credits)


@dataclass(frozen=True)
class PageWriter:
    """Any process on this machine can use it, so that no page need travel between them."""

    staging: Staging
    opens_from_disk: bool

    def write(self, pages: Pages) -> Pages:
        """What is left of them. A failure is among it: the run must still store every risk."""
        with self.staging.keeping_failure():
            for name, content in pages.files.items():
                self.staging.write(name, content)
                if self.opens_from_disk:
                    script = script_path(name)
                    self.staging.write(script, as_script(script, content))
        return replace(pages, files={}, failure=pages.failure or self.staging.failure)
