"""Opening the database, and bringing its schema up to date.

After changing a table, write its migration, and set `REVISION` to the new id:

    alembic upgrade head
    alembic revision --autogenerate --rev-id NNNN -m "what changed"

Both work on a scratch file, schema.db. A revision that has not been released may instead be
deleted and generated again under the same id; a released one never changes.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError, OperationalError

from forecaster.errors import InputError, ServiceError

REVISION = "0007"
MIGRATIONS = Path(__file__).with_name("migrations")

_WAIT_FOR_LOCK_S = 60
# SQLite keeps no queue of writers, so one that waits must try often enough to find a pause.
_TRY_EVERY_S, _PAUSE_S, _LONGEST_TURN_S = 0.005, 0.02, 1.0


@contextmanager
def open_database(url: URL, migrate: bool = True) -> Iterator[Engine]:
    """An engine on the current schema. A database failure inside becomes a `ServiceError`.

    Write within its `begin()`, which waits for SQLite's one write lock. Read within `connect()`,
    which waits for nobody.
    """
    engine = _create_engine(url)
    try:
        if migrate:
            with engine.connect() as connection, connection.begin():
                _migrate(connection)
        yield engine
    except DBAPIError as error:
        cause = str(error.orig).strip()
        # That is all SQLite says when it has no room even to open its log.
        hint = "; check whether the disk is full" if cause == "disk I/O error" else ""
        raise ServiceError(f"The database failed: {cause}{hint}") from error
    finally:
        engine.dispose()


def _create_engine(url: URL) -> Engine:
    if url.get_backend_name() != "sqlite":
        try:
            return create_engine(url, pool_pre_ping=True, connect_args={"connect_timeout": 20})
        except ImportError:
            raise InputError("PostgreSQL needs its driver: pip install '.[postgres]'") from None
    engine = create_engine(url, connect_args={"timeout": _WAIT_FOR_LOCK_S})

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        # The driver's own transactions leave out DDL, so a killed migration would be half done.
        connection.isolation_level = None
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if connection.get_execution_options().get("writes"):
            _take_write_lock(connection)
        else:
            connection.exec_driver_sql("BEGIN")

    # A transaction that began as a reader could not write once anyone else had committed.
    engine.begin = engine.execution_options(writes=True).begin  # type: ignore[method-assign]
    return engine


def _take_write_lock(connection: Connection) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE")
    connection.info["locked_at"] = time.monotonic()


def let_others_write(connection: Connection) -> None:
    """Call it often in a long transaction, wherever the work so far may be committed."""
    locked_at = connection.info.get("locked_at")
    if locked_at is not None and time.monotonic() - locked_at >= _LONGEST_TURN_S:
        connection.exec_driver_sql("COMMIT")
        time.sleep(_PAUSE_S)
        _take_write_lock(connection)


@contextmanager
def brief_write(engine: Engine, deadline: float) -> Iterator[Connection]:
    """A transaction beside a run's, for someone who waits until `deadline` (`time.monotonic`).

    No two of them overlap.
    """
    with engine.connect() as connection, connection.begin():
        if connection.dialect.name == "sqlite":
            _slip_in(connection, deadline)
        else:
            connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('forecaster form'))")
        yield connection


def _slip_in(connection: Connection, deadline: float) -> None:
    """SQLite's own wait soon tries only ten times a second, and would miss most pauses."""
    connection.exec_driver_sql("COMMIT")
    connection.exec_driver_sql("PRAGMA busy_timeout = 0")
    try:
        while True:
            try:
                return _take_write_lock(connection)
            except OperationalError as error:
                if "locked" not in str(error.orig) or time.monotonic() > deadline:
                    raise
            time.sleep(_TRY_EVERY_S)
    finally:
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {_WAIT_FOR_LOCK_S * 1000}")


def snapshot(connection: Connection) -> Connection:
    """Makes an unused connection see one moment in all its queries, as SQLite's always do."""
    if connection.dialect.name == "sqlite":
        return connection
    return connection.execution_options(isolation_level="REPEATABLE READ")


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return str(connection.scalar(text("SELECT version_num FROM alembic_version")))


def _migrate(connection: Connection) -> None:
    if (stored := revision_of(connection)) == REVISION:
        return
    if stored is not None and stored > REVISION:
        raise InputError("The database was written by a newer release of forecaster; upgrade it.")
    # Imported only now: Alembic takes longer to load than a small run takes to score.
    from alembic import command
    from alembic.config import Config

    # A reader may be migrating too, so each waits its turn.
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("COMMIT")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('forecaster schema'))")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
