"""The secret that signs the links in mail. It is in the database so that a backup keeps them."""

import secrets

from sqlalchemy import Column, Connection, Integer, LargeBinary, Table, select

from forecaster.store.schema import metadata, upsert

link_secret = Table(
    "link_secret",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("secret", LargeBinary, nullable=False),
)


def load_secret(connection: Connection) -> bytes | None:
    """None until the first link is made."""
    secret: bytes | None = connection.scalar(select(link_secret.c.secret))
    return secret


def replace_secret(connection: Connection) -> bytes:
    """Every link that was signed before stops working."""
    secret = secrets.token_bytes(32)
    upsert(connection, link_secret, [{"id": 1, "secret": secret}])
    return secret
