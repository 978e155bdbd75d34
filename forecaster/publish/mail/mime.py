"""A message as it travels, and as it lies in an .eml file."""

import re
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from pathlib import Path

from forecaster.atomic import replace_file
from forecaster.publish.mail.text import one_line
from forecaster.settings.config import Config
from forecaster.store.outbox import Message

_SEVEN_BIT = policy.SMTP.clone(cte_type="7bit")
_NO_SENDER = "forecaster@localhost"


def as_bytes(message: Message, config: Config) -> bytes:
    sender = config.mail.sender if config.mail else _NO_SENDER
    mail = EmailMessage(_SEVEN_BIT)
    mail["From"] = Address(_header_text(config.title)[:60], addr_spec=sender)
    mail["To"] = message.recipient
    mail["Subject"] = _header_text(message.subject)
    mail["Date"] = message.queued_at
    mail["Message-ID"] = f"<{message.id}@{sender.rpartition('@')[2]}>"
    mail["Auto-Submitted"] = "auto-generated"
    if config.operator and config.operator != message.recipient:
        mail["Reply-To"] = config.operator
    mail.set_content(message.text, cte="quoted-printable")
    if message.html:
        mail.add_alternative(message.html, subtype="html", cte="quoted-printable")
    if message.csv:
        table = message.csv.encode("utf-8-sig")
        mail.add_attachment(table, "text", "csv", filename="alerts.csv")
    return mail.as_bytes()


def write_eml(message: Message, config: Config, folder: Path) -> Path:
    """Writing a message again replaces its file."""
    recipient = re.sub(r"[^\w@.+-]", "_", message.recipient)[:80]
    path = folder / f"{message.queued_at:%Y-%m-%d}-{recipient}-{message.id[-8:]}.eml"
    replace_file(path, as_bytes(message, config))
    return path


def _header_text(text: str) -> str:
    """`=?` opens an encoded word, which could be decoded into a line break."""
    return one_line(text).replace("=?", "= ?")
