"""One email to the operator when something goes wrong, and one when it is mended."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import Connection

from forecaster.diseases.dates import last_season_notes
from forecaster.errors import ServiceError
from forecaster.faults import Fault, Part, by_sentence
from forecaster.models.levels import Level
from forecaster.publish.alerts import stations
from forecaster.publish.alerts.labels import labels
from forecaster.publish.mail.delivery import send_now
from forecaster.publish.mail.mime import write_eml
from forecaster.publish.mail.text import new_message_id, one_line
from forecaster.risk.results import SiteRisk
from forecaster.settings.config import Config
from forecaster.settings.setup import Setup
from forecaster.sources.registry import FEEDS, GRIDDED
from forecaster.store.feeds import current_faults
from forecaster.store.folder import DataFolder
from forecaster.store.outbox import Message, enqueue
from forecaster.store.runs import CellCounts, Run, RunKind
from forecaster.store.troubles import (
    add_troubles,
    keep_troubles,
    seen_within,
    told_troubles,
    waiting_troubles,
)
from forecaster.weather.station import GRID, StationId

log = logging.getLogger(__name__)

FRESH_FOR = timedelta(3)
# If word of a mail fault were dropped, a night with no other mail would not find the fault again.
_MAIL_FAULT_FRESH_FOR = timedelta(60)
MOST_LISTED = 50
CLEAR_DAYS = 3
"""A trouble that comes and goes is over only once it has been absent for this long."""
_LONGEST_SENTENCE = 2000
_MARKER = "operator-told-of-failure"

# What goes wrong, what is said once it is mended (if anything), and what follows from it.
_KINDS = {
    "run": (
        "The run failed or had faults",
        "The run has recovered",
        "The map and alerts may be out of date or incomplete. `forecaster status` shows more.",
    ),
    "store": (
        "The run failed, and its database cannot be used",
        "The database has recovered",
        "The map is not being updated, and no alerts go out.",
    ),
    "clock ahead": (
        "The clock was ahead",
        "",
        "Any map or mail from that time was for the wrong date. The service has dropped those "
        "results and carries on. Check that the machine keeps its time.",
    ),
    "clock leapt": (
        "The clock is ahead",
        "The clock is right again",
        "Until then the map is not updated, and no new alerts go out.",
    ),
    "clock behind": (
        "The clock is behind",
        "The clock is right again",
        "Until then the map is not updated, and no new alerts go out.",
    ),
    "settings": (
        "The settings have problems",
        "The settings are valid again",
        "A row that names no site, or whose `public` is in doubt, fails alone. After any other "
        "problem the service carries on with the last valid files. `forecaster check` lists each.",
    ),
    "station": (
        "Weather station silent",
        "Weather station recovered",
        "Such a station has stopped reporting, or the checks reject its readings. Its sites use "
        "other weather where there is some, and otherwise show no data.",
    ),
    "filled": (
        "Much of a station's weather is missing or rejected",
        "",
        "Other weather stands in for those hours. Check the station's sensors.",
    ),
    "gap": (
        "Sites in season have no data",
        "Sites have data again",
        "They get no risk level while this lasts. Mend the station, or give them another.",
    ),
    "cells": (
        "Much of the grid has no recent weather",
        "The grid has weather again",
        "Those cells show no data. Check the grid's source; `forecaster status` shows more.",
    ),
    "plan": (
        "Older weather is not in your plan",
        "",
        "All else works. Those days fill no gap and check no sensor, and a risk or a flowering "
        "date that needs them is not given. After a change of plan the next run fetches them.",
    ),
    "dates": (
        "Some sites have last season's dates",
        "",
        "Put this season's dates in the sites file.",
    ),
    "unsubscribed": (
        "A reader has unsubscribed",
        "",
        "She gets no mail, though the subscribers file lists her. If she asks to have it again, "
        "run `forecaster mail resubscribe` with her address.",
    ),
    "address": (
        "A subscriber cannot be reached",
        "",
        "Check the address in the subscribers file. Each run tries again with what still holds.",
    ),
}

Troubles = Mapping[str, Mapping[str, str]]
"""Sentences by kind and key."""


def tell_operator(
    connection: Connection, config: Config, now: datetime, kind: str, troubles: Mapping[str, str]
) -> None:
    """`troubles` is all that is now wrong of this kind, as plain sentences under lasting keys."""
    _tell(connection, config, now, {kind: troubles}, RunKind.LIVE)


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
    _tell(connection, setup.config, run.as_of, troubles, run.kind)


def tell_operator_without_store(
    config: Config, folder: DataFolder, now: datetime, cause: str | None
) -> None:
    """For a failure of the database itself. Call it with no `cause` whenever the database works.

    It mails at once, past the outbox, and never raises: if the mail fails, the next call tries.
    """
    # An empty file, since even a full disk can usually take one.
    marker = folder.path / _MARKER
    if not config.operator or marker.exists() == (cause is not None):
        return
    sentences = {"store": {"": cause or "The database could not be used."}}
    message = _message(config, now, sentences, cause is None, RunKind.LIVE)
    try:
        if config.mail:
            send_now(message, config, config.mail)
        else:
            write_eml(message, config, folder.mail)
    except (ServiceError, OSError) as error:
        log.warning("The operator could not be told: %s", error)
        return
    with suppress(OSError):
        if cause is None:
            marker.unlink()
        else:
            folder.path.mkdir(parents=True, exist_ok=True)
            marker.touch()


def trouble_key(fault: Fault) -> str:
    """Without its cause, which changes from night to night."""
    return f"{fault.source}:{fault.station}"


def _recent_mail_troubles(
    connection: Connection, faults: Sequence[Fault], now: datetime
) -> dict[str, str]:
    """Notes that `faults` struck today, and gives the mail server's of today and yesterday."""
    recent = seen_within(connection, "run", set(map(trouble_key, faults)), now.date(), 2)
    return {key: text for key, text in recent.items() if _is_of_mail(key)}


def _is_of_mail(key: str) -> bool:
    return key.partition(":")[0] in (Part.MAIL, Part.MAIL_PUT_OFF)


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


def _tell(
    connection: Connection, config: Config, now: datetime, troubles: Troubles, run_kind: RunKind
) -> None:
    if not config.operator:
        return
    new, cleared = {}, {}
    for kind, current in troubles.items():
        told = told_troubles(connection, kind)
        if kind == "run":
            current = _as_one_outage(connection, current, told)
        if added := {key: text for key, text in current.items() if key not in told}:
            new[kind] = added
        gone = {key: text for key, text in told.items() if key not in current}
        # One failure giving way to another is no recovery.
        if gone and _KINDS[kind][1] and not (kind in ("run", "settings") and added):
            cleared[kind] = gone
        keep_troubles(connection, kind, current)
    if cleared:
        lasting = sum(len(set(troubles[kind].values())) for kind in cleared)
        enqueue(connection, _message(config, now, cleared, True, run_kind, lasting))
    if new:
        message = _message(config, now, new, False, run_kind)
        enqueue(connection, message)
        for kind, added in new.items():
            add_troubles(connection, kind, added, message.id, now.date())


def _as_one_outage(
    connection: Connection, current: Mapping[str, str], told: Mapping[str, str]
) -> Mapping[str, str]:
    """While word of a mail fault cannot go, any other is the same outage in other words."""
    unsent = {key: told[key] for key in waiting_troubles(connection, "run") if _is_of_mail(key)}
    if not unsent or not any(map(_is_of_mail, current)):
        return current
    return {k: text for k, text in current.items() if k in told or not _is_of_mail(k)} | unsent


def _message(
    config: Config,
    now: datetime,
    troubles: Troubles,
    mended: bool,
    run_kind: RunKind,
    lasting: int = 0,
) -> Message:
    tags, paragraphs = labels(config, run_kind)
    headings = []
    for kind, sentences in troubles.items():
        wrong, well, consequence = _KINDS[kind]
        heading = well if mended else wrong
        if kind == "station" and len(sentences) > 1:
            heading = heading.replace("Weather station", f"{len(sentences):,} weather stations")
        elif mended and lasting and kind in ("run", "settings"):
            heading = f"Some {kind} problems are mended"
        headings.append(heading)
        texts = list(dict.fromkeys(sentences.values()))
        listed = [one_line(text, _LONGEST_SENTENCE) for text in texts[:MOST_LISTED]]
        if len(texts) > MOST_LISTED:
            listed.append(f"And {len(texts) - MOST_LISTED:,} more.")
        paragraphs.append(f"{heading}. This no longer holds:" if mended else f"{heading}:")
        paragraphs.append("\n".join(f"- {text}" for text in listed))
        if not mended:
            paragraphs.append(consequence)
    if lasting:
        paragraphs.append(f"Problems that remain: {lasting:,}. `forecaster status` shows more.")
    elif not mended:
        paragraphs.append("This is not repeated while it lasts.")
    paragraphs.append(f"--\n{one_line(config.title)}, {now:%Y-%m-%d %H:%M} UTC\n")
    story = "; ".join([headings[0], *(text[0].lower() + text[1:] for text in headings[1:])])
    subject = f"{tags}{story} ({one_line(config.title, 60)})"
    text = "\n\n".join(paragraphs)
    fresh_for = (
        _MAIL_FAULT_FRESH_FOR if any(map(_is_of_mail, troubles.get("run", ()))) else FRESH_FOR
    )
    return Message(new_message_id(), config.operator or "", now, now + fresh_for, subject, text)
