"""The `[map]` table of the config."""

from typing import Self

from pydantic import Field, model_validator

from forecaster.settings.section import Section, WebAddress


class MapSettings(Section):
    tiles: WebAddress | None = None
    """Street tiles to draw over the outlines. Every visitor's browser sees this address."""
    tiles_credit: str = ""
    stale_after_hours: float = Field(30, ge=1, le=24 * 14)
    """A night, and some hours' grace for a late run."""

    @model_validator(mode="after")
    def _tiles_can_be_shown(self) -> Self:
        if self.tiles and not all(part in self.tiles for part in ("{z}", "{x}", "{y}")):
            raise ValueError("tiles needs {z}, {x} and {y}: https://example.org/{z}/{x}/{y}.png")
        if self.tiles and not self.tiles_credit:
            raise ValueError("tiles needs tiles_credit, the credit that their provider asks for")
        return self
