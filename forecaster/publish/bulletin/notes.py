"""Specialists' notes as a bulletin shows them."""

import hashlib
from collections.abc import Collection, Iterable, Sequence

from forecaster.publish.bulletin.blocks import Part
from forecaster.publish.bulletin.words import NAME_LENGTH
from forecaster.publish.mail.text import one_line
from forecaster.settings.notes import MAX_TEXT_LENGTH, Note
from forecaster.words import day_and_month, some_of

MOST_NOTES = 10
_MOST_TEXT = 3 * MAX_TEXT_LENGTH


def note_key(note: Note) -> str:
    """A note for several regions has one key. One whose text is edited is a new note."""
    return hashlib.sha256(f"{note.author}\n{note.date}\n{note.text}".encode()).hexdigest()[:16]


def notes_that_fit(notes: Sequence[Note], told: Collection[str] = ()) -> list[Note]:
    """Those for which there is room: first the ones not yet told, then the newest."""
    lengths: dict[str, int] = {}
    for note in sorted(notes, key=lambda note: note_key(note) in told):
        if len(lengths) < MOST_NOTES and sum(lengths.values()) + len(note.text) <= _MOST_TEXT:
            lengths[note_key(note)] = len(note.text)
    return [note for note in notes if note_key(note) in lengths]


def note_parts(notes: Iterable[Note]) -> list[Part]:
    alike: dict[str, list[Note]] = {}
    for note in notes:
        alike.setdefault(note_key(note), []).append(note)
    parts = []
    for same in alike.values():
        first, regions = same[0], [one_line(note.region, NAME_LENGTH) for note in same]
        where = f", for {some_of(regions)}" * all(regions)
        signature = f"{one_line(first.author, NAME_LENGTH)}, {day_and_month(first.date)}{where}"
        paragraphs = list(filter(None, map(one_line, first.text.splitlines())))
        parts.append(Part(signature, paragraphs, is_quoted=True))
    return parts
