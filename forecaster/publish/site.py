"""The folder `site/`, which any static web server can host."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from sqlalchemy import Engine

from forecaster.atomic import replace_file
from forecaster.publish.edition import Edition
from forecaster.publish.feed import write_feed
from forecaster.risk.results import SiteDetail, SiteRisk
from forecaster.settings.setup import Setup
from forecaster.store.runs import Run
from forecaster.weather.station import StationWeather

Pages = Mapping[str, bytes]
"""Files of the site, by their path within it."""


def render_pages(
    engine: Engine, setup: Setup, run: Run, weather: StationWeather, details: Sequence[SiteDetail]
) -> Pages:
    """The files of one batch. This may run on another machine, so it writes nothing."""
    return {}


class SiteWriter:
    def __init__(self, path: Path, setup: Setup, run: Run) -> None:
        self._path = path
        self._setup = setup
        self._run = run

    def add(self, pages: Pages) -> None:
        for name, content in pages.items():
            replace_file(self._path / name, content, durable=False)

    def publish(self, results: Sequence[SiteRisk]) -> None:
        edition = Edition(self._setup, self._run)
        public = [result for result in results if result.site.public]
        self._path.mkdir(parents=True, exist_ok=True)
        write_feed(self._path, edition, edition.header(public, ()), public)
