"""Everything that the operator has set up, read and checked in one pass."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from statistics import mode

from forecaster.crops import MAIZE, WHEAT
from forecaster.diseases.kinds import load_disease, shipped_diseases
from forecaster.diseases.protocol import Disease
from forecaster.errors import InputError
from forecaster.risk.site import Site
from forecaster.settings.config import Config, read_config
from forecaster.settings.notes import Note, read_notes
from forecaster.settings.scouting import read_scouting
from forecaster.settings.sites import read_sites, stations_without_files
from forecaster.settings.subscribers import Subscriber, read_subscribers
from forecaster.weather.station import FILE, StationId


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
    diseases = load_diseases(path, config, problems)
    faults: list[str] = []
    warnings: list[str] = []
    sites = None
    subscribers: Sequence[Subscriber] = ()
    notes: Sequence[Note] = ()

    with _collecting(problems):
        crops = {WHEAT, MAIZE, *(disease.about.crop for disease in diseases)}
        sites = read_sites(config.sites, crops, problems, faults, warnings) if config.sites else []
        stations = {site.station for site in sites}
        faults += [
            f'{path}: files."{pattern}": no site has the station file:{pattern}'
            for pattern in config.files
            if StationId(FILE, pattern) not in stations
        ]
    if config.subscribers:
        with _collecting(problems):
            subscribers = read_subscribers(config.subscribers, sites, problems, faults)
    if config.scouting and sites:
        with _collecting(problems):
            visits = read_scouting(config.scouting, sites, problems, faults)
            sites = [
                replace(s, scouting=tuple(visits[s.id])) if s.id in visits else s for s in sites
            ]
    if config.notes:
        with _collecting(problems):
            notes = read_notes(config.notes, sites, problems, faults)

    if problems or sites is None:
        missing = missing_station_files(config, sites or (), path.parent)
        raise InputError(*problems, *faults, *missing)
    return Setup(path.parent, config, diseases, sites, subscribers, notes, faults, warnings)


def missing_station_files(config: Config, sites: Sequence[Site], folder: Path) -> list[str]:
    """By themselves these stop no run: a station whose file has gone fails alone."""
    missing = stations_without_files(sites, folder)
    return [
        f"{config.sites}, row {site.row}: station: no file matches {site.station.key}"
        for site in sites
        if site.station and site.station in missing
    ]


def load_diseases(path: Path, config: Config, problems: list[str]) -> list[Disease]:
    """A file with the key of a shipped disease takes its place."""
    shipped: list[Disease] = []
    own: dict[str, Disease] = {}
    for file in config.pathogens:
        with _collecting(problems):
            disease = load_disease(file, config.wetness)
            if own.setdefault(key := disease.about.key, disease) is not disease:
                problems.append(f"{file}: another pathogen file has the key {key!r}")
    with _collecting(problems):
        shipped = shipped_diseases(config.wetness, config.fhb.load(path))
    return list(({disease.about.key: disease for disease in shipped} | own).values())


@contextmanager
def _collecting(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problems += error.problems
