"""The examples in `/openapi.json`. They are this server's own replies, so they never go stale."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any
from urllib.parse import quote, urlencode

import orjson
from fastapi import FastAPI, HTTPException, Request, Response
from starlette.routing import Route
from starlette.types import Message

from forecaster.publish.encoding import from_script, to_json
from forecaster.publish.feed import GEOJSON
from forecaster.publish.surface.summary import FOLDER as SURFACE
from forecaster.service.api import PREFIX
from forecaster.service.content import Content, SiteFiles
from forecaster.service.feed_index import FeedIndex

_NO_SITE = "no-such-site"
_AT_SEA = {"latitude": 0, "longitude": 0}

Query = Mapping[str, object]


def show_examples(app: FastAPI, files: SiteFiles) -> None:
    """FastAPI's own route keeps one document for good, and drops every null from an example."""
    kept: dict[str, Content] = {}

    async def document(request: Request) -> Response:
        try:
            feed = await files.parsed(GEOJSON, FeedIndex)
        except HTTPException:
            return Response(to_json(app.openapi()), media_type="application/json")
        if feed.etag not in kept:
            described = await _with_examples(app, feed.first_site, await _point_on_grid(files))
            kept.clear()
            kept[feed.etag] = Content.of(to_json(described), "application/json")
        return kept[feed.etag].reply(request)

    app.router.routes.insert(0, Route(str(app.openapi_url), document))


async def _point_on_grid(files: SiteFiles) -> Query | None:
    try:
        areas = from_script((await files.get(f"{SURFACE}/areas.js")).body)["areas"]
    except HTTPException:
        return None
    return next(({"latitude": area[3], "longitude": area[4]} for area in areas), None)


async def _with_examples(app: FastAPI, site: str | None, point: Query | None) -> dict[str, Any]:
    described = deepcopy(app.openapi())
    detail = f"{PREFIX}/sites/{{site_id}}"
    requests: list[tuple[str, str, Query]] = [
        (f"{PREFIX}/risk", "", {"site": site or _NO_SITE}),
        *((detail, id_, {}) for id_ in (_NO_SITE, site) if id_),
        *((f"{PREFIX}/at", "", place) for place in (_AT_SEA, point) if place),
    ]
    for route, site_id, query in requests:
        path, search = route.format(site_id=site_id), urlencode(query)
        status, media_type, body = await _own_reply(app, path, search)
        address = f"{quote(path)}?{search}".removesuffix("?")
        example = {"summary": f"GET {address}", "value": orjson.loads(body)}
        response = described["paths"][route]["get"]["responses"][str(status)]
        response["content"] = {media_type: {"examples": {"latest": example}}}
    return described


async def _own_reply(app: FastAPI, path: str, query: str) -> tuple[int, str, bytes]:
    """Its status, media type and body. Nothing goes over the network."""
    sent: list[Message] = []

    async def receive() -> Message:
        return {"type": "http.request"}

    async def send(message: Message) -> None:
        sent.append(message)

    request = {"method": "GET", "path": path, "query_string": query.encode(), "headers": []}
    await app({"type": "http", **request}, receive, send)
    start, *pieces = sent
    media_type = dict(start["headers"])[b"content-type"].decode()
    return start["status"], media_type, b"".join(piece["body"] for piece in pieces)
