"""The outbox: every message, from when it is queued until some weeks after it has gone."""

from dataclasses import asdict, dataclass, fields
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import Column, Connection, Table, Text, delete, func, select, update

from forecaster.store.runs import surely_past
from forecaster.store.schema import UtcTime, columns_of, metadata

# Longer than anything told is remembered, since a message that is gone counts as delivered.
KEPT_FOR = timedelta(60)
BULLETIN_ID = "weekly."
"""How the id of a bulletin begins."""


class State(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    WRITTEN = "written"
    REFUSED = "refused"
    DROPPED = "dropped"
    """It went stale, a later run had something else to say, or it is to be mailed after all."""


@dataclass(frozen=True, slots=True)
class Message:
    id: str
    """The Message-ID, before its @."""
    recipient: str
    queued_at: datetime
    stale_at: datetime
    subject: str
    text: str
    html: str = ""
    csv: str = ""
    """An attached table."""
    unsubscribe: str = ""
    """The link for List-Unsubscribe. Without one, that header names the operator."""
    picture: bytes = b""
    """A PNG, which the HTML shows as `cid:picture`."""


outbox = Table(
    "outbox",
    metadata,
    *columns_of(Message, "id"),
    Column("state", Text, nullable=False, index=True),
    Column("closed_at", UtcTime),
    Column("last_error", Text),
)

_FIELDS = [field.name for field in fields(Message)]
_WAITING = outbox.c.state == State.WAITING
# Its parts are emptied once the message no longer waits.
_EMPTIED = {"text": "", "html": "", "csv": "", "unsubscribe": "", "picture": b""}


def enqueue(connection: Connection, message: Message) -> None:
    """A message with the id of an earlier one takes its place."""
    connection.execute(delete(outbox).where(outbox.c.id == message.id))
    connection.execute(outbox.insert(), asdict(message) | {"state": State.WAITING})


def waiting_ids(connection: Connection, first_to: str | None = None) -> list[str]:
    """The oldest first, but those to `first_to` before all others, and bulletins last."""
    c = outbox.c
    order = c.recipient != (first_to or ""), c.id.startswith(BULLETIN_ID), c.queued_at, c.id
    return list(connection.scalars(select(outbox.c.id).where(_WAITING).order_by(*order)))


def why_waiting(connection: Connection) -> str | None:
    """What the server last said to the newest waiting message that has been tried."""
    tried = select(outbox.c.last_error).where(_WAITING, outbox.c.last_error.is_not(None))
    newest = tried.order_by(outbox.c.queued_at.desc(), outbox.c.id.desc()).limit(1)
    error: str | None = connection.scalar(newest)
    return error


def count_waiting(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(_WAITING)).scalar_one()


def load_message(connection: Connection, message_id: str) -> Message:
    query = select(*(outbox.c[name] for name in _FIELDS)).where(outbox.c.id == message_id)
    return Message(*connection.execute(query).one())


def close(
    connection: Connection, message_id: str, state: State, now: datetime, error: str = ""
) -> None:
    closed = update(outbox).values(state=state, closed_at=now, last_error=error or None, **_EMPTIED)
    connection.execute(closed.where(outbox.c.id == message_id))


def put_off(connection: Connection, message_id: str, error: str) -> None:
    connection.execute(update(outbox).values(last_error=error).where(outbox.c.id == message_id))


def drop_stale(connection: Connection, now: datetime) -> int:
    dropped = update(outbox).values(state=State.DROPPED, closed_at=now, **_EMPTIED)
    return connection.execute(dropped.where(_WAITING, outbox.c.stale_at <= now)).rowcount


def forget_old(connection: Connection, now: datetime) -> None:
    before = surely_past(connection, now) - KEPT_FOR
    connection.execute(delete(outbox).where(outbox.c.closed_at < before))
