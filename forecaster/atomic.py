"""Writing a file so that a reader, or a crash, never leaves half of it."""

import os
from pathlib import Path


def replace_file(path: Path, content: bytes, durable: bool = True) -> None:
    """If the write fails, the old file stays. `durable` also makes it outlast a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error
