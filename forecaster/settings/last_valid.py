"""A copy of the last valid settings, on which the service carries on after a broken edit."""

import io
import json
import re
import time
import tomllib
import zipfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from forecaster.disk.atomic import replace_file
from forecaster.disk.toml_file import read_toml
from forecaster.errors import InputError
from forecaster.models.fhb import MODEL_FILE
from forecaster.settings.config import Config, read_config
from forecaster.settings.database import without_passwords
from forecaster.settings.setup import Setup, build_setup
from forecaster.settings.site_list import SiteList, read_site_list

_CONFIG = "forecaster.toml"
_URL_LINE = re.compile(
    r"""^[ \t#]*["']?database_url["']?[ \t]*=[ \t]*(("{3}|'{3})(?s:.*?)\2|.*)""", re.MULTILINE
)


@dataclass(frozen=True)
class LastValid:
    config_path: Path
    data_dir: Path

    @property
    def archive(self) -> Path:
        return self.data_dir / "last-valid-settings.zip"

    @property
    def exists(self) -> bool:
        return zipfile.is_zipfile(self.archive)

    def keep(self, config: Config, read_at: float) -> None:
        """`read_at` is when the files were first opened to be checked, as `time.time` gives it."""
        files = _files(config)
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as copies:
            copies.writestr(zipfile.ZipInfo(_CONFIG), _config_without_passwords(self.config_path))
            for name, file in files.items():
                copies.writestr(zipfile.ZipInfo(name), file.read_bytes())
        # A file that was saved while it was being checked may no longer be the valid one.
        saved = [file.stat().st_mtime for file in (self.config_path, *files.values())]
        if any(read_at <= moment <= time.time() for moment in saved):
            return
        if not self.exists or self.archive.read_bytes() != content.getvalue():
            replace_file(self.archive, content.getvalue(), private=True)

    def setup(self) -> Setup:
        with TemporaryDirectory() as scratch, zipfile.ZipFile(self.archive) as copies:
            copies.extractall(scratch)
            problems: list[str] = []
            config = read_config(Path(scratch, _CONFIG), problems, self.config_path.parent)
            copy = {file: Path(scratch, name) for name, file in _files(config).items()}
            model = config.fhb.model and Path(scratch, MODEL_FILE)
            moved = {key: copy[file] for key, file in config.tables.items()} | {
                "pathogens": tuple(copy[file] for file in config.pathogens),
                "fhb": config.fhb.model_copy(update={"model": model}),
            }
            setup = build_setup(self.config_path, config.model_copy(update=moved), problems)
        # The copy's faults would name rows of files that have since changed.
        return replace(
            setup, config=_with_password(config, self.config_path), faults=(), warnings=()
        )

    def config(self) -> Config:
        with TemporaryDirectory() as scratch, zipfile.ZipFile(self.archive) as copies:
            return read_config(Path(copies.extract(_CONFIG, scratch)), [], self.config_path.parent)

    def site_list(self) -> SiteList:
        with TemporaryDirectory() as scratch, zipfile.ZipFile(self.archive) as copies:
            name = next((name for name in copies.namelist() if name.startswith("sites")), None)
            return read_site_list(Path(copies.extract(name, scratch))) if name else SiteList()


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


def _config_without_passwords(path: Path) -> str:
    text, document = read_toml(path)
    line = ""
    # A URL that the environment overrides has not been checked.
    with suppress(ValueError):
        url = without_passwords(str(document.get("database_url")).strip())
        line = f"database_url = {json.dumps(url, ensure_ascii=False)}\n"
    return line + _URL_LINE.sub("", text)


def _with_password(copy: Config, path: Path) -> Config:
    """The copy's database URL as the config itself has it, however broken its other lines."""
    with suppress(OSError):
        for line in _URL_LINE.finditer(path.read_text("utf-8-sig", errors="replace")):
            with suppress(ValueError, KeyError):
                url = str(tomllib.loads(line[0])["database_url"]).strip()
                if SecretStr(without_passwords(url)) == copy.database_url:
                    return copy.model_copy(update={"database_url": SecretStr(url)})
    return copy
