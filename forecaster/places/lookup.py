"""From what a person types to one place."""

from collections.abc import Callable, Sequence

from forecaster.errors import InputError
from forecaster.places.coordinates import point_in
from forecaster.places.gazetteer import keys_beginning, places_keyed, region_of
from forecaster.places.names import key_of, words_of
from forecaster.places.place import Place

LONGEST_TEXT = 200
_MOST_LISTED = 12
_MOST_SUGGESTED = 5
_LEAST_LIKENESS = 80
_HOW = 'Give a town and its state or country, as in "Casselton, ND", or coordinates: 46.92,-96.81.'


class AmbiguousPlace(InputError):
    """Several places have the name. `candidates` holds them all, the largest first."""

    def __init__(self, text: str, candidates: Sequence[Place]) -> None:
        lines = [f"  {p.label} ({p.latitude:g},{p.longitude:g})" for p in candidates]
        if len(lines) > _MOST_LISTED:
            lines[_MOST_LISTED:] = [f"  and {len(lines) - _MOST_LISTED} more"]
        head = f"{text!r} could be {len(candidates)} places. Give one in full, or its coordinates:"
        super().__init__("\n".join([head, *lines]))
        self.candidates = tuple(candidates)


def find_place(text: str, served: Callable[[Place], bool] | None = None) -> Place:
    """The place at "46.92,-96.81", or named "Casselton, ND", "Cass County ND" or "Carlow, Ireland".

    Of several with the name, those that are `served` come first, such as those on the office's
    grid. If more than one is left it raises `AmbiguousPlace`: size never decides, since advice for
    the wrong town is worse than a question. Anything else that names no place is an `InputError`.
    """
    if len(text) > LONGEST_TEXT:
        raise InputError(f"A place is at most {LONGEST_TEXT} characters long. {_HOW}")
    if point := point_in(text):
        return point
    readings = _readings(text)
    found = _first_match(readings, places_keyed)
    # "Cass, ND" is no town, so it can only mean the county.
    found = found or _first_match(readings, lambda key: places_keyed(f"{key}county"))
    if not found:
        raise InputError(f"No town or county is known as {text!r}. {_hint(readings)}{_HOW}")
    found = [place for place in found if served and served(place)] or found
    if len(found) > 1:
        raise AmbiguousPlace(text, _largest_first(found))
    return found[0]


def _readings(text: str) -> list[tuple[str, str]]:
    """Each way to part the text into a name and where it is, as keys: the longest name first."""
    name, comma, rest = text.partition(",")
    if comma:
        return [(key_of(name), key_of(rest)), (key_of(text), "")]
    words = words_of(text)
    return [("".join(words[:n]), "".join(words[n:])) for n in range(len(words), 0, -1)]


def _first_match(
    readings: Sequence[tuple[str, str]], named: Callable[[str], list[Place]]
) -> list[Place]:
    for name, where in readings:
        places = named(name) if name else []
        # A state goes before a country, so CA is California and IN is Indiana where both fit.
        for spellings in (_region_spellings, _country_spellings):
            if found := [place for place in places if not where or where in spellings(place)]:
                return found
    return []


def _region_spellings(place: Place) -> set[str]:
    countries = ["", *_country_spellings(place)]
    return {key_of(name) + country for name in region_of(place).names for country in countries}


def _country_spellings(place: Place) -> set[str]:
    return set(map(key_of, region_of(place).country_names))


def _hint(readings: Sequence[tuple[str, str]]) -> str:
    """Names that are spelt nearly so in the right region, or else the same name elsewhere."""
    from rapidfuzz import fuzz, process

    def spelt_like(key: str) -> list[Place]:
        alike = process.extract(
            key, list(keys_beginning(key[0])), scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS
        )
        return [place for other, _, _ in alike for place in _largest_first(places_keyed(other))]

    placed = [reading for reading in readings[:4] if reading[1]]
    anywhere = [(name, "") for name, _ in readings[:4]]
    near = (
        _first_match(placed, spelt_like)
        or _largest_first(_first_match(anywhere, places_keyed))
        or _first_match(anywhere[:1], spelt_like)
    )
    labels = list(dict.fromkeys(place.label for place in near))[:_MOST_SUGGESTED]
    return f"Did you mean {'; '.join(labels)}? " if labels else ""


def _largest_first(places: Sequence[Place]) -> list[Place]:
    return sorted(places, key=lambda place: (-place.population, place.label))
