"""Backups. Whichever database is in use, a backup is one SQLite file."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, Table, func, select

from forecaster.errors import InputError, ServiceError
from forecaster.store.database import REVISION, open_database, revision_of, snapshot
from forecaster.store.owner import owner
from forecaster.store.schema import all_tables

_ROWS_AT_A_TIME = 5000


def back_up(engine: Engine, path: Path) -> None:
    """One consistent moment of the database, also while a run is writing to it.

    An earlier release's is copied as it is, so that there is a way back to that release.
    """
    if path.exists():
        raise InputError(f"{path} already exists; a backup never replaces a file")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as scratch:
        partial = Path(scratch, "partial.db")
        if engine.dialect.name == "sqlite":
            _vacuum_into(Path(engine.url.database or ""), partial)
        else:
            source = snapshot(engine.connect())
            with source, open_database(_url(partial)) as copy, copy.begin() as target:
                if (stored := revision_of(source)) == REVISION:
                    _copy_tables(source, target)
                elif stored:
                    raise InputError(
                        "Another release wrote this database. Back it up with that release, or "
                        "with pg_dump; `forecaster run` then upgrades an earlier release's."
                    )
        # It holds the secret that signs readers' links.
        partial.chmod(0o600)
        partial.replace(path)


def restore(path: Path, engine: Engine, scratch_folder: Path) -> None:
    """Fill an empty database from a backup, which may be an earlier release's."""
    with tempfile.TemporaryDirectory(dir=scratch_folder, prefix=".restore-") as scratch:
        # Opening migrates, and the backup itself must stay as it is.
        copy = Path(shutil.copyfile(path, Path(scratch, "backup.db")))
        with (
            open_database(_url(copy)) as backup,
            backup.connect() as source,
            engine.begin() as target,
        ):
            if any(target.execute(select(table).limit(1)).first() for table in _tables()):
                raise InputError(
                    "The database is not empty, and a restore never overwrites one. Restore into "
                    "a new --data-dir, or a new PostgreSQL database."
                )
            _copy_tables(source, target)


def _url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def _vacuum_into(database: Path, path: Path) -> None:
    try:
        with closing(sqlite3.connect(database, timeout=60)) as connection:
            connection.execute("VACUUM INTO ?", (str(path),))
    except sqlite3.Error as error:
        raise ServiceError(f"The backup failed: {error}") from error


def verify_backup(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as file:
            file.execute("SELECT version_num FROM alembic_version")
            (verdict,) = file.execute("PRAGMA quick_check").fetchone()
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict != "ok":
        raise InputError(f"{path}: this is not a whole backup ({verdict})")


def _tables() -> list[Table]:
    """A restored store belongs to the first config that runs on it."""
    return [table for table in all_tables() if table is not owner]


def _copy_tables(source: Connection, target: Connection) -> None:
    for table in _tables():
        rows = source.execute(select(table).execution_options(yield_per=_ROWS_AT_A_TIME))
        for chunk in rows.mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in chunk])
        if target.dialect.name == "postgresql" and (key := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, key.name)
            target.execute(select(func.setval(sequence, func.max(key))))
