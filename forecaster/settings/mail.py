"""The `[mail]` table of the config. The login is never in it: it comes from the environment."""

import re
from typing import Literal

from pydantic import Field, field_validator

from forecaster.settings.section import ConfigPath, EmailAddress, Section

USER_VARIABLE = "FORECASTER_SMTP_USER"
PASSWORD_VARIABLE = "FORECASTER_SMTP_PASSWORD"

_USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}


class MailSettings(Section):
    host: str
    port: int | None = Field(None, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    sender: EmailAddress
    ca_file: ConfigPath | None = None
    """A private certificate authority (PEM), trusted in place of the system's."""
    timeout_seconds: float = Field(20, gt=0, le=600)
    """For connecting, and for each message."""

    @field_validator("host")
    @classmethod
    def _host_alone(cls, host: str) -> str:
        name = re.fullmatch(r"([\w-]{1,63}\.?)(?:(?<=\.)[\w-]{1,63}\.?)*", host)
        if not name and not re.fullmatch(r"[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*", host):
            # The text is not repeated: a pasted URL may hold a password.
            raise ValueError(
                "give the server's name alone, such as smtp.example.org; port is apart"
            )
        return host

    @property
    def server_port(self) -> int:
        return self.port or _USUAL_PORTS[self.security]
