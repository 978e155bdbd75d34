"""The database URL."""

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError


def parse_database_url(url: str) -> URL:
    """A SQLite or PostgreSQL URL. Messages never repeat it, as it may hold a password."""
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        parsed = None
    if parsed and parsed.get_backend_name() in ("postgresql", "postgres"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed and parsed.drivername == "sqlite" and parsed.database not in (None, "", ":memory:"):
        return parsed
    raise ValueError("this should look like postgresql://user@host/name or sqlite:///path")
