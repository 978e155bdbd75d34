"""Every disease at every site of a batch, on each of many nights."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, tzinfo
from functools import cache, partial
from itertools import chain, compress, pairwise

import numpy as np

from forecaster.diseases.protocol import Disease
from forecaster.diseases.risk import Risk
from forecaster.risk.assess import ZonedBatch, first_day_needed
from forecaster.risk.results import DatedRisks
from forecaster.risk.site import Site
from forecaster.weather.record import HourlyRecord, utc_day_of
from forecaster.weather.station import Station, StationWeather

# How far back the models read is worked out once for this many nights.
NIGHTS_AT_A_TIME = 10


class WeatherNeeds:
    """The first day of weather that sites need on these nights."""

    def __init__(self, diseases: Sequence[Disease], nights: Sequence[datetime]) -> None:
        starts = range(0, len(nights), NIGHTS_AT_A_TIME)
        self._spans = [nights[start : start + NIGHTS_AT_A_TIME] for start in starts]
        self._diseases, self._nights = diseases, nights
        self._known: dict[Hashable, tuple[date, ...]] = {}

    def first_day(self, site: Site) -> date:
        if len(self._nights) == 1:
            return first_day_needed(site, self._diseases, self._nights[0])
        own = [min(self._by_span(site, each)) for each in self._diseases if each.about.fits(site)]
        return min(own) if own else first_day_needed(site, [], self._nights[0])

    def by_night(self, sites: Sequence[Site], disease: Disease) -> list[date]:
        """For all these sites, which get the disease."""
        firsts = map(min, zip(*{self._by_span(site, disease) for site in sites}, strict=True))
        return [first for first, span in zip(firsts, self._spans, strict=True) for _ in span]

    def _by_span(self, site: Site, disease: Disease) -> tuple[date, ...]:
        def first_day(start: datetime, end: datetime) -> date:
            at_start, at_end = (first_day_needed(site, [disease], night) for night in (start, end))
            # A season may open between the two.
            return min(at_start, at_end - (end.date() - start.date()))

        if (key := (disease.about.key, disease.calendar_key(site))) not in self._known:
            self._known[key] = tuple(first_day(span[0], span[-1]) for span in self._spans)
        return self._known[key]


def assess_nights(
    diseases: Sequence[Disease],
    weather: StationWeather,
    sites: Mapping[Station, Sequence[Site]],
    nights: Sequence[datetime],
) -> list[DatedRisks]:
    """What `assess` gives on each night, in order, from the hours that had ended by then."""
    batch, needs = ZonedBatch(weather, sites), WeatherNeeds(diseases, nights)
    every = list(filter(None, map(batch.hosts, diseases)))
    first_days = [needs.by_night(hosts.sites, hosts.disease) for hosts in every]
    found: list[list[Sequence[Risk]]] = [[] for _ in every]
    for number, (night, known) in enumerate(_as_known(batch.weather, nights)):
        for hosts, firsts, by_night in zip(every, first_days, found, strict=True):
            by_night.append(hosts.assess(known.since(firsts[number]), night, detail=False).risks)

    series: dict[str, list[Sequence[Risk]]] = {site.id: [] for site, _ in batch.located}
    for hosts, by_night in zip(every, found, strict=True):
        for site, own in zip(hosts.sites, zip(*by_night, strict=True), strict=True):
            series[site.id].append(own)
    dated, results = cache(partial(_dated, nights)), []
    for site, row in batch.located:
        days, kept = dated(site.zone, len(series[site.id]))
        risks = chain.from_iterable(compress(zip(*series[site.id], strict=True), kept))
        results.append(DatedRisks(site, weather.stations[row], days, list(risks)))
    return results


def _dated(nights: Sequence[datetime], zone: tzinfo, each: int) -> tuple[list[date], list[bool]]:
    """Each local date `each` times, and which nights count.

    Daylight saving may put two nights on one date. The later replaces the earlier, as a run does.
    """
    days = [night.astimezone(zone).date() for night in nights]
    kept = [day != later for day, later in pairwise([*days, date.max])]
    return [day for day in compress(days, kept) for _ in range(each)], kept


def _as_known(
    weather: StationWeather, nights: Sequence[datetime]
) -> Iterator[tuple[datetime, StationWeather]]:
    """`weather.through` each night. They are views of one copy, so each lasts until the next."""
    whole, shown = weather.record, 0
    known = HourlyRecord.empty(whole.first_day, whole.days, whole.stations)
    known = replace(known, rh_shortfall=whole.rh_shortfall)
    for night in nights:
        added, shown = np.s_[:, shown : whole.hours_through(night)], whole.hours_through(night)
        for name, values in whole.values.items():
            known.values[name][added] = values[added]
            known.origins[name][added] = whole.origins[name][added]
        yield night, _to_day(replace(weather, record=known), utc_day_of(night))


def _to_day(weather: StationWeather, last_day: date) -> StationWeather:
    hours = np.s_[:, : 24 * ((last_day - weather.record.first_day).days + 1)]
    removed = {fault: emptied[hours] for fault, emptied in weather.removed.items()}
    return replace(weather, record=weather.record.rearranged(lambda a: a[hours]), removed=removed)
