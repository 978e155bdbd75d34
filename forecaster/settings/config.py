"""`forecaster.toml`: its keys, and reading it so that every problem is named with its line."""

import difflib
import os
import re
import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails

from forecaster.errors import InputError
from forecaster.settings.database import parse_database_url
from forecaster.settings.feeds import FeedSettings, WeatherSettings
from forecaster.settings.fhb import FhbSettings
from forecaster.settings.mail import MailSettings
from forecaster.settings.map import MapSettings
from forecaster.settings.section import ConfigPath, EmailAddress, Section, WebAddress
from forecaster.settings.service import ServiceSettings
from forecaster.sources.files import FileOptions
from forecaster.weather.wetness import WetnessRule

DATABASE_URL_VARIABLE = "FORECASTER_DATABASE_URL"

Location = tuple[str | int, ...]


class Config(Section):
    sites: ConfigPath
    subscribers: ConfigPath | None = None
    scouting: ConfigPath | None = None
    notes: ConfigPath | None = None
    pathogens: tuple[ConfigPath, ...] = ()
    data_dir: ConfigPath = Field(Path("var"), validate_default=True)
    database_url: SecretStr | None = None
    cluster: str | None = None
    """The address of a Dask scheduler, to which batches of stations are sent."""

    title: str = "Crop disease risk"
    operator: EmailAddress | None = None
    site_url: WebAddress | None = None
    units: Literal["metric", "us"] = "metric"
    simulated: bool = False
    """The weather files are made up, and every output must say so."""

    weather: WeatherSettings = WeatherSettings()
    feeds: FeedSettings = FeedSettings()
    files: dict[str, FileOptions] = Field(default_factory=dict)
    fhb: FhbSettings = FhbSettings()
    wetness: WetnessRule = WetnessRule()
    mail: MailSettings | None = None
    map: MapSettings = MapSettings()
    service: ServiceSettings = ServiceSettings()

    @property
    def tables(self) -> dict[str, Path]:
        """The tables that it names, by key."""
        keys = ("sites", "subscribers", "scouting", "notes")
        return {key: path for key in keys if (path := getattr(self, key))}

    @field_validator("database_url")
    @classmethod
    def _can_be_opened(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            parse_database_url(url.get_secret_value())
        return url

    @field_validator("cluster")
    @classmethod
    def _shares_a_store(cls, cluster: str | None, info: ValidationInfo) -> str | None:
        url = info.data.get("database_url")
        if cluster and not (url and url.get_secret_value().startswith("postgres")):
            raise ValueError("its workers share the store, so it needs a PostgreSQL database_url")
        return cluster


def load_config(path: Path) -> Config:
    """The config alone, for commands that need none of the files that it names."""
    problems: list[str] = []
    config = read_config(path, problems)
    if problems:
        raise InputError(*problems)
    return config


def read_config(path: Path, problems: list[str], folder: Path | None = None) -> Config:
    """The config without its faulty keys, each of which adds a line to `problems`.

    Carrying on lets the files that the config names be checked in the same pass. Its paths are
    relative to `folder`, by default its own.
    """
    text, document = read_toml(path)
    if url := os.environ.get(DATABASE_URL_VARIABLE):
        document["database_url"] = url
    first_pass = True
    while True:
        try:
            return Config.model_validate(document, context={"folder": folder or path.parent})
        except ValidationError as error:
            if first_pass:
                problems += describe_errors(path, text, error, Config.model_json_schema())
                first_pass = False
            faulty = {str(details["loc"][0]) for details in error.errors()}
            if "sites" in faulty:
                raise InputError(*problems) from None
            document = {key: value for key, value in document.items() if key not in faulty}


def read_toml(path: Path) -> tuple[str, dict[str, Any]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return text, tomllib.loads(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text; save it again as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: {error}. Text goes in straight quotes, and paths use / rather than \\"
        ) from None


def describe_errors(
    path: Path, text: str, error: ValidationError, schema: dict[str, Any]
) -> list[str]:
    tables = [schema, *schema.get("$defs", {}).values()]
    keys = sorted({key for table in tables for key in table.get("properties", ())})
    problems = []
    for details in error.errors():
        line = _line_of(text, details["loc"])
        key = ".".join(map(str, details["loc"]))
        problems.append(f"{path}{f', line {line}' if line else ''}: {key}: {_cause(details, keys)}")
    return problems


def _cause(details: ErrorDetails, known_keys: list[str]) -> str:
    key = str(details["loc"][-1])
    match details["type"]:
        case "extra_forbidden" if key in known_keys:
            return "this key belongs under another [table], or above the first one"
        case "extra_forbidden" if re.search("password|key|secret|user", key):
            return "unknown key; secrets come from the environment, not from this file"
        case "extra_forbidden":
            close = difflib.get_close_matches(key.lower(), known_keys, n=1)
            return f"unknown key; did you mean {close[0]}?" if close else "unknown key"
        case "missing":
            return "this key is required"
        case "value_error":
            return details["msg"].removeprefix("Value error, ")
        case _:
            return details["msg"].replace("Input should", "this should")


def _line_of(text: str, location: Location) -> int | None:
    """The line that names the deepest part of `location`; tomllib keeps no positions."""
    lines = text.splitlines()
    found = None
    for part in location:
        names_it = re.compile(rf"""^[^#=]*(?<![\w-]){re.escape(str(part))}["']?\s*[=.\]]""")
        later = range(found or 0, len(lines))
        found = next((number for number in later if names_it.search(lines[number])), found)
    return None if found is None else found + 1
