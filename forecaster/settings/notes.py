"""The notes file: what specialists say beside the model, for a region and for some days."""

import datetime as dt
import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from forecaster.risk.site import Site, split_regions
from forecaster.settings.regions import region_names
from forecaster.tables import Column, Date, Text, read_table

USUAL_LIFE = dt.timedelta(7)
MAX_TEXT_LENGTH = 5_000

_COLUMNS = (
    Column("region", Text(), aliases=("regions",)),
    Column("author", Text(), required=True, aliases=("by", "signed", "name")),
    Column("date", Date(), required=True),
    Column("expires", Date(), aliases=("until", "expiry")),
    Column("text", Text(), required=True, aliases=("note", "message")),
    Column("comment", Text(), aliases=("comments", "remarks")),
)


@dataclass(frozen=True, slots=True)
class Note:
    region: str
    """As the sites file spells it; empty for every site."""
    author: str
    date: dt.date
    expires: dt.date
    """The last day on which it is shown."""
    text: str

    def applies_to(self, site: Site, today: dt.date) -> bool:
        here = not self.region or self.region.casefold() in map(
            str.casefold, (site.region, *site.regions)
        )
        return here and self.date <= today <= self.expires


def read_notes(
    path: Path, sites: Sequence[Site] | None, problems: list[str], faults: list[str]
) -> list[Note]:
    """The newest first. `sites` is None where they could not be read; regions then go unchecked."""
    table = read_table(path, _COLUMNS)
    problems += table.problems
    # A site's whole cell, such as "ND; Cass", stands for the sites that have just that cell.
    known = {site.region.casefold(): site.region for site in sites or ()} | {"": ""}
    known |= region_names(sites or ())
    notes = []
    cells = table.by_row("region", "author", "date", "expires", "text")
    for row, region, author, written, expires, text in cells:
        causes = []
        regions = _split(region or "", known)
        if sites is not None:
            unknown = (name for name in regions if name.casefold() not in known)
            faults += [table.problem(row, _unknown(name, known)) for name in unknown]
        if written and expires and expires < written:
            causes.append(f"it expires on {expires}, which is before its date, {written}")
        if len(text or "") > MAX_TEXT_LENGTH:
            causes.append(f"text: a note may have at most {MAX_TEXT_LENGTH:,} characters")
        problems += [table.problem(row, cause) for cause in causes]
        if not causes and author and written and text:
            last_day = expires or min(written, dt.date.max - USUAL_LIFE) + USUAL_LIFE
            spelt = dict.fromkeys(known[key] for key in map(str.casefold, regions) if key in known)
            notes += [Note(name, author, written, last_day, text) for name in spelt]
    return sorted(notes, key=lambda note: note.date, reverse=True)


def _split(regions: str, known: dict[str, str]) -> list[str]:
    if regions.casefold() in known:
        return [regions]
    return split_regions(regions) or [regions]


def _unknown(region: str, known: dict[str, str]) -> str:
    close = difflib.get_close_matches(region.casefold(), known, n=1)
    hint = f"did you mean {known[close[0]]}?" if close else "put ; between regions, or none for all"
    return f"region: {region!r} is no site's region; {hint}"
