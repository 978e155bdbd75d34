"""One email to the operator when something goes wrong, and one when it is mended."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from sqlalchemy import Connection

from forecaster.errors import ServiceError
from forecaster.publish.alerts.trouble_mail import (
    KINDS,
    Troubles,
    is_of_mail,
    trouble_message,
)
from forecaster.publish.mail.delivery import send_now
from forecaster.publish.mail.mime import write_eml
from forecaster.settings.config import Config
from forecaster.store.folder import DataFolder
from forecaster.store.outbox import enqueue
from forecaster.store.runs import RunKind
from forecaster.store.troubles import (
    add_troubles,
    keep_troubles,
    told_troubles,
    waiting_troubles,
)

log = logging.getLogger(__name__)

_MARKER = "operator-told-of-failure"


def tell_operator(
    connection: Connection, config: Config, now: datetime, kind: str, troubles: Mapping[str, str]
) -> None:
    """`troubles` is all that is now wrong of this kind, as plain sentences under lasting keys."""
    tell_troubles(connection, config, now, {kind: troubles}, RunKind.LIVE)


def tell_operator_without_store(
    config: Config, folder: DataFolder, now: datetime, cause: str | None
) -> None:
    """For a failure of the database itself. Call it with no `cause` whenever the database works.

    It mails at once, past the outbox, and never raises: if the mail fails, the next call tries.
    """
    # An empty file, since even a full disk can usually take one.
    marker = folder.path / _MARKER
    if not config.operator or marker.exists() == (cause is not None):
        return
    sentences = {"store": {"": cause or "The database could not be used."}}
    message = trouble_message(config, now, sentences, cause is None, RunKind.LIVE)
    try:
        if config.mail:
            send_now(message, config, config.mail)
        else:
            write_eml(message, config, folder.mail)
    except (ServiceError, OSError) as error:
        log.warning("The operator could not be told: %s", error)
        return
    with suppress(OSError):
        if cause is None:
            marker.unlink()
        else:
            folder.path.mkdir(parents=True, exist_ok=True)
            marker.touch()


def tell_troubles(
    connection: Connection, config: Config, now: datetime, troubles: Troubles, run_kind: RunKind
) -> None:
    if not config.operator:
        return
    new, cleared = {}, {}
    for kind, current in troubles.items():
        told = told_troubles(connection, kind)
        if kind == "run":
            current = _as_one_outage(connection, current, told)
        if added := {key: text for key, text in current.items() if key not in told}:
            new[kind] = added
        gone = {key: text for key, text in told.items() if key not in current}
        # One failure giving way to another is no recovery.
        if gone and KINDS[kind][1] and not (kind in ("run", "settings") and added):
            cleared[kind] = gone
        keep_troubles(connection, kind, current)
    if cleared:
        lasting = sum(len(set(troubles[kind].values())) for kind in cleared)
        enqueue(connection, trouble_message(config, now, cleared, True, run_kind, lasting))
    if new:
        message = trouble_message(config, now, new, False, run_kind)
        enqueue(connection, message)
        for kind, added in new.items():
            add_troubles(connection, kind, added, message.id, now.date())


def _as_one_outage(
    connection: Connection, current: Mapping[str, str], told: Mapping[str, str]
) -> Mapping[str, str]:
    """While word of a mail fault cannot go, any other is the same outage in other words."""
    unsent = {key: told[key] for key in waiting_troubles(connection, "run") if is_of_mail(key)}
    if not unsent or not any(map(is_of_mail, current)):
        return current
    return {k: text for k, text in current.items() if k in told or not is_of_mail(k)} | unsent
