"""The `[mail]` table of the config."""

from typing import Literal

from pydantic import Field

from forecaster.settings.section import EmailAddress, Section


class MailSettings(Section):
    host: str = Field(min_length=1)
    port: int | None = Field(None, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    sender: EmailAddress
