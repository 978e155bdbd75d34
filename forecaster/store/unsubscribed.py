"""Readers who have unsubscribed. That holds while the subscribers file still lists them."""

from datetime import datetime

from sqlalchemy import Column, Connection, Table, Text, delete, select

from forecaster.store.schema import UtcTime, metadata, upsert

unsubscribed = Table(
    "unsubscribed",
    metadata,
    # Her address, case-folded.
    Column("person", Text, primary_key=True),
    Column("since", UtcTime, nullable=False),
)


def unsubscribe(connection: Connection, email: str, now: datetime) -> None:
    if not has_unsubscribed(connection, email):
        upsert(connection, unsubscribed, [{"person": email.casefold(), "since": now}])


def resubscribe(connection: Connection, email: str) -> None:
    connection.execute(delete(unsubscribed).where(unsubscribed.c.person == email.casefold()))


def has_unsubscribed(connection: Connection, email: str) -> bool:
    hers = select(unsubscribed).where(unsubscribed.c.person == email.casefold())
    return connection.execute(hers).first() is not None


def load_unsubscribed(connection: Connection) -> dict[str, datetime]:
    """When each left, by her case-folded address."""
    rows = connection.execute(select(unsubscribed).order_by(unsubscribed.c.person))
    return {row.person: row.since for row in rows}
