"""A field that is on the office's list."""

from dataclasses import dataclass
from datetime import date

from forecaster.crops import CropField, Rating
from forecaster.weather.station import FILE, StationId


@dataclass(frozen=True, slots=True)
class Site(CropField):
    """What the operator wrote; None where she left the cell empty."""

    id: str
    name: str
    region: str = ""
    """Several are separated by semicolons."""
    station: StationId | None = None
    """None for the nearest working station."""
    station_name: str = ""
    public: bool = True
    row: int = 0
    ratings: tuple[Rating, ...] = ()
    last_sprayed: date | None = None
    """The sites file's cell, which is also among `sprays`."""

    @property
    def regions(self) -> list[str]:
        return split_regions(self.region)

    @property
    def file_station(self) -> StationId | None:
        return self.station if self.station and self.station.source == FILE else None


def split_regions(cell: str) -> list[str]:
    return [name for name in map(str.strip, cell.split(";")) if name]
