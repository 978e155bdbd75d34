"""What a format says about its files, beyond the names of their columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from re import Pattern

from forecaster.sources.files.vocabulary import Role


@dataclass(frozen=True)
class Layout:
    name: str
    zone: tzinfo | None = None
    """The clock that the file states, or that the format always has."""
    place: tzinfo | None = None
    """The station's own zone, if the file says where it stands."""
    standard_time: bool = False
    """Times are local, without daylight saving."""
    usually_utc: bool = False
    """Times are UTC, unless whoever made the file asked for something else."""
    names: Sequence[str] = ()
    """The columns' whole names, where the header holds only their second lines."""
    unit_row: Sequence[str] = ()
    skip: int = 0
    """Rows between the header and the readings."""
    positions: Mapping[Role, int] = field(default_factory=dict)
    """Columns that their names alone would not settle."""
    fixed_units: bool = False
    """The provider wrote the units, so the values need not bear them out."""
    airport: bool = False
    """Rows are routine and special reports, whose rain is a running total."""
    us_units_if_whole: bool = False
    """Whole degrees mean F and inches; tenths mean C and mm."""
    us_station: Pattern[str] | None = None
    """The ids of the stations whose rain is real; the others show zeros."""
