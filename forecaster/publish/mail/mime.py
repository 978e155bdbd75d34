"""A message as it travels, and as it lies in an .eml file."""

import re
from email import policy
from email.header import Header
from email.headerregistry import BaseHeader, HeaderRegistry
from email.message import EmailMessage, MIMEPart
from email.utils import formataddr
from functools import cache
from pathlib import Path
from urllib.parse import quote

from forecaster.disk.atomic import replace_file
from forecaster.publish.mail.text import one_line
from forecaster.settings.config import Config
from forecaster.store.outbox import Message


class _Headers(HeaderRegistry):
    """The standard registry builds a new class for every header of every message."""

    @cache  # noqa: B019 (its one instance lasts as long as the process)
    def __getitem__(self, name: str) -> type[BaseHeader]:
        return super().__getitem__(name)


_SEVEN_BIT = policy.SMTP.clone(cte_type="7bit", refold_source="none", header_factory=_Headers())
_NO_SENDER = "forecaster@localhost"


def as_bytes(message: Message, config: Config) -> bytes:
    sender = config.mail.sender if config.mail else _NO_SENDER
    mail = EmailMessage(_SEVEN_BIT)
    # EmailMessage's own folding adds and loses spaces around accented words, so these are raw.
    subject = Header(_header_text(message.subject), header_name="Subject").encode()
    mail.set_raw("From", formataddr((_header_text(config.title)[:60], sender)))
    mail["To"] = message.recipient
    mail.set_raw("Subject", subject)
    mail["Date"] = message.queued_at
    mail["Message-ID"] = f"<{message.id}@{sender.rpartition('@')[2]}>"
    mail["Auto-Submitted"] = "auto-generated"
    operator = config.operator if config.operator != message.recipient else None
    if operator:
        mail["Reply-To"] = operator
    _add_way_to_leave(mail, message.unsubscribe, operator)
    mail.set_content(message.text, cte="quoted-printable")
    if message.html:
        mail.add_alternative(message.html, subtype="html", cte="base64")
        # "=_" can occur in neither encoding, so the parts need not be searched for a boundary.
        mail.set_boundary("=_alternative")
        if message.picture:
            _, html = mail.iter_parts()
            _add_picture(html, message.picture)
    if message.csv:
        table = message.csv.encode("utf-8-sig")
        mail.add_attachment(table, "text", "csv", filename="alerts.csv")
        mail.set_boundary("=_mixed")
    return mail.as_bytes()


def write_eml(message: Message, config: Config, folder: Path) -> None:
    """Writing a message again replaces its file."""
    recipient = re.sub(r"[^\w@.+-]", "_", message.recipient)[:80]
    path = folder / f"{message.queued_at:%Y-%m-%d}-{recipient}-{message.id[-8:]}.eml"
    replace_file(path, as_bytes(message, config))


def _add_way_to_leave(mail: EmailMessage, link: str, operator: str | None) -> None:
    if not link and operator:
        link = f"mailto:{quote(operator, '@')}?subject=Unsubscribe"
    # Raw, as a long link would be folded into encoded words, which no mail program follows.
    if link:
        mail.set_raw("List-Unsubscribe", f"<{one_line(link)}>")
    if link.startswith(("https:", "http:")):
        mail.set_raw("List-Unsubscribe-Post", "List-Unsubscribe=One-Click")  # RFC 8058


def _add_picture(html: MIMEPart, png: bytes) -> None:
    html.add_related(png, "image", "png", cid="<picture>", disposition="inline", filename="map.png")
    html.set_boundary("=_related")
    html.set_param("type", "text/html")


def _header_text(text: str) -> str:
    """`=?` opens an encoded word, which could be decoded into a line break."""
    return one_line(text).replace("=?", "= ?")
