"""How the map site shows a disease. What a disease leaves out is not shown, or has a default."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from forecaster.models.levels import INTERVAL_LEVEL

INTERVAL = f"{INTERVAL_LEVEL:.0%} interval"


@dataclass(frozen=True)
class Column:
    key: str
    heading: str = ""
    """Without one, it is only downloaded."""
    format: Literal["plain", "measure", "percent", "time", "temperature"] = "plain"
    saved_as: str = ""
    """Its name in a download, if that is not its key."""


@dataclass(frozen=True)
class Table:
    """For the list of records under `key` in a course."""

    key: str
    title: str
    columns: tuple[Column, ...]


@dataclass(frozen=True)
class DailyParts:
    """For a value that adds up the column `part`. The page gives the days that added most, as in
    "{cause} {unit}s {before_day} Tue 4 Jun", where `cause` is a column too."""

    part: str
    cause: str
    unit: str
    before_day: str


@dataclass(frozen=True)
class WhatIf:
    """The reader may try another date of the stage `About.dated_by`, and another variant."""

    event: str
    """As in "if wheat flowers"."""
    noun: str
    """What a variant is, as in "a susceptible cultivar". It is the key in the page's address."""
    label: str
    variants: tuple[tuple[str, str], ...]
    """The code and name of each, in the order of the course's rows."""
    own: str
    """The one of `About.properties` that holds the code of a site's own variant."""


@dataclass(frozen=True)
class Display:
    heading: str = ""
    """Over a column of values; by default the measure's key."""
    summary: str = ""
    """Under the map's title, if not the measure and its days."""
    columns: tuple[Column, ...] = ()
    """Those of its course that go beside each day's value."""
    tables: tuple[Table, ...] = ()
    parts: DailyParts | None = None
    no_drivers: str = ""
    """Said where nothing stands out to explain a value."""
    baseline: str = ""
    """What a simpler model rests on, if its course and properties give that model's result."""
    before_first_day: str = ""
    """Said in the chart, where its course starts well after the weather."""
    what_if: WhatIf | None = None


@dataclass(frozen=True)
class LevelsTable:
    label: str
    columns: Mapping[str, Sequence[str]]
    """By heading, the cells for high, moderate and low."""


@dataclass(frozen=True, kw_only=True)
class Passage:
    """A part of a disease's page, or of its card on the levels page, shown in this order."""

    heading: str = ""
    warning: str = ""
    text: str = ""
    equations: Sequence[str] = ()
    table: LevelsTable | None = None
    remark: str = ""
    points: Sequence[str] = ()
    terms: Mapping[str, str] | None = None
