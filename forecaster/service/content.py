"""Replies that are hashed and compressed once, however many people ask for them."""

import asyncio
import gzip
import hashlib
import mimetypes
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from stat import S_ISREG

from fastapi import HTTPException, Request, Response

from forecaster.publish.feed import GEOJSON

_SMALLEST_TO_COMPRESS = 500
# No part starts with a dot, which rules out `..` and files that are still being written.
_PUBLISHED_NAME = re.compile(r"\w[\w.~-]*(/\w[\w.~-]*)*", re.ASCII)
_LARGE = 200_000
_MEDIA_TYPES = {".geojson": "application/geo+json", ".js": "text/javascript"}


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
            return Response(self.compressed, headers=headers, media_type=self.media_type)
        return Response(self.body, headers=headers, media_type=self.media_type)


Edition = tuple[int, int, int]


class SiteFiles:
    """The published files. Nothing outside their folder, and nothing half written, is served."""

    def __init__(self, site: Path) -> None:
        self._site = site
        self._small = lru_cache(maxsize=256)(_read)
        self._large: dict[Path, tuple[Edition, Content]] = {}
        # Without it, every request that meets a new edition would compress it again.
        self._reading = asyncio.Lock()

    async def get(self, name: str) -> Content:
        with suppress(OSError):
            path = self._site / name
            if _PUBLISHED_NAME.fullmatch(name) and S_ISREG((stat := path.stat()).st_mode):
                edition = stat.st_ino, stat.st_mtime_ns, stat.st_size
                if stat.st_size < _LARGE:
                    return self._small(path, edition)
                return self._kept(path, edition) or await self._read_large(path, edition)
        if not (self._site / GEOJSON).exists():
            raise HTTPException(503, "Nothing is published yet: the first run has not finished.")
        raise HTTPException(404)

    def _kept(self, path: Path, edition: Edition) -> Content | None:
        kept_edition, content = self._large.get(path, (None, None))
        return content if kept_edition == edition else None

    async def _read_large(self, path: Path, edition: Edition) -> Content:
        # One request waits for a new edition. For that moment, the others get the one before.
        if self._reading.locked() and path in self._large:
            return self._large[path][1]
        async with self._reading:
            content = self._kept(path, edition) or await asyncio.to_thread(_read, path, edition)
            self._large = {other: kept for other, kept in self._large.items() if other.exists()}
            self._large[path] = edition, content
            return content


def _read(path: Path, edition: Edition) -> Content:
    media_type = _MEDIA_TYPES.get(path.suffix) or mimetypes.guess_type(path)[0]
    return Content.of(path.read_bytes(), media_type or "application/octet-stream")
