"""Replies that are hashed and compressed once, however many people ask for them.

Starlette's StaticFiles and GZipMiddleware compress anew for each request, which is too slow for a
nation's feed (docs/performance.md).
"""

import asyncio
import gzip
import hashlib
import mimetypes
import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from stat import S_ISREG
from typing import Any, Generic, TypeVar

from fastapi import HTTPException, Request, Response
from starlette.types import Receive, Scope, Send

from forecaster.publish.feed import GEOJSON

_SMALLEST_TO_COMPRESS = 500
# No part starts with a dot, which rules out `..` and files that are still being written.
_PUBLISHED_NAME = re.compile(r"\w[\w.~-]*(/\w[\w.~-]*)*", re.ASCII)
_PIECE = 256 * 1024
_FILES_KEPT = 1024
_MEDIA_TYPES = {".geojson": "application/geo+json", ".js": "text/javascript"}

Value = TypeVar("Value")


class _InPieces(Response):
    """Each piece waits for the last to go, so a reader who stalls holds no copy of a large file."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = {"type": "http.response.start", "status": self.status_code}
        await send(start | {"headers": self.raw_headers})
        body = memoryview(self.body)
        for at in range(0, len(body) or 1, _PIECE):
            piece, more = body[at : at + _PIECE], at + _PIECE < len(body)
            await send({"type": "http.response.body", "body": piece, "more_body": more})


@dataclass(frozen=True)
class Content:
    body: bytes
    media_type: str
    etag: str
    compressed: bytes | None

    @classmethod
    def of(cls, body: bytes, media_type: str) -> "Content":
        worth_it = len(body) >= _SMALLEST_TO_COMPRESS and not media_type.startswith("image/png")
        etag = f'W/"{hashlib.sha256(body).hexdigest()[:32]}"'
        return cls(body, media_type, etag, gzip.compress(body, 5, mtime=0) if worth_it else None)

    def reply(self, request: Request) -> Response:
        # "no-cache" makes a browser ask each time, so nobody is shown yesterday's risk as today's.
        headers = {
            "ETag": self.etag,
            "Cache-Control": "no-cache",
            "Vary": "Accept-Encoding",
            "X-Content-Type-Options": "nosniff",
        }
        if self.etag.removeprefix("W/") in request.headers.get("If-None-Match", ""):
            return Response(status_code=304, headers=headers)
        if self.compressed and "gzip" in request.headers.get("Accept-Encoding", ""):
            headers["Content-Encoding"] = "gzip"
            return _InPieces(self.compressed, headers=headers, media_type=self.media_type)
        return _InPieces(self.body, headers=headers, media_type=self.media_type)


class Cached(Generic[Value]):
    """A value that is made once for each version of its source. Nobody gets an earlier one."""

    def __init__(self) -> None:
        self._kept: tuple[Hashable, Value] | None = None
        self._making = asyncio.Lock()

    async def get(self, version: Hashable, make: Callable[[], Value]) -> Value:
        async with self._making:
            if self._kept is None or self._kept[0] != version:
                self._kept = version, await asyncio.to_thread(make)
            return self._kept[1]


class SiteFiles:
    """The published files. Nothing outside their folder, and nothing half written, is served."""

    def __init__(self, site: Path) -> None:
        self._site = site
        self._cached = lru_cache(_FILES_KEPT)(lambda name: Cached[Content]())
        self._parsed: dict[Hashable, Cached[Any]] = {}

    async def get(self, name: str) -> Content:
        with suppress(OSError):
            path = self._site / name
            if _PUBLISHED_NAME.fullmatch(name) and S_ISREG((stat := path.stat()).st_mode):
                version = stat.st_ino, stat.st_mtime_ns, stat.st_size
                return await self._cached(name).get(version, lambda: _read(path))
        if not (self._site / GEOJSON).exists():
            raise HTTPException(503, "Nothing is published yet: the first run has not finished.")
        raise HTTPException(404)

    async def parsed(self, name: str, parse: Callable[[Content], Value]) -> Value:
        """A file as `parse` reads it. All who ask share one reading of each version."""
        content = await self.get(name)
        cached: Cached[Value] = self._parsed.setdefault((name, parse), Cached())
        return await cached.get(content.etag, lambda: parse(content))


def _read(path: Path) -> Content:
    media_type = _MEDIA_TYPES.get(path.suffix) or mimetypes.guess_type(path)[0]
    return Content.of(path.read_bytes(), media_type or "application/octet-stream")
