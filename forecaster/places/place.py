"""A point on the ground, and a box of them."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

PlaceKind = Literal["town", "county", "point"]


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    latitude: float
    longitude: float
    kind: PlaceKind = "point"
    region: str = ""
    """Its state or province: the postal code where people use one, as in ND, or else the name."""
    country: str = ""
    """As in "Ireland"."""
    population: int = 0
    """Of a town, to two figures."""

    @property
    def label(self) -> str:
        """As in "Casselton, ND" and "Carlow, Leinster, Ireland"."""
        country = "" if self.country == "United States" else self.country
        return ", ".join(filter(None, (self.name, self.region, country)))


class Box(NamedTuple):
    """In degrees."""

    west: float
    south: float
    east: float
    north: float

    def holds(self, latitude: float, longitude: float) -> bool:
        """A box that crosses the date line has an edge beyond 180."""
        across = (longitude - self.west) % 360 <= self.east - self.west
        return across and self.south <= latitude <= self.north
