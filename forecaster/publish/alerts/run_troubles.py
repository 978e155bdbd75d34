"""What a finished run has to tell the operator."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection

from forecaster.diseases.dates import last_season_notes
from forecaster.faults import Fault, Part, by_sentence
from forecaster.models.levels import Level
from forecaster.publish.alerts import stations
from forecaster.publish.alerts.operator import tell_troubles
from forecaster.publish.alerts.trouble_mail import Troubles, is_of_mail, trouble_key
from forecaster.risk.results import SiteRisk
from forecaster.settings.setup import Setup
from forecaster.sources.registry import FEEDS, GRIDDED
from forecaster.store.feeds import current_faults
from forecaster.store.runs import CellCounts, Run
from forecaster.store.troubles import (
    keep_troubles,
    seen_within,
    told_troubles,
)
from forecaster.weather.station import GRID, StationId

CLEAR_DAYS = 3
"""A trouble that comes and goes is over only once it has been absent for this long."""


def tell_operator_of_run(
    connection: Connection,
    setup: Setup,
    run: Run,
    results: Sequence[SiteRisk],
    faults: Sequence[Fault],
    mail_is_held: bool = False,
    grid: CellCounts | None = None,
) -> None:
    """At most one email of what is newly wrong, and one of what is mended."""
    if not setup.config.operator:
        return
    # A refusal shows only on nights with mail for that address, so it stands while she subscribes.
    refused = told_troubles(connection, "address")
    refused |= {f.recipient: f.sentence() for f in faults if f.source == Part.MAIL_REFUSED}
    subscribed = {subscriber.email for subscriber in setup.subscribers}
    # A first batch that goes proves little: the server must have taken a whole night's mail.
    recent = _recent_mail_troubles(connection, faults, run.as_of)
    troubles = {
        "run": (recent if mail_is_held else {})
        | _run_troubles(connection, [f for f in faults if f.source != Part.MAIL_REFUSED]),
        **_weather_troubles(connection, results, run.as_of, faults),
        "plan": _plan_troubles(connection, faults),
        "address": {address: text for address, text in refused.items() if address in subscribed},
        "dates": {
            f"{result.site.id}:{note}": f"{result.site.id}: {note}"
            for result in results
            for note in last_season_notes(result.site, result.today, setup.diseases)
        },
    }
    # Out of season the grid's weather is not read.
    if grid and grid.levels:
        troubles["cells"] = {"stale": grid.stale_warning} if 2 * grid.silent >= grid.cells else {}
    tell_troubles(connection, setup.config, run.as_of, troubles, run.kind)


def _recent_mail_troubles(
    connection: Connection, faults: Sequence[Fault], now: datetime
) -> dict[str, str]:
    """Notes that `faults` struck today, and gives the mail server's of today and yesterday."""
    recent = seen_within(connection, "run", set(map(trouble_key, faults)), now.date(), 2)
    return {key: text for key, text in recent.items() if is_of_mail(key)}


def _run_troubles(connection: Connection, faults: Sequence[Fault]) -> dict[str, str]:
    """A file is mended by itself, but a feed only once it fails for no station."""
    of_feeds = [fault for fault in faults if fault.source != Part.FILES]
    failing = tuple({trouble_key(Fault(fault.source, "")) for fault in of_feeds})
    told = told_troubles(connection, "run")
    return (
        {key: text for key, text in told.items() if key.startswith(failing)}
        | {trouble_key(f): text for text, alike in by_sentence(of_feeds).items() for f in alike}
        | {trouble_key(f): f.sentence() for f in faults if f.source == Part.FILES}
    )


def _plan_troubles(connection: Connection, faults: Sequence[Fault]) -> dict[str, str]:
    """One for each service, however many stations lack its archive."""
    archives = {feed.archive_name() for feed in GRIDDED.values()} - {f.source for f in faults}
    return {
        fault.feed: f"{fault.feed}: {fault.message}."
        for archive in archives
        for fault in current_faults(connection, archive)
    }


def _weather_troubles(
    connection: Connection, results: Sequence[SiteRisk], now: datetime, faults: Sequence[Fault]
) -> Troubles:
    """What is told stays wrong until tonight's results show that it is mended.

    What follows from a fault of the run is not told besides.
    """
    struck = {fault.station for fault in faults}
    # A failed forecast does not account for a station's silence.
    cut_off = {f.station for f in faults if f.source == _own_source(f.station)}

    def lingering(kind: str, found: Mapping[str, str]) -> dict[str, str]:
        return seen_within(connection, kind, found, now.date(), CLEAR_DAYS)

    silent = stations.silent_stations(results, now)
    filled = stations.much_filled_stations(results)
    gaps = stations.sites_without_data(results)

    # Neither a few good hours, nor its sites' moving to a stand-in, is a station's recovery.
    unwell = {*silent, *filled, *map(stations.station_of_gap, gaps)}
    well = {result.station.key for result in results} - unwell
    down = {k: text for k, text in told_troubles(connection, "station").items() if k not in well}
    down |= {key: text for key, text in silent.items() if key not in cut_off}

    open_gaps = lingering("gap", gaps)
    open_gaps |= {k: text for k, text in gaps.items() if stations.station_of_gap(k) not in struck}
    if told := told_troubles(connection, "gap"):
        # A gap that has only left the season, or the sites file, is forgotten without a word.
        scored = {
            stations.gap_key(result, risk)
            for result in results
            for risk in result.risks
            if risk.level >= Level.LOW
        }
        keep_troubles(connection, "gap", told.keys() & {*open_gaps, *scored})

    return {
        "station": down,
        "filled": lingering("filled", filled)
        | {key: text for key, text in filled.items() if key not in down and key not in struck},
        "gap": open_gaps,
    }


def _own_source(station: str) -> str:
    if (source := StationId.of(station).source) == GRID:
        return Part.GRID_STATIONS
    feed = FEEDS.get(source)
    return feed.name if feed else Part.FILES
