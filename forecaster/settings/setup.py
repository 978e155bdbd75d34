"""Everything that the operator has set up, read and checked in one pass."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from pathlib import Path
from statistics import mode

from forecaster.crops import MAIZE, SMALL_GRAINS
from forecaster.diseases.protocol import Disease
from forecaster.errors import InputError
from forecaster.risk.site import Site
from forecaster.settings.config import Config, read_config
from forecaster.settings.diseases import chosen_diseases, in_use, load_diseases
from forecaster.settings.notes import Note, read_notes
from forecaster.settings.scouting import with_scouting
from forecaster.settings.sites import read_sites, stations_without_files
from forecaster.settings.subscribers import Subscriber, read_subscribers
from forecaster.settings.varieties import Varieties, read_varieties
from forecaster.weather.land import state_codes
from forecaster.weather.station import FILE, GRID, StationId
from forecaster.words import full_date


@dataclass(frozen=True)
class Setup:
    folder: Path
    """The config's folder, to which its paths are relative."""
    config: Config
    diseases: Sequence[Disease]
    sites: Sequence[Site]
    subscribers: Sequence[Subscriber] = ()
    notes: Sequence[Note] = ()
    faults: Sequence[str] = ()
    """What is wrong in the files but fails alone, such as a name that no site has."""
    warnings: Sequence[str] = ()
    """What is allowed, but may not be what she meant."""

    @cached_property
    def zone(self) -> tzinfo:
        """The time zone of the nightly schedule."""
        if self.config.grid and not self.sites:
            return self.config.service.timezone or self.config.grid.zone
        return self.config.service.timezone or mode(site.zone for site in self.sites)


def load_setup(path: Path) -> Setup:
    """Raises one `InputError` that names every problem in the config and the files it names."""
    problems: list[str] = []
    return build_setup(path, read_config(path, problems), problems)


def build_setup(path: Path, config: Config, problems: list[str]) -> Setup:
    """Reads the files that `config` names. `problems` are those already found in it."""
    known = load_diseases(path, config, problems)
    chosen, abouts = chosen_diseases(path, config, known, problems), [d.about for d in known]
    faults: list[str] = []
    warnings: list[str] = []
    sites = None
    subscribers: Sequence[Subscriber] = ()
    notes: Sequence[Note] = ()

    varieties = Varieties()
    with _collecting(problems):
        varieties = read_varieties(config.varieties)
    with _collecting(problems):
        crops = {*SMALL_GRAINS, MAIZE, *(about.crop for about in abouts)}
        sites = (
            read_sites(config.sites, crops, varieties, problems, faults, warnings)
            if config.sites
            else []
        )
        stations = {site.station for site in sites}
        problems += [
            f"{config.sites}, row {site.row}: station: {GRID} needs a valid [grid] in {path.name}"
            for site in sites
            if site.station == StationId(GRID, "") and not config.grid
        ]
        faults += [
            f'{path}: files."{pattern}": no site has the station file:{pattern}'
            for pattern in config.files
            if StationId(FILE, pattern) not in stations
        ]
    if config.subscribers:
        with _collecting(problems):
            states = (config.grid.states or state_codes()) if config.grid else ()
            subscribers = read_subscribers(
                config.subscribers, sites, abouts, problems, faults, states
            )
    if config.scouting and sites:
        with _collecting(problems):
            sites = with_scouting(config.scouting, sites, abouts, problems, faults, warnings)
    if config.notes:
        with _collecting(problems):
            notes = read_notes(config.notes, sites, problems, faults)

    if problems or sites is None:
        missing = missing_station_files(config, sites or (), path.parent)
        raise InputError(*problems, *faults, *missing)
    diseases = in_use(config, chosen, sites)
    warnings += _unscored(config, diseases, sites) + _sprays_to_come(sites, datetime.now(UTC))
    return Setup(path.parent, config, diseases, sites, subscribers, notes, faults, warnings)


def _unscored(config: Config, diseases: Sequence[Disease], sites: Sequence[Site]) -> list[str]:
    return [
        f"{config.sites}, row {site.row}: no disease of {site.crop or 'wheat or maize'} is scored "
        "at this site; name one in the config's `diseases`"
        for site in sites
        if not any(disease.about.fits(site) for disease in diseases)
    ]


def _sprays_to_come(sites: Sequence[Site], now: datetime) -> list[str]:
    """It may be a plan, or a slip that hides a spray which was made."""
    return [
        f"{site.id}: the spray of {full_date(day)} is in the future, so it does not count yet"
        for site in sites
        if site.sprays
        for day in sorted({spray.day for spray in site.sprays if spray.day > site.today(now)})
    ]


def missing_station_files(config: Config, sites: Sequence[Site], folder: Path) -> list[str]:
    """By themselves these stop no run: a station whose file has gone fails alone."""
    missing = stations_without_files(sites, folder)
    return [
        f"{config.sites}, row {site.row}: station: no file matches {site.station.key}"
        for site in sites
        if site.station and site.station in missing
    ]


@contextmanager
def _collecting(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problems += error.problems
