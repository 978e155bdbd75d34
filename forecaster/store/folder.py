"""The data folder: the database, the map site, written mail, and the lock on them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, text

from forecaster.errors import InputError, ServiceError
from forecaster.settings.config import Config
from forecaster.settings.database import parse_database_url
from forecaster.settings.setup import Setup, load_setup
from forecaster.store.database import open_database
from forecaster.store.owner import Owner, database_owner, folder_owner, save_owner
from forecaster.store.runs import RunKind, refuse_other_kinds

# Any fixed number will do: PostgreSQL names its advisory locks by one.
_ADVISORY_LOCK = 0x666F7265
_SITE, _DATABASE = "site", "forecaster.db"


class BusyError(ServiceError):
    """Another process is writing to the same store."""

    def __init__(self) -> None:
        super().__init__("Another run is using this data folder or database. Try again after it.")


@dataclass(frozen=True)
class _Claim:
    owner: Owner
    kind: RunKind

    def check(self, held: Owner | None) -> None:
        if held and self.kind is RunKind.BACKFILL:
            held.refuse_backfill(self.owner)
        elif held:
            held.refuse(self.owner)


@dataclass(frozen=True)
class DataFolder:
    path: Path
    database_url: URL
    claim: _Claim | None = None

    @classmethod
    def of(cls, config: Config, path: Path | None = None) -> "DataFolder":
        path = path or config.data_dir
        if config.database_url:
            url = parse_database_url(config.database_url.get_secret_value())
        else:
            url = URL.create("sqlite", database=str((path / _DATABASE).absolute()))
        return cls(path, url)

    @classmethod
    def last_used(cls, config: Config, path: Path | None) -> "DataFolder":
        """Unless one is named, a replay's stands in for a folder that no run has used."""
        folder, replay = cls.of(config, path), cls.of(config, config.replay_dir)
        is_used = path or folder.site.exists() or (folder.path / _DATABASE).exists()
        return replay if not is_used and replay.site.exists() else folder

    @classmethod
    def claimed(
        cls, config_path: Path, setup: Setup, path: Path | None, kind: RunKind
    ) -> "DataFolder":
        """Refused if it is another config's. Live work on it makes it this one's."""
        folder = cls.of(setup.config, path)
        claim = _Claim(Owner.of(config_path, setup, folder.path, folder.database_url), kind)
        claim.check(folder_owner(folder.path))
        return replace(folder, claim=claim)

    def refuse_others_database(self, connection: Connection) -> None:
        if self.claim:
            self.claim.check(database_owner(connection))

    @property
    def site(self) -> Path:
        return self.path / _SITE

    @property
    def mail(self) -> Path:
        return self.path / "mail"

    def refuse_other_kind(self, kind: RunKind) -> None:
        """The folder's map and mail are one kind of run's, even if the database is elsewhere."""
        if held := [other for other in RunKind if other is not kind and self._mark(other).exists()]:
            raise InputError(
                f"{self.path} holds {held[0]} runs, so a {kind} run needs another --data-dir."
            )

    @property
    def kind(self) -> RunKind | None:
        """Of the runs that made its map."""
        return next((kind for kind in RunKind if self._mark(kind).exists()), None)

    def keep_for(self, kind: RunKind) -> None:
        self._mark(kind).touch()

    def _mark(self, kind: RunKind) -> Path:
        return self.path / f".{kind}"

    @property
    def has_database(self) -> bool:
        url = self.database_url
        return url.get_backend_name() != "sqlite" or Path(url.database or "").is_file()

    def reading(self, migrate: bool = True) -> AbstractContextManager[Engine]:
        """The database, which may be read while a run writes to it."""
        if not self.has_database:
            raise InputError(f"{self.path}: there is no database here; has `forecaster run` run?")
        return open_database(self.database_url, migrate)

    @contextmanager
    def writing(self) -> Iterator[Engine]:
        """The database, for one writer at a time. The locks die with their process."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / "run.lock").acquire(blocking=False)
        except Timeout:
            raise BusyError from None
        with lock, open_database(self.database_url) as engine, _server_lock(engine):
            if claim := self.claim:
                with engine.begin() as connection:
                    refuse_other_kinds(connection, claim.kind)
                    self.refuse_others_database(connection)
                    if claim.kind is RunKind.LIVE:
                        save_owner(connection, claim.owner)
            yield engine


def refuse_others_folder(config_path: Path, data_dir: Path) -> None:
    """For work that needs no valid settings. They are read only if the config is in a new place."""
    if (held := folder_owner(data_dir)) and not held.is_at(config_path, data_dir):
        DataFolder.claimed(config_path, load_setup(config_path), data_dir, RunKind.LIVE)


def take_over(config_path: Path, setup: Setup, data_dir: Path) -> None:
    folder = DataFolder.of(setup.config, data_dir)
    with folder.writing() as engine, engine.begin() as connection:
        save_owner(connection, Owner.of(config_path, setup, data_dir, folder.database_url))


def live_site(data_dir: Path) -> Path | None:
    """The map's folder, unless the data folder holds a replay, the demo, or no run."""
    return data_dir / _SITE if (data_dir / f".{RunKind.LIVE}").exists() else None


@contextmanager
def _server_lock(engine: Engine) -> Iterator[None]:
    """Machines that share a PostgreSQL database do not share a lock file."""
    if engine.dialect.name != "postgresql":
        yield
        return
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        if not connection.scalar(text("SELECT pg_try_advisory_lock(:id)"), {"id": _ADVISORY_LOCK}):
            raise BusyError
        yield
