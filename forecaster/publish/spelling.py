"""What the map's search takes for the same: plain and marked letters, short forms, and states."""

import re
import unicodedata
from functools import cache
from typing import Any

from forecaster.places.gazetteer import coded_regions
from forecaster.places.names import PLAIN_LETTERS, SHORT_FORMS

# As far as the end of the phonetic alphabet, from which African languages take letters.
_LATIN = range(0xC0, 0x2B0)
_MARKED = re.compile(r"LATIN SMALL LETTER (?:OPEN |AFRICAN )?([A-Z])\b")


@cache
def spelling() -> dict[str, Any]:
    return {
        "plain_letters": _marked_letters() | {"ŋ": "n", "ə": "e"} | PLAIN_LETTERS,
        "short_forms": SHORT_FORMS,
        "states": [region.names for region in coded_regions()],
    }


def _marked_letters() -> dict[str, str]:
    """Those with a stroke or a hook, such as ħ, which Unicode does not take apart."""
    whole = (letter for letter in map(chr, _LATIN) if not unicodedata.decomposition(letter))
    named = {letter: _MARKED.match(unicodedata.name(letter)) for letter in whole}
    return {letter: found[1].lower() for letter, found in named.items() if found}
