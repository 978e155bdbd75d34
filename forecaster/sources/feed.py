"""What the clients of all weather services share, short of HTTP itself."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from forecaster.errors import ServiceError
from forecaster.weather.record import HourlyRecord
from forecaster.weather.station import great_circle_km

# A forecast outlasts one missed night, and no more.
FRESH_FOR = timedelta(hours=36)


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
        return great_circle_km(self.latitude, self.longitude, other.latitude, other.longitude)


@dataclass(frozen=True)
class Forecast:
    record: HourlyRecord
    issued: datetime
