"""What a run finds for each site."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from forecaster.diseases.risk import Course, Risk
from forecaster.risk.site import Site
from forecaster.weather.station import Station


class DatedRisks(NamedTuple):
    """A site's risks on any number of days, in order of day."""

    site: Site
    station: Station
    days: Sequence[date]
    """One for each risk."""
    risks: Sequence[Risk]


@dataclass(frozen=True, slots=True)
class SiteRisk:
    """A site's result, small enough to keep for every site of a run."""

    site: Site
    station: Station
    today: date
    last_observed: datetime | None
    risks: tuple[Risk, ...]
    """One for each disease that the site gets. There may be none."""

    @property
    def dated(self) -> DatedRisks:
        return DatedRisks(self.site, self.station, [self.today] * len(self.risks), self.risks)


@dataclass(frozen=True, slots=True)
class SiteDetail:
    """A site's result with all that its page shows. It is kept only while its batch lasts."""

    summary: SiteRisk
    station_row: int
    """The site's row in the batch's `StationWeather`."""
    courses: Mapping[str, Course]
    """By disease, for those in season."""
