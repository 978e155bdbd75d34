"""Writing what `forecaster train` made, so that a failure leaves the old model in place."""

import logging
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from forecaster.disk.atomic import replace_file
from forecaster.errors import InputError
from forecaster.models.fhb import MODEL_FILE, save_model
from forecaster.training.held_out import HELD_OUT_FILE, HeldOut
from forecaster.training.retraining import Retrained

log = logging.getLogger(__name__)

PREVIOUS_FILE = "fhb.previous.json"
SINGLES_FOLDER = "windows"


def require_writable(folder: Path) -> None:
    """Find out now, not after minutes of fitting."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        why = "it is a file, not a folder" if folder.is_file() else error.strerror
        raise InputError(f"{folder}: cannot write the model there: {why}") from error


def write_results(
    result: Retrained, folder: Path, documents: Mapping[str, str], keep_previous: bool
) -> None:
    """Everything is written aside first, and the model is moved in last."""
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as name:
        aside = Path(name)
        for window, model in result.singles.items():
            (aside / SINGLES_FOLDER).mkdir(exist_ok=True)
            save_model(model, aside / SINGLES_FOLDER / f"{window}.json")
        for file, text in documents.items():
            replace_file(aside / file, text.encode())
        replace_file(aside / HELD_OUT_FILE, HeldOut.of(result.fit, result.trials).as_json())
        old, new = folder / MODEL_FILE, aside / MODEL_FILE
        save_model(result.fit.model, new)
        if keep_previous and old.is_file() and old.read_bytes() != new.read_bytes():
            shutil.copyfile(old, aside / PREVIOUS_FILE)
            log.info("The model that was there is kept as %s.", folder / PREVIOUS_FILE)
        for path in sorted(filter(Path.is_file, aside.rglob("*")), key=lambda path: path == new):
            target = folder / path.relative_to(aside)
            target.parent.mkdir(exist_ok=True)
            path.replace(target)
