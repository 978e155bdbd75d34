"""From a run's results to one digest for each person who has news."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from forecaster.publish.alerts.audience import audience
from forecaster.publish.alerts.digest import DigestWriter
from forecaster.publish.alerts.rules import review
from forecaster.publish.alerts.settled import settled_days, without_settled_levels
from forecaster.publish.signed_links import SignedLinks
from forecaster.risk.results import SiteRisk
from forecaster.settings.setup import Setup
from forecaster.store import outbox
from forecaster.store.alerts import (
    History,
    Memory,
    forget_person,
    forget_unmailed,
    known_people,
    load_memory,
    save_memory,
)
from forecaster.store.database import let_others_write
from forecaster.store.runs import Run, RunKind, surely_past


def queue_alerts(
    connection: Connection, setup: Setup, run: Run, results: Sequence[SiteRisk]
) -> int:
    """The number of digests that now wait. Each person's part is stored whole, or not at all.

    A digest that never reached its reader is written afresh, so it speaks of tonight's sites.
    """
    if setup.config.mail and run.kind is RunKind.LIVE:
        forget_unmailed(connection)
    writer = DigestWriter(setup, run, SignedLinks.of(connection, setup.config, run))
    # A site's date may be a day behind UTC. A replay may come back to any day, so forgets none.
    forget_before = (
        surely_past(connection, run.as_of).toordinal() - 1 if run.kind is RunKind.LIVE else 0
    )
    spray_days = spray_days_of(setup)
    settled = settled_days(results)
    gone = known_people(connection)
    queued = 0
    for person in audience(setup.subscribers, results):
        let_others_write(connection)
        gone.discard(person.key)
        memory = load_memory(connection, person.key, spray_days)
        told = without_settled_levels(memory.told, settled)
        tonight = review(person.follows, told, forget_before)
        message_id = None
        if tonight.items:
            message = writer.write(person, tonight.items, tonight.unchanged)
            if memory.message_id and _gist(tonight.telling) == _gist(memory.undelivered):
                message = replace(message, id=memory.message_id)
            outbox.enqueue(connection, message)
            message_id = message.id
            queued += 1
        if message_id != memory.message_id:
            _withdraw(connection, memory, run)
        if message_id or memory.message_id or memory.outdated or tonight.told != memory.told:
            save_memory(connection, person.key, tonight.told, tonight.telling, message_id)
    for key in gone:
        _withdraw(connection, load_memory(connection, key, spray_days), run)
        forget_person(connection, key)
    return queued


def spray_days_of(setup: Setup) -> dict[str, int]:
    return {d.about.key: d.about.spray.days for d in setup.diseases if d.about.spray}


def _withdraw(connection: Connection, memory: Memory, run: Run) -> None:
    if memory.waiting and memory.message_id:
        outbox.close(connection, memory.message_id, outbox.State.DROPPED, run.as_of)


def _gist(history: History) -> dict[str, tuple[str, int, int]]:
    """Digests with the same gist are tries at one message, and share its Message-ID."""
    latest = {key: entries[-1] for key, entries in history.items()}
    return {key: (told.news, told.level, told.deadline) for key, told in latest.items()}
