"""Links in mail that let their reader, and nobody else, report on a field or unsubscribe.

A link ends in a token: the reader's alias, the field's alias, the day of issue, and a signature
of those. An alias is a keyed hash, so the token shows neither her address nor the field's id.
"""

import hmac
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from typing import Self

from sqlalchemy import Connection

from forecaster.settings.config import Config
from forecaster.store.link_secret import load_secret, replace_secret
from forecaster.store.runs import Run, RunKind

_ALIAS_BYTES, _SIGNATURE_BYTES = 8, 16
_TOKEN = re.compile(r"(([0-9a-f]{16})([0-9a-f]{16})?([0-9a-f]{6}))([0-9a-f]{32})")


class Purpose(StrEnum):
    """Each is also the link's path."""

    REPORT = "report"
    UNSUBSCRIBE = "unsubscribe"


LASTS = {
    # From an early warning until the grain's DON is back from the laboratory.
    Purpose.REPORT: timedelta(120),
    # Last season's mail may be the only one at hand.
    Purpose.UNSUBSCRIBE: timedelta(365),
}


@dataclass(frozen=True, slots=True)
class Grant:
    """What a genuine token says."""

    purpose: Purpose
    reader: str
    field: str
    """Both are aliases. Only a link to report has a field."""
    issued: date

    def has_expired(self, now: datetime) -> bool:
        """Nor does a link last for years if it was made while the clock was ahead."""
        return abs(now.astimezone(UTC).date() - self.issued) > LASTS[self.purpose]


class Signer:
    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    def reader_alias(self, email: str) -> str:
        return self._hash("reader", email.casefold(), _ALIAS_BYTES)

    def field_alias(self, site_id: str) -> str:
        return self._hash("field", site_id.casefold(), _ALIAS_BYTES)

    def token(self, grant: Grant) -> str:
        claim = f"{grant.reader}{grant.field}{grant.issued.toordinal():06x}"
        return claim + self._hash(grant.purpose, claim, _SIGNATURE_BYTES)

    def read(self, purpose: Purpose, token: str) -> Grant | None:
        """None unless this secret signed it, for this purpose."""
        if not (parts := _TOKEN.fullmatch(token)):
            return None
        claim, reader, field, day, signature = parts.groups("")
        if not hmac.compare_digest(signature, self._hash(purpose, claim, _SIGNATURE_BYTES)):
            return None
        return Grant(purpose, reader, field, date.fromordinal(int(day, 16)))

    def _hash(self, kind: str, text: str, size: int) -> str:
        return hmac.digest(self._secret, f"{kind}:{text}".encode(), "sha256")[:size].hex()


@dataclass(frozen=True, slots=True)
class SignedLinks:
    address: str
    """Of `serve`, ending in a slash."""
    signer: Signer
    issued: date

    @classmethod
    def of(cls, connection: Connection, config: Config, run: Run) -> Self | None:
        """None where `serve` cannot be reached, or the run is not live.

        The first call stores the secret, so its transaction must be committed.
        """
        address = config.service.public_address(config.site_url)
        if address is None or run.kind is not RunKind.LIVE:
            return None
        secret = load_secret(connection) or replace_secret(connection)
        return cls(address, Signer(secret), run.as_of.astimezone(UTC).date())

    def report(self, email: str, site_id: str) -> str:
        return self._link(Purpose.REPORT, email, self.signer.field_alias(site_id))

    def unsubscribe(self, email: str) -> str:
        return self._link(Purpose.UNSUBSCRIBE, email, "")

    def _link(self, purpose: Purpose, email: str, field: str) -> str:
        grant = Grant(purpose, self.signer.reader_alias(email), field, self.issued)
        return f"{self.address}{purpose}/{self.signer.token(grant)}"
