"""What the clients of all weather services share, short of HTTP itself."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from forecaster.errors import ServiceError
from forecaster.weather.record import HourlyRecord

# A forecast outlasts one missed night, and no more.
FRESH_FOR = timedelta(hours=36)
EARTH_RADIUS_KM = 6371.0


class FeedError(ServiceError):
    """A request failed for good. The message holds no address and no key."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True, slots=True, order=True)
class Point:
    latitude: float
    longitude: float

    def __str__(self) -> str:
        return f"{self.latitude:g},{self.longitude:g}"

    def km_to(self, other: "Point") -> float:
        here, there = math.radians(self.latitude), math.radians(other.latitude)
        across = math.cos(math.radians(other.longitude - self.longitude))
        cosine = math.sin(here) * math.sin(there) + math.cos(here) * math.cos(there) * across
        return EARTH_RADIUS_KM * math.acos(max(min(cosine, 1.0), -1.0))


@dataclass(frozen=True)
class Forecast:
    record: HourlyRecord
    issued: datetime
