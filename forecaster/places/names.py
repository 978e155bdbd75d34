"""The spellings of a name that count as the same."""

import re
import unicodedata

SHORT_FORMS = {"saint": "st", "sainte": "ste", "fort": "ft", "mount": "mt", "co": "county"}
PLAIN_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th"}
PLAIN_LETTERS["\N{LATIN SMALL LETTER DOTLESS I}"] = "i"
"""Those that are not a plain letter with an accent."""

_PLAIN = str.maketrans(PLAIN_LETTERS)


def words_of(name: str) -> list[str]:
    """Without case, accents or punctuation: "Saint-Étienne" gives "st" and "etienne"."""
    letters = unicodedata.normalize("NFKD", name).lower().translate(_PLAIN)
    bare = "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Lm"))
    return [SHORT_FORMS.get(word, word) for word in re.findall(r"[^\W_]+", bare)]


def key_of(name: str) -> str:
    """Without spaces too, since people write both La Moure and LaMoure."""
    return "".join(words_of(name))
