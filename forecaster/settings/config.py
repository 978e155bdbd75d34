"""`forecaster.toml`: its keys, and reading it so that one fault hides no other."""

import os
from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator

from forecaster.disk.toml_file import problems_in_file, read_toml
from forecaster.errors import InputError
from forecaster.settings.bulletin import BulletinSettings
from forecaster.settings.database import parse_database_url
from forecaster.settings.feeds import Feeds, WeatherSettings
from forecaster.settings.fhb import FhbSettings
from forecaster.settings.grid import NOAA, GridSettings
from forecaster.settings.mail import MailSettings
from forecaster.settings.map import MapSettings
from forecaster.settings.section import ConfigPath, EmailAddress, Section, WebAddress
from forecaster.settings.service import ServiceSettings
from forecaster.sources.files import FileOptions
from forecaster.sources.registry import FEEDS
from forecaster.weather.station import GRID
from forecaster.weather.wetness import WetnessRule

DATABASE_URL_VARIABLE = "FORECASTER_DATABASE_URL"


class Config(Section):
    sites: ConfigPath | None = None
    """It may be left out only with a grid."""
    subscribers: ConfigPath | None = None
    scouting: ConfigPath | None = None
    notes: ConfigPath | None = None
    varieties: ConfigPath | None = None
    pathogens: tuple[ConfigPath, ...] = ()
    diseases: tuple[str, ...] | None = Field(None, min_length=1)
    """Their keys. By default a site gets all that fit its crop and its country."""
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

    grid: GridSettings | None = None
    weather: WeatherSettings = Field(WeatherSettings(), validate_default=True)
    feeds: Feeds = Feeds()
    files: dict[str, FileOptions] = Field(default_factory=dict)
    fhb: FhbSettings = FhbSettings()
    wetness: WetnessRule = WetnessRule()
    mail: MailSettings | None = None
    bulletin: BulletinSettings = BulletinSettings()
    map: MapSettings = MapSettings()
    service: ServiceSettings = ServiceSettings()

    @property
    def replay_dir(self) -> Path:
        """A replay's data folder, unless it is given another."""
        return self.data_dir / "replay"

    @property
    def tables(self) -> dict[str, Path]:
        """The tables that it names, by key."""
        keys = ("sites", "subscribers", "scouting", "notes", "varieties")
        return {key: path for key in keys if (path := getattr(self, key))}

    def credit_of(self, source: str) -> str:
        """Of a feed, or of the grid. A grid from files has none."""
        feed = FEEDS.get(self.grid.kind if self.grid and source == GRID else source)
        return feed.credit if feed else ""

    @field_validator("weather")
    @classmethod
    def _fits_the_grid(cls, weather: WeatherSettings, info: ValidationInfo) -> WeatherSettings:
        """With NOAA's grid, no other model's weather is fetched unless she asks for it."""
        if "grid" not in info.data:
            return weather
        if not (grid := info.data["grid"]) and GRID in (weather.forecast, weather.fallback):
            raise ValueError(f'"{GRID}" needs a [grid] table')
        unstated = {"forecast", "fallback"} - weather.model_fields_set
        is_noaa = grid and grid.kind == NOAA
        return weather.model_copy(update=dict.fromkeys(unstated, GRID)) if is_noaa else weather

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
    if "sites" not in document and "grid" not in document:
        problems.append(f"{path}: sites: this is required, unless there is a [grid]")
    first_pass = True
    while True:
        try:
            config = Config.model_validate(document, context={"folder": folder or path.parent})
        except ValidationError as error:
            if first_pass:
                problems += problems_in_file(error, Config, path, text)
                first_pass = False
            faulty = {str(details["loc"][0]) for details in error.errors()}
            if "sites" in faulty:
                raise InputError(*problems) from None
            document = {key: value for key, value in document.items() if key not in faulty}
        else:
            if not (config.sites or config.grid):
                raise InputError(*problems)
            return config
