"""Dividing a run's sites among stations, and its stations into batches."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from forecaster.risk.nights import WeatherNeeds
from forecaster.risk.site import Site
from forecaster.settings.setup import Setup
from forecaster.weather.station import Station
from forecaster.weather.variables import WIND

# Large enough for arrays to pay, and small enough that memory does not grow with the run.
BATCH_STATIONS = 100
BATCH_SITES = 2000
# A batch may have this many times its share of the sites before it is divided.
_UNEVEN = 1.2


@dataclass(frozen=True)
class Batch:
    sites: Mapping[Station, Sequence[Site]]
    first_day: date


@dataclass(frozen=True)
class Plan:
    sites: Mapping[Station, Sequence[Site]]
    first_days: Mapping[Station, date]
    """The first day of weather that each station's sites need."""
    need_wind: Collection[Station] = ()

    @classmethod
    def of(cls, setup: Setup, stations: Mapping[str, Station], *nights: datetime) -> "Plan":
        needs = WeatherNeeds(setup.diseases, nights)
        sites = defaultdict(list)
        for site in setup.sites:
            sites[stations[site.id]].append(site)
        first_days = {station: min(map(needs.first_day, own)) for station, own in sites.items()}
        windy = [d for d in setup.diseases if WIND.name in d.about.variables]
        need_wind = [
            station
            for station, served in sites.items()
            if any(d.about.fits(site) for d in windy for site in served)
        ]
        return cls(dict(sites), first_days, need_wind)

    @classmethod
    def covering(cls, plans: Sequence["Plan"]) -> "Plan":
        """For fetching the weather that all of them need."""
        sites: dict[Station, Sequence[Site]] = {}
        first_days: dict[Station, date] = {}
        for plan in plans:
            sites |= plan.sites
            for station, day in plan.first_days.items():
                first_days[station] = min(day, first_days.get(station, day))
        return cls(sites, first_days, list(dict.fromkeys(s for p in plans for s in p.need_wind)))

    def batches(self, parts: int | None = None) -> list[Batch]:
        """Stations that need the same history go together, so that little is loaded in vain.

        With `parts`, there are about that many batches, in place of those of a night's size.
        """
        order = sorted(self.sites, key=self.first_days.__getitem__)
        stations, most_sites = BATCH_STATIONS, BATCH_SITES
        if parts and order:
            stations, all_sites = math.ceil(len(order) / parts), sum(map(len, self.sites.values()))
            most_sites = min(math.ceil(_UNEVEN * all_sites / parts), most_sites)
        groups = (order[n : n + stations] for n in range(0, len(order), stations))
        return [
            Batch(sites, self.first_days[group[0]])
            for group in groups
            for sites in self._within_site_limit(group, most_sites)
        ]

    def _within_site_limit(
        self, stations: Sequence[Station], limit: int
    ) -> Iterator[dict[Station, Sequence[Site]]]:
        """A station's sites stay together, unless they alone are too many for a batch."""
        batch: dict[Station, Sequence[Site]] = {}
        room = limit
        for station in stations:
            for start in range(0, len(self.sites[station]), limit):
                sites = self.sites[station][start : start + limit]
                if len(sites) > room:
                    yield batch
                    batch, room = {}, limit
                batch[station] = sites
                room -= len(sites)
        yield batch
