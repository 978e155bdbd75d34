"""What each subscriber, and the operator, has been told."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import orjson
from sqlalchemy import Column, Connection, LargeBinary, Table, Text, delete, select, update

from forecaster.store.outbox import State, outbox
from forecaster.store.schema import metadata, upsert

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

troubles = Table(
    "troubles",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("sentence", Text, nullable=False),
    Column("message_id", Text, nullable=False),
)


class News(StrEnum):
    """Why a site is in a digest."""

    REACHED = "reached"
    ROSE = "rose"
    CONFIRMED = "confirmed"
    """An early warning still holds now that the wheat flowers."""
    EASED = "eased"
    """An early warning no longer holds."""
    MOVED = "moved"
    """The flowering date is no longer near the one that was told."""
    NO_DATA = "no_data"
    RESUMED = "resumed"
    """The site has a level again, after she was told that it had no data."""


class Told(NamedTuple):
    """One thing said to one person of one disease at one site. Days are date ordinals."""

    day: int
    until: int
    """The last day on which it is not said again."""
    news: str
    level: int
    flowering: int
    """0 unless it was said of the site's own flowering date."""
    horizon: int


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


def known_people(connection: Connection) -> set[str]:
    return set(connection.scalars(select(alerts.c.person)))


_MEMORY = select(alerts.c.told, alerts.c.telling, alerts.c.message_id, outbox.c.state).outerjoin(
    outbox, outbox.c.id == alerts.c.message_id
)


def load_memory(connection: Connection, person: str) -> Memory:
    row = connection.execute(_MEMORY.where(alerts.c.person == person)).first()
    if row is None:
        return Memory({}, {})
    told, telling = _decode(row.told), _decode(row.telling)
    if row.state in (State.WAITING, State.REFUSED, State.DROPPED):
        return Memory(told, telling, row.message_id, row.state == State.WAITING)
    for key, entries in telling.items():
        told[key] = told.get(key, ()) + entries
    return Memory(told, {})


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


def _decode(content: bytes) -> History:
    return {key: tuple(map(Told._make, rows)) for key, rows in orjson.loads(content).items()}


def told_troubles(connection: Connection, kind: str) -> dict[str, str]:
    """Those whose message has reached the operator, or still may."""
    query = (
        select(troubles.c.key, troubles.c.sentence, outbox.c.state)
        .outerjoin(outbox, outbox.c.id == troubles.c.message_id)
        .where(troubles.c.kind == kind)
        .order_by(troubles.c.key)
    )
    lost = (State.REFUSED, State.DROPPED)
    return {key: text for key, text, state in connection.execute(query) if state not in lost}


def add_troubles(
    connection: Connection, kind: str, sentences: Mapping[str, str], message_id: str
) -> None:
    shared = {"kind": kind, "message_id": message_id}
    rows = [shared | {"key": key, "sentence": text} for key, text in sentences.items()]
    upsert(connection, troubles, rows)


def keep_troubles(connection: Connection, kind: str, keys: Collection[str]) -> None:
    """Forget all the others of this kind."""
    of_kind = troubles.c.kind == kind
    stored: Iterable[str] = connection.scalars(select(troubles.c.key).where(of_kind)).all()
    for key in stored:
        if key not in keys:
            connection.execute(delete(troubles).where(of_kind, troubles.c.key == key))
