"""Changing the folder `site/` only once all of its new files are whole."""

import errno
import os
import shutil
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

# Replacing a file can wait milliseconds for the disk to free the old one. Threads wait together.
_MOVERS = 64


def site_lock(site: Path) -> FileLock:
    """Held while published files change. The run's own lock may be held for hours."""
    return FileLock(site.with_name(f"{site.name}.lock"))


class Staging:
    """New files wait in a hidden folder, inside the site so that they are on the same disk."""

    def __init__(self, site: Path, folders: Collection[str]) -> None:
        """`folders` are the run's alone: whatever it does not write in them is removed."""
        self._site = site
        self._folders = folders
        self.path = site / ".staging"
        self.failure: OSError | None = None
        shutil.rmtree(self.path, ignore_errors=True)
        with self.keeping_failure():
            for folder in folders:
                (self.path / folder).mkdir(parents=True)

    def write(self, name: str, content: bytes) -> None:
        (self.path / name).write_bytes(content)

    def empty(self, folder: str) -> None:
        for path in self.path.glob(f"{folder}/*"):
            path.unlink()

    @contextmanager
    def keeping_failure(self) -> Iterator[None]:
        """The first error is kept in `failure`, and a full disk gets its space back."""
        try:
            yield
        except OSError as error:
            shutil.rmtree(self.path, ignore_errors=True)
            # A worker misses the folder once another has failed, and may be heard first.
            if not self.failure or self.failure.errno == errno.ENOENT:
                self.failure = OSError(error.errno, error.strerror, str(self._site))

    def publish(self) -> None:
        """Folder by folder in their order, then the top: no file comes before those it names."""
        leftovers = []
        with ThreadPoolExecutor(_MOVERS) as movers:
            top = [self.path / name for name in _files_in(self.path)]
            synced = movers.map(_outlast_power_cut, top)
            for folder in self._folders:
                target = self._site / folder
                target.mkdir(exist_ok=True)
                old = set(_files_in(target))
                new = _move(self.path / folder, target, movers)
                leftovers += [target / name for name in old - new]
            list(synced)
            _move(self.path, self._site, movers)
        for path in leftovers:
            path.unlink()
        shutil.rmtree(self.path)


def _files_in(folder: Path) -> list[str]:
    return [entry.name for entry in os.scandir(folder) if entry.is_file()]


def _move(source: Path, target: Path, movers: ThreadPoolExecutor) -> set[str]:
    names = _files_in(source)

    def move_share(share: int) -> None:
        for name in names[share::_MOVERS]:
            # Two `Path`s take as long to make as the move itself.
            os.replace(f"{source}/{name}", f"{target}/{name}")  # noqa: PTH105

    list(movers.map(move_share, range(min(_MOVERS, len(names)))))
    return set(names)


def _outlast_power_cut(path: Path) -> None:
    with path.open("ab") as file:
        os.fsync(file.fileno())
