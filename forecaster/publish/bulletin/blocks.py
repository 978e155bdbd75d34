"""The pieces of a bulletin, which its templates set as text and as HTML."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Counts:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    @property
    def lines(self) -> list[str]:
        """A sentence for each row, since columns of spaces fall apart in a newsletter's font."""
        return [
            f"{name}: "
            + ", ".join(
                f"{cell} {heading.lower()}"
                for heading, cell in zip(self.header[1:], cells, strict=True)
                if cell
            )
            for name, *cells in self.rows
        ]


@dataclass(frozen=True, slots=True)
class Part:
    """What it has is shown in this order."""

    heading: str = ""
    paragraphs: Sequence[str] = ()
    items: Sequence[str] = ()
    table: Counts | None = None
    remarks: Sequence[str] = ()
    is_quoted: bool = False


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    parts: Sequence[Part]
