"""NOAA's products as one source."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from forecaster.sources.feed import FeedError
from forecaster.sources.grids.noaa.analyses import Analyses
from forecaster.sources.grids.noaa.blend import Blend, hours_ahead, runs_before
from forecaster.sources.grids.noaa.download import Downloader
from forecaster.sources.grids.noaa.files import ELEMENTS, Files
from forecaster.sources.grids.source import Connect, Download, GridStore, Wanted
from forecaster.sources.noaa import Noaa
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import NOAA_GRID, Geometry
from forecaster.weather.record import HOUR, start_of
from forecaster.weather.variables import RAIN

log = logging.getLogger(__name__)

# URMA is this many hours behind, so each night takes them from RTMA, and the next from URMA.
_RTMA_HOURS = 7
# A night finds this many days of rain rewritten: those that are 1, 2, 3, 5, 7 and 8 days old.
_REVISED_DAYS = 6
_HOURLY_TO, _THREE_HOURLY_TO = 48, 192


@dataclass(frozen=True)
class NoaaGrid:
    feed: Noaa
    name = Noaa.name
    credit = Noaa.credit

    def geometry(self) -> Geometry:
        return NOAA_GRID

    def own_land(self) -> None:
        return None

    def inspect(self, cells: Cells) -> None:
        return None

    def estimate(self, wanted: Wanted) -> Download:
        first = later = 0.0
        run = runs_before(wanted.now)[0]
        ahead = hours_ahead(run, wanted) if wanted.forecast_days else []
        steps = sum(end.hour % _step(end - run) == 0 for end in ahead)
        for name in ELEMENTS.keys() & wanted.first_days.keys():
            element, is_rain = ELEMENTS[name], name == RAIN.name
            forecast = element.forecast_bytes * (len(ahead) if is_rain else steps)
            past = (wanted.now - start_of(wanted.first_days[name])) // HOUR
            # The newest day's rain also comes from RTMA, for the cells that URMA still lacks.
            again = 24 * (_REVISED_DAYS + 1) if is_rain else _RTMA_HOURS
            first += forecast + element.analysis_bytes * past
            later += forecast + element.analysis_bytes * (24 + again)
        remark = "Its files cover the whole country, so a smaller region downloads no less."
        return Download(first, later, remark)

    def pull(self, wanted: Wanted, store: GridStore, connect: Connect) -> Iterator[str]:
        download = Downloader(store, wanted.cells, self.feed.connections, store.notes())
        with connect(self.feed) as client:
            files = Files(client, wanted.cells)
            yield from Analyses(self.feed, files, wanted, download.notes).pull(download)
            try:
                if wanted.forecast_days:
                    yield from Blend(self.feed, files, wanted, download).pull()
            except FeedError as error:
                download.causes.append(str(error))
            yield from dict.fromkeys(download.causes)
            if client.ignores_ranges:
                log.warning(
                    "%s: the server or a proxy ignores byte ranges, so several times as much was "
                    "downloaded as is needed.",
                    self.name,
                )


def _step(lead: timedelta) -> int:
    return 1 if lead <= _HOURLY_TO * HOUR else 3 if lead <= _THREE_HOURLY_TO * HOUR else 6
