"""What a link opens."""

from dataclasses import dataclass
from datetime import datetime

from forecaster.publish.signed_links import Purpose, Signer
from forecaster.service.forms.pages import EXPIRED, NOT_VALID, Refusal
from forecaster.service.forms.readers import CurrentReaders, Field, Reader
from forecaster.settings.config import Config
from forecaster.store.folder import DataFolder
from forecaster.store.link_secret import load_secret
from forecaster.store.unsubscribed import has_unsubscribed


@dataclass(frozen=True)
class Access:
    config: Config
    reader: Reader
    field: Field | None
    """None for a link to unsubscribe."""


def check_link(
    folder: DataFolder, current: CurrentReaders, purpose: Purpose, token: str, now: datetime
) -> Access:
    """Raises a `Refusal`, which is the same for a forged link as for a reader who has gone."""
    if not folder.has_database:
        raise Refusal(NOT_VALID)
    with folder.reading() as engine, engine.connect() as connection:
        secret = load_secret(connection)
        if not (secret and (grant := Signer(secret).read(purpose, token))):
            raise Refusal(NOT_VALID)
        if grant.has_expired(now):
            raise Refusal(EXPIRED)
        readers = current.get(secret)
        if (reader := readers.reader(grant.reader)) is None:
            raise Refusal(NOT_VALID)
        if purpose is Purpose.UNSUBSCRIBE:
            return Access(readers.config, reader, None)
        field = readers.followed_field(grant.reader, grant.field)
        if field is None or has_unsubscribed(connection, reader.email):
            raise Refusal(NOT_VALID)
        return Access(readers.config, reader, field)
