"""A copy of the last valid settings, on which the service carries on after a broken edit."""

import io
import time
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from forecaster.atomic import replace_file
from forecaster.errors import InputError
from forecaster.models.fhb import MODEL_FILE
from forecaster.settings.config import Config, read_config
from forecaster.settings.setup import Setup, build_setup, load_setup

_ARCHIVE = "last-valid-settings.zip"
_CONFIG = "forecaster.toml"


def load_or_last_valid(path: Path, data_dir: Path) -> tuple[Setup, tuple[str, ...]]:
    """The settings as they are; or, if they have problems, the last valid ones and the problems."""
    archive = data_dir / _ARCHIVE
    started = time.time()
    try:
        setup = load_setup(path)
    except InputError as error:
        if not archive.is_file():
            raise
        return _load_copy(archive, path), error.problems
    files = {_CONFIG: path} | _files(setup.config)
    # A file that was saved while it was being checked may no longer be the valid one.
    if not any(started <= file.stat().st_mtime <= time.time() for file in files.values()):
        _keep(files, archive)
    return setup, ()


def usual_data_dir(path: Path) -> Path:
    """The config's data folder; or the default one, if the config is too broken to say."""
    try:
        return read_config(path, []).data_dir
    except InputError:
        return path.parent / Config(sites=path).data_dir


def _files(config: Config) -> dict[str, Path]:
    """The files that a config names, by their names in the archive."""
    files = {key + file.suffix: file for key, file in config.tables.items()}
    files |= {f"pathogen-{number}.toml": file for number, file in enumerate(config.pathogens)}
    if model := config.fhb.model:
        files[MODEL_FILE] = model / MODEL_FILE if model.is_dir() else model
    return files


def _keep(files: dict[str, Path], archive: Path) -> None:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as copies:
        for name, file in files.items():
            copies.writestr(zipfile.ZipInfo(name), file.read_bytes())
    if not archive.is_file() or archive.read_bytes() != content.getvalue():
        replace_file(archive, content.getvalue(), private=True)


def _load_copy(archive: Path, path: Path) -> Setup:
    with TemporaryDirectory() as scratch, zipfile.ZipFile(archive) as copies:
        copies.extractall(scratch)
        problems: list[str] = []
        config = read_config(Path(scratch, _CONFIG), problems, folder=path.parent)
        copy = {name.partition(".")[0]: Path(scratch, name) for name in _files(config)}
        moved = {key: copy[key] for key in config.tables} | {
            "pathogens": tuple(file for name, file in copy.items() if name.startswith("pathogen")),
            "fhb": config.fhb.model_copy(update={"model": copy.get(Path(MODEL_FILE).stem)}),
        }
        return build_setup(path, config.model_copy(update=moved), problems)
