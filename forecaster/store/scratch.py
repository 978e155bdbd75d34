"""A store that lasts for one command, so that the office's own is never changed or locked."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, Engine

from forecaster.store.database import open_database
from forecaster.store.schema import all_tables, metadata


@contextmanager
def scratch_store() -> Iterator[tuple[Engine, Path]]:
    """An empty database and its folder. The tables are made directly, as migrating is slower."""
    with TemporaryDirectory(prefix="forecaster-") as folder:
        url = URL.create("sqlite", database=str(Path(folder, "scratch.db")))
        with open_database(url, migrate=False) as engine:
            with engine.begin() as connection:
                metadata.create_all(connection, all_tables(), checkfirst=False)
            yield engine, Path(folder)
