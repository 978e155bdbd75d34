"""The weekly bulletin's part of a night. It follows the alerts, and fails alone."""

import logging
from dataclasses import replace

from sqlalchemy import Engine

from forecaster.errors import reporting_lack_of_memory
from forecaster.faults import Fault, Part
from forecaster.nightly.failures import cause_of, is_expected
from forecaster.publish.bulletin.queue import BulletinQueue
from forecaster.publish.mail.delivery import Delivery, deliver
from forecaster.settings.setup import Setup
from forecaster.store.folder import DataFolder
from forecaster.store.runs import Run, RunKind

log = logging.getLogger(__name__)


def mail_bulletins(
    engine: Engine, setup: Setup, folder: DataFolder, run: Run, alerts: Delivery
) -> Delivery:
    """The delivery of the alerts, with the bulletins' faults and those of them that are held."""
    try:
        with reporting_lack_of_memory(), engine.begin() as connection:
            queued = BulletinQueue(connection, setup, folder, run).queue()
    except Exception as error:
        if not is_expected(error):
            log.exception("The bulletin could not be made.")
        fault = Fault(Part.BULLETIN, f"The bulletin could not be made. {cause_of(error)}")
        return replace(alerts, faults=[*alerts.faults, fault])
    if not queued:
        return alerts
    mail = deliver(engine, setup.config, folder, run.as_of, run.kind is RunKind.LIVE)
    log.info("Weekly bulletins: %d.", queued)
    return replace(alerts, faults=list(dict.fromkeys(alerts.faults + mail.faults)), held=mail.held)
