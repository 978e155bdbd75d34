"""What every source of gridded weather can do."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING, Protocol

from forecaster.sources.feed import Feed
from forecaster.weather.arrays import Bools
from forecaster.weather.cells import Cells, Selection
from forecaster.weather.geometry import Geometry
from forecaster.weather.record import HourlyRecord

if TYPE_CHECKING:
    from forecaster.sources.http import Client


@dataclass(frozen=True)
class Wanted:
    """The weather that a run needs."""

    cells: Cells
    first_days: Mapping[str, date]
    """By variable, the first UTC day. `dew_point_c` stands for humidity: `rh_pct` will do."""
    now: datetime
    forecast_days: int
    """0 for no forecast, as in a replay."""

    @property
    def first_day(self) -> date:
        return min(self.first_days.values())


@dataclass(frozen=True)
class Download:
    """What a source expects to fetch, in bytes."""

    first_night: float
    later_nights: float
    remark: str = ""
    """A sentence more for `check`, such as the calls that it takes of a quota."""


@dataclass(frozen=True)
class Holdings:
    """What a source is found to have, without the network."""

    newest: datetime
    lacking: Collection[str]
    """The variables that it has for no hour."""


class GridStore(Protocol):
    """Where a source puts what it fetches. `store.grid_weather.GridWeather` says more."""

    def write(
        self,
        record: HourlyRecord,
        cells: Selection = ...,
        issued: datetime | None = None,
        replacing: Mapping[str, Bools] | None = None,
    ) -> None: ...

    def read(
        self,
        cells: Selection,
        first_day: date,
        days: int,
        issued: datetime | None = None,
        names: Collection[str] = ...,
    ) -> HourlyRecord: ...

    @property
    def issued(self) -> datetime | None: ...

    def use_forecast(self, issued: datetime) -> None: ...

    def notes(self) -> dict[str, str]:
        """A key that starts with a UTC day, as in "2027-06-01 rain_mm", is pruned with that day."""

    def save_notes(self, notes: Mapping[str, str]) -> None: ...


Connect = Callable[[Feed], AbstractContextManager["Client"]]


class GridSource(Protocol):
    @property
    def name(self) -> str:
        """As faults and the public know it."""

    @property
    def credit(self) -> str: ...

    def geometry(self) -> Geometry:
        """Without the network. If it changes, the stored weather is set aside."""

    def own_land(self) -> Bools | None:
        """As rows by columns, if it has values only on land."""

    def estimate(self, wanted: Wanted) -> Download:
        """Without the network."""

    def inspect(self, cells: Cells) -> Holdings | None:
        """None for a service. Raises `InputError` for what a run would refuse."""

    def pull(self, wanted: Wanted, store: GridStore, connect: Connect) -> Iterator[str]:
        """Store what is new or revised, and yield the cause of each fault.

        A `FeedError`, `InputError` or `OSError` that it raises is a fault too, and stops no run.
        """
