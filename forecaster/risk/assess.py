"""Every disease at every site of a batch."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

from forecaster.diseases.protocol import Disease
from forecaster.diseases.risk import Course, Risk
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
    located = [(site, row) for row, s in enumerate(weather.stations) for site in sites[s]]
    # The models count local days, so a station that serves two time zones is scored twice.
    station_zones = list(dict.fromkeys((row, site.zone) for site, row in located))
    zoned_row = {pair: number for number, pair in enumerate(station_zones)}
    zoned = weather.select([row for row, _ in station_zones])

    risks: dict[str, list[Risk]] = {site.id: [] for site, _ in located}
    courses: dict[str, dict[str, Course]] = {site.id: {} for site, _ in located}
    for disease in diseases:
        hosts = [(s, zoned_row[row, s.zone]) for s, row in located if disease.about.fits(s)]
        findings = disease.assess(zoned, hosts, now, detail) if hosts else []
        for (site, _), (risk, course) in zip(hosts, findings, strict=True):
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
                tuple(_with_station_notes(r, site, weather.stations[row]) for r in risks[site.id]),
            ),
            row,
            courses[site.id],
        )
        for site, row in located
    ]


def distance_note(site: Site, station: Station) -> tuple[str, ...]:
    km = station.distance_km(site.latitude, site.longitude)
    if km is None or km <= FAR_KM:
        return ()
    return (f"The station is {km:,.0f} km away, so its weather may not be this site's.",)


def _with_station_notes(risk: Risk, site: Site, station: Station) -> Risk:
    if risk.filled_share is None:
        return risk
    notes = distance_note(site, station)
    if risk.filled_share >= MUCH_FILLED:
        notes += (f"The station missed {risk.filled_share:.0%} of the hours; they were filled in.",)
    return replace(risk, notes=notes + risk.notes) if notes else risk
