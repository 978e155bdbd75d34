"""Sending what a mail server's limit held back, a minute's worth at a time."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import Connection

from forecaster.faults import Fault, Part
from forecaster.nightly.failures import notify_on_failure
from forecaster.publish.alerts.operator import tell_operator
from forecaster.publish.alerts.trouble_mail import trouble_key
from forecaster.publish.mail.delivery import Delivery, deliver
from forecaster.publish.mail.pace import MINUTE
from forecaster.settings.config import Config
from forecaster.store.folder import BusyError, DataFolder
from forecaster.store.troubles import note_seen, told_troubles

log = logging.getLogger(__name__)


def send_held_mail(
    config: Config, folder: DataFolder, held: int, since: datetime, until: datetime | None = None
) -> Delivery:
    """Call it without the folder's lock, which is free between one minute's mail and the next.

    No batch begins at or after `until`, when other work is due that will take up the rest.
    """
    sent, faults, started = 0, [], time.monotonic()
    while held:
        now = since + timedelta(seconds=time.monotonic() - started + MINUTE)
        if until and now >= until:
            break
        log.info("Messages that wait for the mail server's limit for a minute: %d.", held)
        time.sleep(MINUTE)
        with (
            suppress(BusyError),
            notify_on_failure(config, folder, now, live=True, all_clear=False) as engine,
        ):
            batch = deliver(engine, config, folder, now, live=True)
            with engine.begin() as connection:
                tell_of_mail(connection, config, now, batch.faults)
            sent, held = sent + batch.sent, batch.held
            faults += batch.faults
            if batch.faults and config.operator:
                told = deliver(engine, config, folder, now, live=True)
                sent, held = sent + told.sent, told.held
    return Delivery(sent=sent, held=held, faults=faults)


def tell_of_mail(
    connection: Connection, config: Config, now: datetime, faults: Sequence[Fault]
) -> None:
    """Of mail that failed between runs. It only adds: a run says what is mended."""
    refused = [fault for fault in faults if fault.source == Part.MAIL_REFUSED]
    found = {
        "run": {trouble_key(f): f.sentence() for f in faults if f.source != Part.MAIL_REFUSED},
        "address": {f.recipient: f.sentence() for f in refused if f.recipient != config.operator},
    }
    for kind, troubles in found.items():
        if troubles:
            note_seen(connection, kind, troubles, now.date())
            tell_operator(connection, config, now, kind, told_troubles(connection, kind) | troubles)
