"""What the clock has read, and taking back what was stored while it was ahead."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from sqlalchemy import Column, Connection, Table, delete, func, select, union, update

from forecaster.faults import Fault
from forecaster.store import feeds
from forecaster.store.outbox import State, close, outbox
from forecaster.store.past_forecasts import undo_forecasts
from forecaster.store.phone_reports import phone_reports, withdraw_misdated_reports
from forecaster.store.risk_details import release_details
from forecaster.store.risks import risks
from forecaster.store.runs import RunKind, fail_latest_run, runs
from forecaster.store.schema import UtcTime, metadata
from forecaster.store.seasons import undo_seasons
from forecaster.store.troubles import troubles
from forecaster.store.unsubscribed import unsubscribed
from forecaster.store.weather import remove_hours_after
from forecaster.store.weather_tables import weather_files, weather_forecasts

TOLERANCE = timedelta(minutes=10)
"""A clock may be set back this far, and two machines' may differ by it, without remark."""
# Further back, the log of runs is record enough.
_READINGS_KEPT = 200
# Longer than any service revises its past.
_FETCHED_AGAIN = timedelta(10)

clock_readings = Table("clock_readings", metadata, Column("moment", UtcTime, primary_key=True))

_READINGS = union(
    select(clock_readings.c.moment), select(runs.c.as_of).where(runs.c.kind == RunKind.LIVE)
).subquery()


def note_reading(connection: Connection, now: datetime) -> None:
    moment = clock_readings.c.moment
    oldest = select(moment).order_by(moment.desc()).offset(_READINGS_KEPT).limit(1)
    outdated = moment <= oldest.scalar_subquery()
    connection.execute(delete(clock_readings).where(outdated | (moment == now)))
    connection.execute(clock_readings.insert(), {"moment": now})


def readings_after(connection: Connection, now: datetime) -> list[datetime]:
    """In order. There are none unless the clock has gone back."""
    moment = _READINGS.c.moment
    later = list(connection.scalars(select(moment).where(moment > now).order_by(moment)))
    return later if later and later[-1] > now + TOLERANCE else []


def reading_before(connection: Connection, now: datetime) -> datetime | None:
    moment = _READINGS.c.moment
    latest: datetime | None = connection.scalar(select(func.max(moment)).where(moment <= now))
    return latest


def undo_future(connection: Connection, now: datetime, fault: Fault) -> None:
    """Leaves nothing dated after `now`, but for what subscribers were told."""
    _undo_weather(connection, now, reading_before(connection, now) or now)
    _undo_runs(connection, now, fault)
    _undo_mail(connection, now)
    _undo_forms(connection, now)
    undo_seasons(connection, now)
    connection.execute(delete(clock_readings).where(clock_readings.c.moment > now))


def _undo_runs(connection: Connection, now: datetime, fault: Fault) -> None:
    """They stay in the log as failed runs, so the night is run again. Backfills are kept."""
    misdated = (runs.c.kind == RunKind.LIVE) & (runs.c.as_of > now)
    undone = delete(risks).where(risks.c.run_id.in_(select(runs.c.id).where(misdated)))
    release_details(connection, connection.scalars(undone.returning(risks.c.details_id)).all())
    unfinished = dict.fromkeys(
        ("finished_at", "sites", "silent_sites", "silent_stations", "levels")
    )
    connection.execute(update(runs).values(as_of=now, started_at=now, **unfinished).where(misdated))
    fail_latest_run(connection, fault)


def _undo_mail(connection: Connection, now: datetime) -> None:
    """What still holds of a dropped message is told afresh."""
    misdated = outbox.c.queued_at > now
    unsent = select(outbox.c.id).where(misdated, outbox.c.state == State.WAITING)
    for message_id in connection.scalars(unsent).all():
        close(connection, message_id, State.DROPPED, now)
    _bring_back(connection, now, outbox.c.queued_at, outbox.c.closed_at)
    _bring_back(connection, now.date(), troubles.c.last_seen)


def _undo_forms(connection: Connection, now: datetime) -> None:
    withdraw_misdated_reports(connection, now)
    reports = phone_reports.c
    _bring_back(connection, now, reports.made_at, reports.withdrawn_at, unsubscribed.c.since)


def _bring_back(connection: Connection, latest: date, *columns: Column[Any]) -> None:
    for column in columns:
        connection.execute(update(column.table).values({column: latest}).where(column > latest))


def _undo_weather(connection: Connection, now: datetime, last_right: datetime) -> None:
    sources = feeds.load_sources(connection).values()
    # A gridded service's forecast was stored as the past, and its days were taken for final.
    modelled = [source.source for source in sources if source.refreshed and source.refreshed > now]
    remove_hours_after(connection, modelled, now)
    final = (last_right - _FETCHED_AGAIN).toordinal()
    reopened = (
        replace(
            source,
            settled=[[first, min(last, final)] for first, last in source.settled if first <= final],
            last_hour=source.last_hour and min(source.last_hour, now),
            refreshed=None,
        )
        for source in sources
    )
    feeds.save_sources(connection, reopened)
    for column in (weather_forecasts.c.issued, feeds.feed_faults.c.seen):
        connection.execute(delete(column.table).where(column > now))
    undo_forecasts(connection, now)
    lists = feeds.station_lists
    connection.execute(update(lists).values(fetched=last_right).where(lists.c.fetched > now))
    # Files are read again, as their future hours passed for the past. A `SeenAhead` stays.
    connection.execute(delete(weather_files).where(~weather_files.c.fingerprint.startswith("{")))

    # The calls were made, and count from now.
    second = now.timestamp()
    for feed in connection.scalars(select(feeds.feed_usage.c.feed)).all():
        usage = feeds.load_usage(connection, feed)
        usage.spent = [(min(moment, second), cost) for moment, cost in usage.spent]
        usage.refused_until = min(usage.refused_until, second)
        feeds.save_usage(connection, feed, usage)
