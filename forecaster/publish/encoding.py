"""JSON as the site's files hold it."""

import orjson

_OPTIONS = orjson.OPT_UTC_Z | orjson.OPT_OMIT_MICROSECONDS | orjson.OPT_SERIALIZE_NUMPY


def to_json(content: object) -> bytes:
    """NaN becomes null. Arrays must be contiguous."""
    return orjson.dumps(content, option=_OPTIONS)
