"""The office's own table of variety ratings, which is often a variety guide as it was published."""

import difflib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from forecaster.crops import DURUM, SMALL_GRAINS, WHEAT, Resistance, WheatType, crop_named
from forecaster.errors import InputError
from forecaster.settings.crop_words import RESISTANCE, SCORE_QUESTION, Grain, grain_named, is_score
from forecaster.tables import Column, Table, Text, read_header, read_table
from forecaster.tables.kinds import NO_VALUE, Habits
from forecaster.tables.names import key_of, quoted
from forecaster.words import some_of

# Headings, the surest first.
_NAME = ("variety", "cultivar", "variety name", "cultivar name", "name", "entry", "line")
_GRAIN = ("crop", "species", "wheat type", "class", "market class", "wheat class", "type", "habit")
_RATING = ("resistance", "resist", "fhb|scab|fusarium|head ?blight", "rating", "reaction")
_FOOTNOTE = re.compile(r"\[[^\]]{0,9}\]|\(\d\)|[®™¹²³⁴⁵⁶⁷⁸⁹⁰]")
_NOT_RATED = NO_VALUE | {"nr", "nd", "?", "not rated", "unknown"}


@dataclass(frozen=True, slots=True)
class Variety:
    """One row of the table."""

    name: str
    row: int
    grain: Grain
    rating: str
    """As it is written."""

    @property
    def resistance(self) -> Resistance | None:
        return _class_of(self.rating)


@dataclass(frozen=True, slots=True)
class Finding:
    """What the table says of a field's variety."""

    name: str
    grain: Grain = field(default_factory=Grain)
    resistance: Resistance | None = None
    doubt: str = ""
    """Why there is no class, or no sure one."""
    is_fault: bool = False
    """The doubt comes of a mistake, and not of a variety that nobody has rated."""


@dataclass(frozen=True)
class Varieties:
    path: Path | None = None
    """None where the office has no table."""
    by_key: Mapping[str, Sequence[Variety]] = field(default_factory=dict)
    _found: dict[tuple[str, Grain], Finding] = field(default_factory=dict, compare=False)

    def find(self, name: str, grown: Grain) -> Finding:
        """`grown` is what the field's own cells say. It tells apart varieties of one name."""
        if (name, grown) not in self._found:
            self._found[name, grown] = self._find(name, grown)
        return self._found[name, grown]

    def _find(self, name: str, grown: Grain) -> Finding:
        if self.path is None:
            return Finding(name, doubt="has no rating, since no config names a `varieties` table")
        named = self.by_key.get(_key(name), ())
        rows = [row for row in named if _may_be(row.grain.crop, grown.crop)]
        if not rows:
            other = f" as {grown.crop or 'a small grain'}" * bool(named)
            doubt = f"is not in {self.path.name}{other}{'' if named else self._hint(name)}"
            return Finding(name, doubt=doubt, is_fault=True)
        rows = [row for row in rows if row.grain.crop == grown.crop] or rows
        rows = [row for row in rows if row.grain.wheat_type is grown.wheat_type is not None] or rows
        where = f"{self.path.name}, row {some_of([str(row.row) for row in rows])}"
        crops = sorted({row.grain.crop for row in rows if row.grain.crop})
        types = sorted({row.grain.wheat_type for row in rows if row.grain.wheat_type})
        grain = Grain(crops[0] if len(crops) == 1 else None, types[0] if len(types) == 1 else None)
        classes = sorted({row.resistance for row in rows if row.resistance}, key=lambda c: c.rank)
        unread = [r.rating for r in rows if not (r.resistance or r.rating.casefold() in _NOT_RATED)]
        if unread:
            why = SCORE_QUESTION if is_score(unread[0]) else "is not one of VS, S, MS, MR"
            doubt = f"has the rating {quoted(unread[0])} in {where}, which {why}"
            return Finding(rows[0].name, grain, None, doubt, is_fault=True)
        if not classes:
            return Finding(rows[0].name, grain, doubt=f"is not rated in {where}")
        rivals = [" and ".join(said) for said in (crops, types, classes) if len(said) > 1]
        doubt = f"is both {rivals[0]} in {where}" if rivals else ""
        return Finding(rows[0].name, grain, classes[0], doubt, is_fault=bool(doubt))

    def _hint(self, name: str) -> str:
        """A near name is only offered: WB9590 and WB9719 are different wheats."""
        key = _key(name)
        # A brand's prefix is often left out, or added.
        close = [k for k in self.by_key if min(len(k), len(key)) > 3 and (k in key or key in k)]
        close = close or difflib.get_close_matches(key, self.by_key, n=1)
        return f" (did you mean {self.by_key[close[0]][0].name}?)" if close else ""


def read_varieties(path: Path | None) -> Varieties:
    """A guide's other columns are left alone. A row's faults count only once a field grows it."""
    if path is None:
        return Varieties()
    known = [Column(name, Text()) for name in (*_NAME, *_GRAIN, "resistance", "fhb", "scab")]
    header = [heading for heading in read_header(path, known) if not heading.startswith("#")]
    names, grains, ratings = (_headed(header, wanted) for wanted in (_NAME, _GRAIN, _RATING))
    if not names:
        raise InputError(f"{path}: the column variety is missing")
    if not ratings:
        raise InputError(f"{path}: no column is headed resistance, FHB or scab")
    columns = [Column(name, Text()) for name in dict.fromkeys((names[0], *grains, *ratings))]
    table = read_table(path, columns, others="ignore")
    table.raise_problems()
    by_key: dict[str, list[Variety]] = {}
    for row, name, rating, *kinds in table.by_row(names[0], _rated_in(table, ratings), *grains):
        if name and (key := _key(name)):
            grain = _grain(dict(zip(grains, kinds, strict=True)))
            by_key.setdefault(key, []).append(Variety(_bare(name), row, grain, rating or ""))
    return Varieties(path, by_key)


def _headed(header: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """A pattern may be anywhere in a heading. A plain name is all of it, but for a remark."""
    plain = {heading: key_of(_bare(heading).partition("(")[0]) for heading in header}
    return [
        heading
        for name in wanted
        for heading, key in plain.items()
        if (re.search(name, heading.casefold()) if "|" in name else key == key_of(name))
    ]


def _rated_in(table: Table, headings: Sequence[str]) -> str:
    """Of a guide's columns for head blight, such as index, DON and rating, the one with classes."""
    for wanted in _RATING:
        own = _headed(headings, [wanted])
        rated = [name for name in own if any(_class_of(cell or "") for cell in table[name])]
        if len(rated) > 1:
            raise InputError(
                f"{table.path}: the columns {' and '.join(map(quoted, rated))} both rate head "
                "blight; name the one to use resistance"
            )
        if rated:
            return rated[0]
        # A column that is only headed "rating" may then be for another disease.
        if own and "|" in wanted:
            break
    for name in headings:
        for row, cell in table.by_row(name):
            if cell and is_score(cell):
                question = f"{name} {quoted(cell)} {SCORE_QUESTION} in a column named resistance"
                raise InputError(table.problem(row, question))
    raise InputError(f"{table.path}: {quoted(headings[0])} holds no rating such as VS, S, MS or MR")


def _grain(cells: Mapping[str, str | None]) -> Grain:
    """A class that is not known, such as "public", says nothing. Any other crop is kept."""
    crop: str | None = None
    wheat_type: WheatType | None = None
    for heading, text in cells.items():
        if not text or text.casefold() in NO_VALUE:
            continue
        is_crop = key_of(heading) == "crop"
        grain = grain_named(text) or Grain(crop_named(text) if is_crop else None)
        crop = grain.crop if crop is None or (crop, grain.crop) == (WHEAT, DURUM) else crop
        wheat_type = wheat_type or grain.wheat_type
    return Grain(crop, wheat_type)


def _may_be(rated: str | None, grown: str | None) -> bool:
    if grown is None:
        return rated in (None, *SMALL_GRAINS)
    return rated in (None, grown) or {rated, grown} == {WHEAT, DURUM}


@lru_cache(maxsize=1024)
def _class_of(rating: str) -> Resistance | None:
    with suppress(ValueError):
        return Resistance(str(RESISTANCE.parse(_bare(rating), Habits())))
    return None


def _bare(text: str) -> str:
    return " ".join(_FOOTNOTE.sub("", text).split())


def _key(name: str) -> str:
    """A plus is part of a name, as in "CL+"."""
    return key_of(_bare(name).replace("+", "plus"))
