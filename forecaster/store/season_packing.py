"""A season's record as JSON. What is empty is left out, so a site may gain attributes."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from datetime import tzinfo
from functools import cache
from hashlib import blake2b
from operator import attrgetter
from typing import Any
from zoneinfo import ZoneInfo

import orjson
from pydantic import TypeAdapter

from forecaster.crops import Rating, ScoutingVisit, Spraying, StageReport
from forecaster.risk.site import Site
from forecaster.store.season_record import Observation, SeasonRecord

_FIELDS = {field.name: field for field in fields(Site) if field.name not in ("id", "row")}
_values_of = attrgetter(*_FIELDS)
# Stored rows name these, so none may ever change.
_KINDS = {"count": ScoutingVisit, "stage": StageReport, "spray": Spraying, "rating": Rating}
_KIND_NAMES = {kind: name for name, kind in _KINDS.items()}


def fingerprint(site: Site, season: int) -> bytes:
    """Of all that the sheets say of a site, as read in this season."""
    return blake2b(_json((season, _values_of(site))), digest_size=8).digest()


def pack(record: SeasonRecord) -> str:
    given = zip(_FIELDS.values(), _values_of(record.facts), strict=True)
    content = {field.name: value for field, value in given if value != field.default}
    for name, reports in (("listed", record.listed), ("kept", record.kept)):
        if reports:
            content[name] = [(_KIND_NAMES[type(seen)], seen) for seen in reports]
    return _json(content).decode()


def unpack(site: str, season: int, packed: str, assumed: bool) -> SeasonRecord:
    content = orjson.loads(packed)
    listed, kept = (_reports(content.pop(name, ())) for name in ("listed", "kept"))
    zone = ZoneInfo(content.pop("zone"))
    facts = {name: _reader(name)(value) for name, value in content.items()}
    return SeasonRecord(season, Site(id=site, zone=zone, **facts), listed, kept, assumed)


def _reports(packed: Sequence[tuple[str, object]]) -> tuple[Observation, ...]:
    return tuple(_reader(kind)(seen) for kind, seen in packed)


@cache
def _reader(name: str) -> Callable[[object], Any]:
    """For a kind of report, or an attribute of a site."""
    type_: Any = _KINDS.get(name) or _FIELDS[name].type
    return TypeAdapter(type_).validator.validate_python


def _json(content: object) -> bytes:
    return orjson.dumps(content, default=_plain)


def _plain(value: frozenset[str] | tzinfo) -> object:
    return sorted(value) if isinstance(value, frozenset) else str(value)
