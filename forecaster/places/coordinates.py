"""A latitude and longitude as people type them."""

import re

from forecaster.errors import InputError
from forecaster.places.place import Place

_DEGREES = r"([+-]?(?:\d+\.?\d*|\.\d+))\s*°?"
_PAIR = re.compile(
    rf"\(?\s*{_DEGREES}(?:\s*([NS]))?(?:\s*[,;/]\s*|\s+|(?<=[NS])){_DEGREES}\s*([EW])?\s*\)?",
    re.IGNORECASE,
)


def point_in(text: str) -> Place | None:
    """From "46.92,-96.81" or "46.92 N 96.81 W"; None for anything else."""
    found = _PAIR.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))
    if not found:
        return None
    latitude, longitude = _signed(text, found[1], found[2]), _signed(text, found[3], found[4])
    if abs(latitude) > 90:
        raise InputError(
            f"{text!r}: a latitude is from -90 to 90. It comes first, as in 46.92,-96.81."
        )
    if abs(longitude) > 180:
        raise InputError(f"{text!r}: a longitude is from -180 to 180, and negative in the west.")
    return Place(f"{latitude:.10g}, {longitude:.10g}", latitude, longitude)


def _signed(text: str, number: str, side: str | None) -> float:
    if side and number.startswith("-"):
        raise InputError(f"{text!r}: give either a minus sign or {side.upper()}, not both.")
    return -float(number) if side and side in "SsWw" else float(number)
