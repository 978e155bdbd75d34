"""Time zones as users and files name them."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from forecaster.sources.readings import HOUR_S
from forecaster.tables.names import quoted
from forecaster.tables.numbers import MINUS_SIGNS

_ABBREVIATIONS = (
    {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "BRT": -3, "AKST": -9, "AKDT": -8}
    | {"EST": -5, "CST": -6, "MST": -7, "PST": -8}
    | {"EDT": -4, "CDT": -5, "MDT": -6, "PDT": -7}
)
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-]) ?([01]?[0-9])(?::?([0-5][0-9])|(\.(?:0+|50?|75)))?")
_IN_A_NAME = re.compile(
    rf"(?<![A-Z])(?:(?:UTC|GMT) ?[+-] ?[0-9][0-9:.]*|{'|'.join(_ABBREVIATIONS)})(?![A-Z])"
)
# R and other tools turn GMT-04:00 into GMT.04.00, which is no more UTC than it was.
_SIGN_LOST = re.compile(r"(?:UTC|GMT)[ ._]*(?:0?[1-9]|1[0-4])[ ._:]?[034][05](?![0-9])")
_PLACE = re.compile(
    r"\b(America|Asia|Africa|Australia|Atlantic|Europe|Indian|Pacific|US|Canada|Etc)/[A-Z][\w/+-]+"
)
_STANDARD_TIME = re.compile(r"(?<![A-Z])(LST|LOCAL.?STANDARD)(?![A-Z])")
_CHANGING: dict[tuple[str, ...], str] = {
    ("EDT", "EST"): "America/New_York",
    ("CDT", "CST"): "America/Chicago",
    ("MDT", "MST"): "America/Denver",
    ("PDT", "PST"): "America/Los_Angeles",
    ("AKDT", "AKST"): "America/Anchorage",
    ("CEST", "CET"): "Europe/Berlin",
}
MAX_OFFSET_S = 14 * HOUR_S


def offset_named(text: str) -> int | None:
    """The seconds east of UTC in `Z`, `-05:00`, `GMT+2` or `CST`."""
    text = text.strip().upper().translate(MINUS_SIGNS)
    if text in _ABBREVIATIONS:
        return _ABBREVIATIONS[text] * HOUR_S
    if not (match := _OFFSET.fullmatch(text)):
        return None
    seconds = int(float(match[2] + (match[4] or "")) * HOUR_S) + int(match[3] or 0) * 60
    return None if seconds > MAX_OFFSET_S else seconds * int(match[1] + "1")


def fixed_zone(seconds: float) -> tzinfo:
    return timezone(timedelta(seconds=seconds))


def parse_zone(name: str) -> tzinfo:
    """America/Chicago in any letter case, or a fixed offset. Raises ValueError otherwise."""
    if (seconds := offset_named(name)) is not None:
        return fixed_zone(seconds)
    key = name.strip().replace(" ", "_")
    try:
        return ZoneInfo(key)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        if known := [zone for zone in available_timezones() if zone.lower() == key.lower()]:
            return ZoneInfo(known[0])
    raise ValueError(
        f"{quoted(name)} is not a time zone; give one such as America/Chicago, UTC or UTC-6"
    )


def zone_in_name(name: str) -> tzinfo | None:
    """The zone in a column's name, as in `Date Time, GMT-04:00` or `time_utc`."""
    if place := _PLACE.search(name):
        try:
            return parse_zone(place[0])
        except ValueError:
            return None
    if _SIGN_LOST.search(name.upper()):
        return None
    named = {word.rstrip(".:") for word in _IN_A_NAME.findall(name.upper().translate(MINUS_SIGNS))}
    if changing := _CHANGING.get(tuple(sorted(named))):
        return ZoneInfo(changing)
    offsets = set(map(offset_named, named))
    seconds = offsets.pop() if len(offsets) == 1 else None
    return None if seconds is None else fixed_zone(seconds)


def says_standard_time(text: str) -> bool:
    return bool(_STANDARD_TIME.search(text.upper()))
