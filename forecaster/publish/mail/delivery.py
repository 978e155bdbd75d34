"""Taking each waiting message to the mail server, or to a file."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Engine

from forecaster.errors import ServiceError
from forecaster.faults import Fault, Part
from forecaster.publish.mail.mime import as_bytes, write_eml
from forecaster.publish.mail.pace import Pace
from forecaster.settings.config import Config
from forecaster.settings.mail import MailSettings
from forecaster.store import outbox
from forecaster.store.folder import DataFolder
from forecaster.store.outbox import Message, State
from forecaster.store.unsubscribed import has_unsubscribed

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Delivery:
    sent: int = 0
    written: int = 0
    faults: list[Fault] = field(default_factory=list)
    held: int = 0
    """Messages that wait only for the server's limit for a minute."""


def deliver(
    engine: Engine, config: Config, folder: DataFolder, now: datetime, live: bool
) -> Delivery:
    """The caller holds the folder's lock. Only a `live` run with `[mail]` mails anybody."""
    with engine.begin() as connection:
        if dropped := outbox.drop_stale(connection, now):
            log.warning("Messages dropped as stale: %d. What still holds is told again.", dropped)
        outbox.forget_old(connection, now)
        ids = outbox.waiting_ids(connection, first_to=config.operator)
    if ids and live and config.mail:
        return _send(engine, config, config.mail, folder, ids, now)
    if live and config.mail and config.mail.oauth and now.day == 1:
        _keep_login_alive(config.mail)
    return _write(engine, config, folder, ids, now)


def send_now(message: Message, config: Config, settings: MailSettings) -> None:
    """One try, past the outbox. Raises `ServiceError` if the server did not accept it."""
    from forecaster.publish.mail.smtp import MailServer

    with closing(MailServer(settings)) as server:
        if fault := server.send(message.recipient, as_bytes(message, config)):
            raise ServiceError(fault.sentence())


def _write(
    engine: Engine, config: Config, folder: DataFolder, ids: Sequence[str], now: datetime
) -> Delivery:
    written = 0
    for message_id in ids:
        if not (message := _load_if_wanted(engine, config, message_id, now)):
            continue
        try:
            write_eml(message, config, folder.mail)
        except OSError as error:
            cause = f"Mail could not be written to {folder.mail}: {error.strerror}."
            return Delivery(written=written, faults=[Fault(Part.MAIL, cause)])
        with engine.begin() as connection:
            outbox.close(connection, message_id, State.WRITTEN, now)
        written += 1
    return Delivery(written=written)


def _load_if_wanted(
    engine: Engine, config: Config, message_id: str, now: datetime
) -> Message | None:
    """It is dropped if its reader has since unsubscribed. The operator still hears of faults."""
    with engine.connect() as connection:
        message = outbox.load_message(connection, message_id)
        is_for_operator = message.recipient == config.operator and not message.unsubscribe
        if is_for_operator or not has_unsubscribed(connection, message.recipient):
            return message
    with engine.begin() as connection:
        outbox.close(connection, message_id, State.DROPPED, now)
    return None


def _keep_login_alive(settings: MailSettings) -> None:
    """Google revokes a refresh token after six months unused, and a winter may bring no mail."""
    from forecaster.publish.mail.login import Login

    if (login := Login(settings)).lapses_if_unused:
        try:
            login.renew()
        except ServiceError as error:
            log.warning("%s", error)


def _send(
    engine: Engine,
    config: Config,
    settings: MailSettings,
    folder: DataFolder,
    ids: Sequence[str],
    now: datetime,
) -> Delivery:
    from forecaster.publish.mail.smtp import MailServer

    sent, pace = 0, Pace(folder, settings.limit_per_minute)
    faults: list[Fault] = []
    with closing(MailServer(settings)) as server:
        for tried, message_id in enumerate(ids):
            if pace.spent:
                return Delivery(sent=sent, faults=faults, held=len(ids) - tried)
            if not (message := _load_if_wanted(engine, config, message_id, now)):
                continue
            try:
                fault = server.send(message.recipient, as_bytes(message, config))
            except ServiceError as error:
                # One fault speaks for all that waits, also for what was put off on the way to it.
                faults = [fault for fault in faults if fault.source == Part.MAIL_REFUSED]
                faults.append(Fault(Part.MAIL, f"{error} Mail waits, and is tried again."))
                with engine.begin() as connection:
                    outbox.put_off(connection, message_id, str(error))
                break
            with engine.begin() as connection:
                if fault is None:
                    outbox.close(connection, message_id, State.SENT, now)
                    pace.count_one()
                    sent += 1
                    continue
                faults.append(fault)
                if fault.source == Part.MAIL_REFUSED:
                    outbox.close(connection, message_id, State.REFUSED, now, fault.cause)
                else:
                    outbox.put_off(connection, message_id, fault.cause)
    return Delivery(sent=sent, faults=faults)
