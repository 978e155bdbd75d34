"""The store, for a command that makes one small change while the service may be running."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlalchemy import Connection

_WAIT_FOR_RUN_S = 120


@contextmanager
def changing_store(config: Path, data_dir: Path | None) -> Iterator["Connection"]:
    from forecaster.settings.config import load_config
    from forecaster.store.database import brief_write
    from forecaster.store.folder import DataFolder, refuse_others_folder

    folder = DataFolder.of(load_config(config), data_dir)
    refuse_others_folder(config, folder.path)
    deadline = time.monotonic() + _WAIT_FOR_RUN_S
    with folder.reading() as engine, brief_write(engine, deadline) as connection:
        yield connection
