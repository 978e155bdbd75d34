"""JSON as the site's files hold it."""

from pathlib import Path
from typing import Any

import orjson

_OPTIONS = orjson.OPT_UTC_Z | orjson.OPT_OMIT_MICROSECONDS | orjson.OPT_SERIALIZE_NUMPY


def to_json(content: object) -> bytes:
    """NaN becomes null. Arrays must be contiguous."""
    return orjson.dumps(content, option=_OPTIONS)


def as_script(path: str, json: bytes) -> bytes:
    """The same as a script, the only data that a page opened straight from disk may load."""
    return b"forecasterData(%b,%b);\n" % (to_json(path), json)


def from_script(script: bytes) -> Any:
    """The content that `as_script` wrapped."""
    return orjson.loads(script.partition(b",")[2].removesuffix(b");\n"))


def read_script(file: Path) -> Any:
    return from_script(file.read_bytes())
