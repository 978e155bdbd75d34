"""Taking up the operator's edits to a live service: what is used, and what leaves the map."""

import json
import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from forecaster.disk.atomic import replace_file
from forecaster.errors import InputError
from forecaster.publish.staging import site_lock
from forecaster.publish.withdrawal import published_ids, withdraw
from forecaster.settings.config import Config, load_config, read_config
from forecaster.settings.last_valid import LastValid, usual_data_dir
from forecaster.settings.setup import Setup, load_setup
from forecaster.settings.site_list import SiteList, read_site_list
from forecaster.store.folder import live_site, refuse_others_folder

log = logging.getLogger(__name__)


class Edits:
    def __init__(self, config_path: Path, data_dir: Path | None, writes: bool = True) -> None:
        """Unless it `writes`, loading keeps no copy of the settings."""
        self._writes = writes
        data_dir = data_dir or usual_data_dir(config_path)
        self._config_path, self.data_dir = config_path, data_dir
        self._last_valid = LastValid(config_path, data_dir)
        self._withheld_file = data_dir / "withheld-sites.json"
        self._seen: object = None
        self._acted_on: object = None

    def refuse_others_folder(self) -> None:
        """Call it before anything else here changes the folder."""
        refuse_others_folder(self._config_path, self.data_dir)

    def config(self) -> Config:
        """As it is, or else the last valid one. Nothing is written."""
        try:
            return load_config(self._config_path)
        except InputError:
            if not self._last_valid.exists:
                raise
            return self._last_valid.setup().config

    def load(self) -> Setup:
        """The settings as they are, which become the last valid ones."""
        started = time.time()
        setup = load_setup(self._config_path)
        if losses := self.losses(setup):
            raise InputError(*losses, *setup.faults)
        if self._writes:
            with _warning_only("The copy of the settings could not be kept"):
                self._last_valid.keep(setup.config, started)
        return setup

    def load_or_last_valid(self) -> Setup:
        """After a broken edit its problems are the `faults`, and what it makes private is so."""
        try:
            return self.load()
        except InputError as error:
            if not self._last_valid.exists:
                raise
            setup, withheld = self._last_valid.setup(), self._withheld()
            sites = [
                replace(site, public=False) if site.id.casefold() in withheld else site
                for site in setup.sites
            ]
            return replace(setup, sites=sites, faults=error.problems)

    def accept(self) -> Setup:
        """Takes the settings as they are, whatever the sites file has lost."""
        started = time.time()
        setup = load_setup(self._config_path)
        self._last_valid.keep(setup.config, started)
        return setup

    def losses(self, setup: Setup) -> list[str]:
        path = setup.config.sites
        loss = _site_list(path).loss_since(self._earlier_sites())
        path = path or self._config_path
        return [f"{path}: {loss}. If you mean that, run `forecaster accept`"] if loss else []

    def withdraw_sites(self) -> bool:
        """Takes sites that are now private or deleted off the map. False if that failed."""
        self.refuse_others_folder()
        if (site := live_site(self.data_dir)) is None:
            return True
        with _warning_only("Private sites could not be taken off the map"), site_lock(site):
            withheld = self._withheld()
            if leaving := {id_ for id_ in published_ids(site) if id_.casefold() in withheld}:
                withdraw(site, leaving)
                log.info("Sites taken off the map, as private or deleted: %d.", len(leaving))
            return True
        return False

    def watch(self) -> None:
        """For calling often. It waits until a change has lasted from one call to the next."""
        files = (self._config_path, self._sites_file(), self.data_dir / "site")
        state = file_versions(filter(None, files))
        try:
            if state == self._seen != self._acted_on and self.withdraw_sites():
                self._acted_on = state
        except InputError as error:
            log.warning("%s", error)
            self._acted_on = state
        self._seen = state

    def _withheld(self) -> frozenset[str]:
        """Sites that were public and must no longer be, whether or not the edit is valid.

        They are written down, since the file may next become unreadable.
        """
        now, earlier = _site_list(self._sites_file()), self._earlier_sites()
        noted = frozenset(
            json.loads(self._withheld_file.read_bytes()) if self._withheld_file.is_file() else ()
        )
        shown = earlier.public | self._published()
        withheld = shown & (noted | now.private) if now.loss_since(earlier) else shown - now.public
        if withheld != noted and self._writes:
            with _warning_only("The list of withheld sites could not be kept"):
                replace_file(self._withheld_file, json.dumps(sorted(withheld)).encode())
        return withheld

    def _earlier_sites(self) -> SiteList:
        if self._last_valid.exists:
            return self._last_valid.site_list()
        return SiteList(public=self._published())

    def _published(self) -> frozenset[str]:
        site = live_site(self.data_dir)
        return frozenset(map(str.casefold, published_ids(site) if site else ()))

    def _sites_file(self) -> Path | None:
        try:
            return read_config(self._config_path, []).sites
        except InputError:
            return self._last_valid.config().sites if self._last_valid.exists else None


def file_versions(files: Iterable[Path]) -> list[tuple[int, int, int] | None]:
    """It differs once any of them is edited, replaced or deleted."""
    stats = (file.stat() if file.exists() else None for file in files)
    return [stat and (stat.st_ino, stat.st_ctime_ns, stat.st_size) for stat in stats]


def _site_list(path: Path | None) -> SiteList:
    return read_site_list(path) if path else SiteList()


@contextmanager
def _warning_only(what: str) -> Iterator[None]:
    """A full disk or a damaged map must not stop the run, which reports one and mends the other."""
    try:
        yield
    except (OSError, ValueError) as error:
        log.warning("%s: %s", what, error)
