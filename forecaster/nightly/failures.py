"""Telling the operator when unattended work on the store fails."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from forecaster.errors import InputError, ServiceError, reporting_lack_of_memory
from forecaster.faults import Fault, Part
from forecaster.nightly.clock import WrongClockError
from forecaster.publish.alerts.operator import tell_operator, tell_operator_without_store
from forecaster.publish.alerts.trouble_mail import trouble_key
from forecaster.publish.mail.delivery import deliver
from forecaster.settings.config import Config
from forecaster.settings.setup import Setup
from forecaster.store.folder import BusyError, DataFolder
from forecaster.store.runs import fail_latest_run
from forecaster.store.unsubscribed import load_unsubscribed
from forecaster.words import full_date


@contextmanager
def notify_on_failure(
    config: Config, folder: DataFolder, now: datetime, live: bool, all_clear: bool = True
) -> Iterator[Engine]:
    """`folder.writing()`, with one email if live work fails, even if the database is what did.

    `all_clear` says that the work is enough to prove a failed database mended.
    """
    told = not live
    try:
        with folder.writing() as engine:
            try:
                with reporting_lack_of_memory():
                    yield engine
            except (InputError, DBAPIError, WrongClockError):
                raise
            except Exception as error:
                with suppress(DBAPIError):
                    report_failure(engine, config, folder, now, live, cause_of(error))
                    told = True
                raise
    except (BusyError, WrongClockError):
        raise
    except (ServiceError, OSError) as error:
        if not told:
            tell_operator_without_store(config, folder, now, cause_of(error))
        raise
    if live and all_clear:
        tell_operator_without_store(config, folder, now, None)


def report_failure(
    engine: Engine, config: Config, folder: DataFolder, now: datetime, live: bool, cause: str
) -> None:
    with engine.begin() as connection:
        fault = Fault(Part.RUN, cause)
        fail_latest_run(connection, fault)
        if live:
            tell_operator(connection, config, now, "run", {trouble_key(fault): cause})
    deliver(engine, config, folder, now, live)


def tell_of_settings(connection: Connection, setup: Setup, now: datetime) -> None:
    """Of faults in her files, and of readers in them who have unsubscribed."""
    listed = {row.email.casefold() for row in setup.subscribers}
    troubles = {text: text for text in (*setup.faults, *setup.warnings)}
    tell_operator(connection, setup.config, now, "settings", troubles)
    left = {
        person: f"{person}, on {full_date(since.astimezone(setup.zone).date())}"
        for person, since in load_unsubscribed(connection).items()
        if person in listed
    }
    tell_operator(connection, setup.config, now, "unsubscribed", left)


def is_expected(error: Exception) -> bool:
    return isinstance(error, InputError | ServiceError | OSError)


def cause_of(error: Exception) -> str:
    return str(error) if is_expected(error) else f"An unexpected error: {error!r}"
