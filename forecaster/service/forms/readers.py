"""Whom a link is for, and whether she follows its field, by the settings as they are now."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from forecaster.diseases.about import About
from forecaster.errors import InputError
from forecaster.publish.signed_links import Signer
from forecaster.risk.site import Site
from forecaster.service.edits import Edits, file_versions
from forecaster.settings.config import read_config
from forecaster.settings.last_valid import LastValid
from forecaster.settings.setup import Setup
from forecaster.settings.subscribers import Subscriber, places_of, read_subscribers


@dataclass(frozen=True)
class Reader:
    email: str
    """Case-folded."""
    name: str


@dataclass(frozen=True)
class Field:
    site: Site
    diseases: Sequence[About]
    """Those that are scored there."""


class Readers:
    """One version of the settings, by the aliases of one secret."""

    def __init__(self, setup: Setup, listed: Sequence[Subscriber], signer: Signer) -> None:
        """`listed` are the rows of her file, which after a broken edit are not the `setup`'s."""
        self.config = setup.config
        self._setup, self._signer = setup, signer
        self._mailed, self._listed = self._by_alias(setup.subscribers), self._by_alias(listed)

    def reader(self, alias: str) -> Reader | None:
        if not (rows := self._mailed.get(alias)):
            return None
        return Reader(rows[0].email.casefold(), next((row.name for row in rows if row.name), ""))

    def followed_field(self, reader_alias: str, field_alias: str) -> Field | None:
        """A broken edit opens nothing, but what it takes from her is taken at once."""
        if (site := self._sites.get(field_alias)) is None:
            return None
        field = Field(site, [d.about for d in self._setup.diseases if d.about.fits(site)])
        versions = (rows.get(reader_alias, ()) for rows in (self._mailed, self._listed))
        return field if all(any(_covers(row, field) for row in v) for v in versions) else None

    @cached_property
    def _sites(self) -> dict[str, Site]:
        return {self._signer.field_alias(site.id): site for site in self._setup.sites}

    def _by_alias(self, rows: Iterable[Subscriber]) -> dict[str, list[Subscriber]]:
        found = defaultdict(list)
        for row in rows:
            found[self._signer.reader_alias(row.email)].append(row)
        return dict(found)


def _covers(row: Subscriber, field: Field) -> bool:
    place = not row.places.isdisjoint(places_of(field.site)) if row.places else field.site.public
    disease = not row.diseases or any(about.key in row.diseases for about in field.diseases)
    return row.alerts and place and disease


class CurrentReaders:
    """The files are read again only when one has changed. It is for one thread at a time."""

    def __init__(self, config_path: Path, data_dir: Path) -> None:
        self._config_path = config_path
        self._edits = Edits(config_path, data_dir, writes=False)
        self._last_valid = LastValid(config_path, data_dir)
        self._files: list[Path] = []
        self._version: object = None
        self._found: Readers | InputError = InputError()

    def get(self, secret: bytes) -> Readers:
        """Raises `InputError` if no settings are valid."""
        if self._version != (secret, file_versions(self._files)):
            self._files = self._files_named()
            # Taken first, so that an edit during the reading is not missed.
            version = secret, file_versions(self._files)
            try:
                self._found = self._read(Signer(secret))
            except InputError as error:
                self._found = error
            self._version = version
        if isinstance(self._found, InputError):
            raise self._found.with_traceback(None)
        return self._found

    def _files_named(self) -> list[Path]:
        try:
            tables = list(read_config(self._config_path, []).tables.values())
        except InputError:
            tables = list(self._edits.config().tables.values())
        return [self._config_path, self._last_valid.archive, *tables]

    def _read(self, signer: Signer) -> Readers:
        try:
            setup = self._edits.load()
        except InputError:
            setup = self._edits.load_or_last_valid()
            return Readers(setup, self._legible_rows(setup), signer)
        return Readers(setup, setup.subscribers, signer)

    def _legible_rows(self, valid: Setup) -> Sequence[Subscriber]:
        try:
            path = read_config(self._config_path, []).subscribers
        except InputError:
            path = valid.config.subscribers
        abouts = [disease.about for disease in valid.diseases]
        try:
            return read_subscribers(path, valid.sites, abouts, [], []) if path else ()
        except InputError:
            return valid.subscribers
