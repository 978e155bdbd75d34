"""The read-only API. It reads only what was published, so it can give away nothing private."""

import re
from functools import lru_cache
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response

from forecaster.publish.feed import GEOJSON
from forecaster.publish.links import detail_path
from forecaster.service.content import Cached, Content, SiteFiles
from forecaster.service.feed_index import FeedIndex, Filters

PREFIX = "/api/v1"
_NAMED_FILE = re.compile(r"/((?:sites|weather)/[^/]+\.json)$")

Responses = dict[int | str, dict[str, Any]]


def api(files: SiteFiles) -> APIRouter:
    router = APIRouter(prefix=PREFIX, tags=["Risk"])
    replies = lru_cache(maxsize=16)(lambda filters: Cached[Content]())

    @router.head("/risk", include_in_schema=False)
    @router.get("/risk", responses=_described_by("risk", "application/geo+json"))
    async def risk(request: Request, filters: Annotated[Filters, Query()]) -> Response:
        """Today's risk as GeoJSON, with one feature for each public site."""
        if not request.query_params:
            return (await files.get(GEOJSON)).reply(request)
        feed = await files.parsed(GEOJSON, FeedIndex)
        if unknown := set(filters.disease) - set(feed.diseases):
            raise HTTPException(422, f"No such disease: {min(unknown)}. Known: {feed.diseases}")
        found = await replies(filters).get(feed.etag, lambda: feed.filtered(filters))
        return found.reply(request)

    absent: Responses = {404: {"description": "No public site has that id."}}

    @router.head("/sites/{site_id:path}", include_in_schema=False)
    @router.get("/sites/{site_id:path}", responses=_described_by("site") | absent)
    async def site_detail(request: Request, site_id: str) -> Response:
        """One site in detail: its reasons, other flowering dates and cultivars, and its history.

        The paths `detail` and `weather` can be resolved against the address of the reply that
        holds them, or against the map's.
        """
        names = [detail_path(site_id), *_NAMED_FILE.findall(f"/sites/{site_id}")]
        for name in names:
            try:
                return (await files.get(name)).reply(request)
            except HTTPException as error:
                if error.status_code != 404:
                    raise
        raise HTTPException(404, absent[404]["description"])

    return router


def _described_by(schema: str, media_type: str = "application/json") -> Responses:
    return {
        200: {
            "description": f"See [its JSON Schema](schema/{schema}.json).",
            "content": {media_type: {}},
        },
        304: {"description": "Unchanged since the `ETag` sent in `If-None-Match`."},
        503: {"description": "No run has finished yet."},
    }
