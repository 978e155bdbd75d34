"""Replies that are hashed and compressed once, however many people ask for them."""

import gzip
import hashlib
import mimetypes
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock

from fastapi import HTTPException, Request, Response

_SMALLEST_TO_COMPRESS = 500
_LARGE = 200_000
_MEDIA_TYPES = {".geojson": "application/geo+json", ".js": "text/javascript"}
# Without it, every request that meets a newly published file would compress it again.
_large_work = Lock()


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


def site_file(site: Path, name: str) -> Content:
    """A published file. Nothing outside the site's folder, and nothing half written, is served."""
    try:
        path = (site / name).resolve()
        parts = path.relative_to(site.resolve()).parts
        if path.is_file() and not any(part.startswith(".") for part in parts):
            stat = path.stat()
            edition = stat.st_ino, stat.st_mtime_ns, stat.st_size
            if stat.st_size < _LARGE:
                return _small_file(path, edition)
            with _large_work:
                return _large_file(path, edition)
    except (OSError, ValueError):
        pass
    if not (site / "risk.geojson").exists():
        raise HTTPException(503, "Nothing is published yet: the first run has not finished.")
    raise HTTPException(404)


def _read(path: Path, edition: tuple[int, int, int]) -> Content:
    media_type = _MEDIA_TYPES.get(path.suffix) or mimetypes.guess_type(path)[0]
    return Content.of(path.read_bytes(), media_type or "application/octet-stream")


_small_file = lru_cache(maxsize=256)(_read)
_large_file = lru_cache(maxsize=12)(_read)
