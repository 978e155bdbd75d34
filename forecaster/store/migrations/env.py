"""Alembic's entry point: the product's own connection, or a scratch file from the command line."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import Connection, create_engine

from forecaster.store.schema import UtcTime, all_tables, metadata


def _plain_types(kind: str, item: Any, _: Any) -> str | Literal[False]:
    """A migration names no product code, which may change after it is released."""
    return "sa.DateTime()" if kind == "type" and isinstance(item, UtcTime) else False


def _run(connection: Connection) -> None:
    context.configure(
        connection, target_metadata=metadata, render_as_batch=True, render_item=_plain_types
    )
    with context.begin_transaction():
        context.run_migrations()


if (given := context.config.attributes.get("connection")) is not None:
    _run(given)
else:
    all_tables()
    with create_engine("sqlite:///schema.db").begin() as scratch:
        _run(scratch)
