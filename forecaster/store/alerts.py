"""What each subscriber has been told."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import starmap
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Column, Connection, LargeBinary, Table, Text, delete, select, update

from forecaster.models.levels import Level
from forecaster.store.outbox import State, outbox
from forecaster.store.schema import metadata

# One row a person, not a site: a run reads and writes all that it knows of her at once.
alerts = Table(
    "alerts",
    metadata,
    Column("person", Text, primary_key=True),
    # Each is a `History` as JSON. `telling` counts only once its message has been delivered.
    Column("told", LargeBinary, nullable=False),
    Column("telling", LargeBinary, nullable=False),
    Column("message_id", Text),
)


class News(StrEnum):
    """Why a site is in a digest."""

    REACHED = "reached"
    ROSE = "rose"
    RENEWED = "renewed"
    """The weather has favoured the disease again, since advice that has run its course."""
    REMINDER = "reminder"
    """The spray window opens in a few days, so an applicator must be booked."""
    CONFIRMED = "confirmed"
    """An early warning still holds now that the spray window opens."""
    EASED = "eased"
    """A warning no longer holds."""
    MOVED = "moved"
    """The spray window is not the one that was told, or the site has gained one."""
    CLOSED = "closed"
    """The last day to spray has passed, sooner than she was told."""
    WITHDRAWN = "withdrawn"
    """The site no longer has a spray window."""
    NO_DATA = "no_data"
    RESUMED = "resumed"
    """The site has a level again, after she was told that it had no data."""
    GAP = "gap"
    """Never mailed: it marks the first of an unbroken run of nights with no data."""


class Told(NamedTuple):
    """One thing said to one person of one disease at one site. Days are date ordinals."""

    day: int
    until: int
    """The last day on which it is not said again."""
    news: str
    level: int
    opens: int = 0
    """0 unless it was said of the site's own spray window."""
    horizon: int = 0
    deadline: int = 0
    """That window's last day, if she was given the window."""
    basis: str = ""
    """Where its opening date came from. Empty in rows that were stored without it."""
    opening_only: bool = False
    """She was given the day on which it is expected to open, but no last day."""

    def stands_on(self, day: int) -> bool:
        return self.day <= day <= self.until


History = dict[str, tuple[Told, ...]]
"""By `disease:site`, the oldest first."""


@dataclass(frozen=True, slots=True)
class Memory:
    told: History
    undelivered: History
    """What a message that has not reached her would have added."""
    message_id: str | None = None
    """That message."""
    waiting: bool = False
    outdated: bool = False
    """It was stored without deadlines, and is to be saved with them."""


def known_people(connection: Connection) -> set[str]:
    return set(connection.scalars(select(alerts.c.person)))


_MEMORY = select(alerts.c.told, alerts.c.telling, alerts.c.message_id, outbox.c.state).outerjoin(
    outbox, outbox.c.id == alerts.c.message_id
)


def load_memory(connection: Connection, person: str, spray_days: Mapping[str, int]) -> Memory:
    """`spray_days`, by disease, gives the deadline of a row that was stored without one."""
    row = connection.execute(_MEMORY.where(alerts.c.person == person)).first()
    if row is None:
        return Memory({}, {})
    stored = orjson.loads(row.told), orjson.loads(row.telling)
    # All of a person's rows are written at once, so the first speaks for them.
    first = next((rows[0] for part in stored for rows in part.values()), None)
    outdated = first is not None and len(first) <= Told._fields.index("deadline")
    told, telling = (
        {
            key: _with_deadlines(rows, spray_days.get(key.partition(":")[0], 0))
            if outdated
            else tuple(starmap(Told, rows))
            for key, rows in part.items()
        }
        for part in stored
    )
    if row.state in (State.WAITING, State.REFUSED, State.DROPPED):
        return Memory(told, telling, row.message_id, row.state == State.WAITING, outdated)
    for key, entries in telling.items():
        told[key] = told.get(key, ()) + entries
    return Memory(told, {}, outdated=outdated)


def save_memory(
    connection: Connection, person: str, told: History, telling: History, message_id: str | None
) -> None:
    row = {"told": _encode(told), "telling": _encode(telling), "message_id": message_id}
    forget_person(connection, person)
    connection.execute(alerts.insert(), {"person": person, **row})


def forget_person(connection: Connection, person: str) -> None:
    connection.execute(delete(alerts).where(alerts.c.person == person))


def forget_unmailed(connection: Connection) -> None:
    """What was written to a file reached nobody, so it is told again once there is a server."""
    written = outbox.c.state == State.WRITTEN
    for address in connection.scalars(select(outbox.c.recipient).where(written).distinct()).all():
        hers = alerts.c.person == address.casefold()
        connection.execute(update(alerts).values(told=_encode({})).where(hers))
    connection.execute(update(outbox).values(state=State.DROPPED).where(written))


def _encode(history: History) -> bytes:
    return orjson.dumps(history, default=tuple)


def _with_deadlines(rows: Sequence[Sequence[Any]], spray_days: int) -> tuple[Told, ...]:
    history = [
        told._replace(deadline=told.opens + spray_days)
        if told.opens and told.level > Level.LOW
        else told
        for told in starmap(Told, rows)
    ]
    if history[-1].news == News.NO_DATA:
        history.insert(-1, history[-1]._replace(news=News.GAP))
    return tuple(history)
