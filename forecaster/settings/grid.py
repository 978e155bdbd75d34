"""The `[grid]` table of the config."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo

import tzfpy
from pydantic import PrivateAttr, field_validator, model_validator

from forecaster.settings.section import Section
from forecaster.weather.land import Land, state_codes
from forecaster.weather.station import FILE

NOAA, OPEN_METEO, SIMULATED = "noaa", "open-meteo", "simulated"
_LIBRARIES = ("zarr", "numcodecs", "pygrib", "netCDF4", "PIL")
_BEYOND_THE_48 = frozenset({"AK", "HI", "AS", "GU", "MP", "PR", "VI"})


class GridSettings(Section):
    source: str
    bounds: tuple[float, float, float, float] | None = None
    """West, south, east, north."""
    states: tuple[str, ...] = ()
    """Postal codes; "all" stands for the 48 contiguous states and DC."""
    stamps: Literal["end", "start"] = "end"
    """Of its hour, for a time in a file that has no time bounds."""
    _folder: Path = PrivateAttr(Path())

    def model_post_init(self, context: Any, /) -> None:
        self._folder = Path((context or {}).get("folder", ""))

    @property
    def kind(self) -> str:
        """`NOAA`, `OPEN_METEO`, `FILE` or `SIMULATED`."""
        return self.source.partition(":")[0]

    @property
    def pattern(self) -> str:
        """The path or glob of a `file:` source, relative to `folder`."""
        return self.source.partition(":")[2]

    @property
    def folder(self) -> Path:
        return self._folder

    @property
    def zone(self) -> ZoneInfo:
        """The time zone in the middle of the region; UTC for a whole file."""
        if self.states:
            north, east = Land(self.states).middle
        elif self.bounds:
            west, south, east, north = self.bounds
            north, east = (south + north) / 2, (west + (east - west) % 360 / 2 + 180) % 360 - 180
        else:
            return ZoneInfo("UTC")
        return ZoneInfo(tzfpy.get_tz(east, north) or "UTC")

    @field_validator("source")
    @classmethod
    def _known_source(cls, text: str) -> str:
        kind, colon, pattern = (part.strip() for part in text.partition(":"))
        if kind.casefold() == FILE and pattern:
            return f"{FILE}:" + pattern.replace("\\", "/")
        if kind.casefold() in (NOAA, OPEN_METEO, SIMULATED) and not colon:
            return kind.casefold()
        raise ValueError(f"{text!r} is not {NOAA}, {OPEN_METEO} or file:PATH")

    @field_validator("bounds")
    @classmethod
    def _on_earth(cls, bounds: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if bounds:
            west, south, east, north = bounds
            # A box may cross the date line, but one that goes most of the way round is a slip.
            in_order = west < east or west - east > 270
            if not (-90 <= south < north <= 90 and abs(west) <= 180 >= abs(east) and in_order):
                raise ValueError(
                    "give west, south, east and north in that order, such as "
                    "[-104.1, 45.9, -96.5, 49.0]; west of Greenwich is negative"
                )
        return bounds

    @field_validator("states", mode="before")
    @classmethod
    def _one_or_many(cls, states: object) -> object:
        return [states] if isinstance(states, str) else states

    @field_validator("states")
    @classmethod
    def _known_states(cls, states: tuple[str, ...]) -> tuple[str, ...]:
        codes = {state.upper() for state in states}
        if "ALL" in codes:
            codes = codes - {"ALL"} | state_codes() - _BEYOND_THE_48
        if unknown := sorted(codes - state_codes()):
            raise ValueError(f'{unknown[0]!r} is not a US state\'s code, such as "ND", or "all"')
        return tuple(sorted(codes))

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if self.bounds and self.states:
            raise ValueError("give bounds or states, not both")
        if not (self.bounds or self.states or self.kind == FILE):
            raise ValueError(
                'say where, with bounds = [west, south, east, north] or states = ["ND"]'
            )
        if self.kind == NOAA and (beyond := sorted(_BEYOND_THE_48.intersection(self.states))):
            raise ValueError(f"NOAA's grid does not reach {beyond[0]}; use {OPEN_METEO} there")
        if not all(map(find_spec, _LIBRARIES)):
            raise ValueError("a grid needs more libraries: pip install 'forecaster[grid]'")
        return self
