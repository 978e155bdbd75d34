"""Every disease at every site of a batch."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta

from forecaster.diseases.protocol import Disease
from forecaster.diseases.risk import Course, Findings, Risk
from forecaster.risk.results import SiteDetail, SiteRisk
from forecaster.risk.site import Site
from forecaster.weather.station import Station, StationWeather

WEATHER_SHOWN = timedelta(21)
FAR_KM = 100
MUCH_FILLED = 0.25


def first_day_needed(site: Site, diseases: Sequence[Disease], now: datetime) -> date:
    """The first day of weather that a site's models and its page read."""
    today = site.today(now)
    days = [d.first_day(site, today) for d in diseases if d.about.fits(site)]
    # A local day may start on the UTC day before.
    return min([today - WEATHER_SHOWN, *days]) - timedelta(1)


def assess(
    diseases: Sequence[Disease],
    weather: StationWeather,
    sites: Mapping[Station, Sequence[Site]],
    now: datetime,
    detail: bool = True,
) -> list[SiteDetail]:
    """The results of the sites of each station in `weather`.

    Without `detail` the risks are the same, but what only a site's page shows is left out.
    """
    batch = ZonedBatch(weather, sites)
    risks: dict[str, list[Risk]] = {site.id: [] for site, _ in batch.located}
    courses: dict[str, dict[str, Course]] = {site.id: {} for site, _ in batch.located}
    for hosts in filter(None, map(batch.hosts, diseases)):
        found = hosts.assess(batch.weather, now, detail)
        for site, risk, course in zip(hosts.sites, *found, strict=True):
            risks[site.id].append(risk)
            if course:
                courses[site.id][risk.disease] = course

    return [
        SiteDetail(
            SiteRisk(
                site,
                weather.stations[row],
                site.today(now),
                weather.last_observed[row],
                tuple(risks[site.id]),
            ),
            row,
            courses[site.id],
        )
        for site, row in batch.located
    ]


class ZonedBatch:
    """The models count local days, so a station that serves two time zones has a row for each."""

    def __init__(self, weather: StationWeather, sites: Mapping[Station, Sequence[Site]]) -> None:
        self.located = [(site, row) for row, s in enumerate(weather.stations) for site in sites[s]]
        """Each site, with its row in the weather as it was given."""
        station_zones = list(dict.fromkeys((row, site.zone) for site, row in self.located))
        self._rows = {pair: number for number, pair in enumerate(station_zones)}
        self.weather = weather.select([row for row, _ in station_zones])

    def hosts(self, disease: Disease) -> "Hosts | None":
        fields = [(s, self._rows[row, s.zone]) for s, row in self.located if disease.about.fits(s)]
        return Hosts(disease, fields, self.weather.stations) if fields else None


class Hosts:
    """The sites of a batch that get a disease."""

    def __init__(
        self, disease: Disease, fields: Sequence[tuple[Site, int]], stations: Sequence[Station]
    ) -> None:
        self.disease, self.sites = disease, [site for site, _ in fields]
        self._assessor = disease.assessor(fields)
        self._distances = [distance_note(site, stations[row]) for site, row in fields]

    def assess(self, weather: StationWeather, now: datetime, detail: bool) -> Findings:
        """As `Assessor`, with what there is to say of each site's station."""
        risks, courses = self._assessor(weather, now, detail)
        noted = [
            risk
            if (share := risk.filled_share) is None or not (far or share >= MUCH_FILLED)
            else risk._replace(notes=far + _filled_note(share) + risk.notes)
            for risk, far in zip(risks, self._distances, strict=True)
        ]
        return Findings(noted, courses)


def distance_note(site: Site, station: Station) -> tuple[str, ...]:
    km = station.distance_km(site.latitude, site.longitude)
    if km is None or km <= FAR_KM:
        return ()
    return (f"The station is {km:,.0f} km away, so its weather may not be this site's.",)


def _filled_note(share: float) -> tuple[str, ...]:
    note = f"The station missed {share:.0%} of the hours; they were filled in."
    return (note,) if share >= MUCH_FILLED else ()
