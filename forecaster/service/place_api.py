"""The API's answer for a point. It reads what is stored, so a visitor never causes a download."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from forecaster.errors import InputError, ServiceError
from forecaster.nightly.place import StoredGrid, seen_at, site_at
from forecaster.publish.encoding import to_json
from forecaster.publish.feed import GEOJSON
from forecaster.publish.place import edition_for, place_file
from forecaster.service.api import PREFIX, Responses
from forecaster.service.content import Content, SiteFiles
from forecaster.service.feed_index import FeedIndex
from forecaster.service.work_queue import QueueFull, WorkQueue
from forecaster.settings.config import Config
from forecaster.settings.diseases import chosen_diseases, load_diseases
from forecaster.settings.setup import Setup
from forecaster.settings.varieties import read_varieties
from forecaster.store.folder import DataFolder
from forecaster.store.grid_risk import last_written

log = logging.getLogger(__name__)

MOST_WAITING = 40
_NEAREST_SITES = 3
Cell = Annotated[str | None, Field(max_length=40)]


class Point(BaseModel):
    """A field, in the words of the sites file. What is left out is unknown."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)
    crop: Cell = Field(None, description="By default, both wheat and maize.")
    variety: Cell = None
    previous_crop: Cell = None
    stage: Cell = Field(None, description="Its growth stage today, such as `boot` or `V10`.")
    wheat_type: Cell = None
    resistance: Cell = None
    corn_residue: Cell = None
    flowering: Cell = None
    planting: Cell = None
    emergence: Cell = None
    sprayed: Cell = None
    irrigated: Cell = None
    row_spacing: Cell = None


class _Points:
    def __init__(self, config: Callable[[], Config], path: Path, folder: DataFolder) -> None:
        self._config, self._path, self._folder = config, path, folder
        self._setup = lru_cache(maxsize=1)(self._read_setup)

    def answer(self, point: Point) -> Content | None:
        """None where no grid covers it."""
        setup = self._setup(last_written(self._folder.path))
        if (grid := StoredGrid.last_run(setup.config, self._folder)) is None:
            if setup.config.grid:
                raise HTTPException(503, "The grid has no results yet.")
            return None
        north, east = point.latitude, point.longitude
        if (cell := grid.cell_at(north, east)) is None:
            return None
        settings = point.model_dump(exclude={"latitude", "longitude", "stage"}, exclude_none=True)
        varieties = setup.config.varieties if point.variety else None
        try:
            site = site_at(f"{north:g}, {east:g}", north, east, settings, setup.diseases, varieties)
            site = seen_at(site, point.stage, grid.now) if point.stage else site
        except InputError as error:
            # Raises again if the fault is the table's: that is the server's, and names the file.
            read_varieties(varieties)
            raise HTTPException(422, str(error)) from None
        setup = replace(setup, diseases=[d for d in setup.diseases if d.about.fits(site)])
        found = grid.risk_at(site, cell, setup.diseases)
        file = place_file(edition_for(setup, found.kind, found.as_of), found.detail, found.credits)
        return Content.of(to_json(file), "application/json")

    def _read_setup(self, run: object) -> Setup:
        """Once for each run of the grid, which is when an edit to the config takes effect."""
        config, problems = self._config(), list[str]()
        known = load_diseases(self._path, config, problems)
        diseases = chosen_diseases(self._path, config, known, problems)
        if problems:
            raise InputError(*problems)
        return Setup(self._path.parent, config, diseases, ())


def place_api(
    config: Callable[[], Config], path: Path, folder: DataFolder, files: SiteFiles
) -> APIRouter:
    """`config` gives the latest valid version of the file at `path`."""
    router = APIRouter(prefix=PREFIX, tags=["Risk"])
    points = _Points(config, path, folder)
    queue = WorkQueue(MOST_WAITING)
    responses: Responses = {
        404: {"description": "No grid covers the point. `nearest_sites` lists the public ones."},
        429: {"description": "Too many points are being asked for."},
        503: {"description": "No run has finished yet."},
    }

    @router.head("/at", include_in_schema=False)
    @router.get("/at", responses=responses)
    async def at(request: Request, point: Annotated[Point, Query()]) -> Response:
        """Today's risk at any point of the grid, with the keys of a site's detail."""
        try:
            found = await queue.run(partial(points.answer, point))
        except QueueFull:
            raise HTTPException(429, "Too many points at once.", {"Retry-After": "2"}) from None
        except (InputError, ServiceError, OSError) as error:
            # Its words may name the server's files.
            log.warning("%s", error)
            raise HTTPException(503, "The grid cannot be read.") from None
        if found:
            return found.reply(request)
        feed = await files.parsed(GEOJSON, FeedIndex)
        nearest = await asyncio.to_thread(
            feed.nearest, point.latitude, point.longitude, _NEAREST_SITES
        )
        body = {"detail": "No grid covers that point.", "nearest_sites": nearest}
        return Response(to_json(body), 404, media_type="application/json")

    return router
