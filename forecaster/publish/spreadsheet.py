"""Keeping users' text as text in a spreadsheet."""

import re

_FORMULA = re.compile(r"(?!-\d+\Z)\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")
# An xlsx file cannot hold these at all.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def safe_cell(text: str) -> str:
    """Text for a CSV or xlsx cell. An apostrophe goes before what could be run as a formula."""
    if not text.isprintable():
        text = _CONTROL.sub(" ", text)
    return f"'{text}" if _FORMULA.match(text) else text
