"""From a run's results to one digest for each person who has news."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy import Connection

from forecaster.levels import Level
from forecaster.publish.alerts.audience import Person, audience
from forecaster.publish.alerts.digest import DigestWriter
from forecaster.publish.alerts.rules import Item, carry_on, decide, remember
from forecaster.risk.results import SiteRisk
from forecaster.settings.setup import Setup
from forecaster.store import outbox
from forecaster.store.alerts import (
    History,
    Memory,
    forget_person,
    known_people,
    load_memory,
    save_memory,
)
from forecaster.store.outbox import Message, State
from forecaster.store.runs import Run, RunKind


@dataclass(frozen=True, slots=True)
class _Draft:
    person: Person
    memory: Memory
    told: History
    telling: History
    message: Message | None


def queue_alerts(
    connection: Connection, setup: Setup, run: Run, results: Sequence[SiteRisk]
) -> int:
    """The number of digests that now wait. All of it belongs to the caller's transaction.

    A digest that never reached its reader is written afresh, so it speaks of tonight's sites.
    """
    gone = known_people(connection)
    queued = 0
    for draft in _drafts(connection, setup, run, results):
        memory, message = draft.memory, draft.message
        gone.discard(draft.person.key)
        if message is None or message.id != memory.message_id:
            _withdraw(connection, memory, run)
        if message:
            outbox.enqueue(connection, [message])
            queued += 1
        if message or memory.message_id or draft.told != memory.told:
            message_id = message.id if message else None
            save_memory(connection, draft.person.key, draft.told, draft.telling, message_id)
    for person in gone:
        _withdraw(connection, load_memory(connection, person), run)
        forget_person(connection, person)
    return queued


def draft_alerts(
    connection: Connection | None, setup: Setup, run: Run, results: Sequence[SiteRisk]
) -> list[Message]:
    """What `queue_alerts` would send; without a connection, to people who have heard nothing."""
    return [draft.message for draft in _drafts(connection, setup, run, results) if draft.message]


def _withdraw(connection: Connection, memory: Memory, run: Run) -> None:
    if memory.waiting and memory.message_id:
        outbox.close(connection, [memory.message_id], State.DROPPED, run.as_of)


def _drafts(
    connection: Connection | None, setup: Setup, run: Run, results: Sequence[SiteRisk]
) -> Iterator[_Draft]:
    writer = DigestWriter(setup, run)
    # A replay may come back to any day, so it forgets nothing.
    yesterday = (run.as_of - timedelta(2)).toordinal()
    forget_before = yesterday if run.kind is RunKind.LIVE else 0
    for person in audience(setup.subscribers, results):
        memory = load_memory(connection, person.key) if connection else Memory({}, {})
        told = {
            key: kept
            for key, history in memory.told.items()
            if (kept := tuple(each for each in history if each.until >= forget_before))
        }
        telling: History = {}
        items: list[Item] = []
        unchanged = []
        for watch, threshold in person.follows.items():
            level = watch.risk.level
            if history := told.get(watch.key, ()):
                history = told[watch.key] = carry_on(watch, history)
            elif level < threshold:
                continue
            if item := decide(watch, threshold, history):
                items.append(item)
                telling[watch.key] = remember(item, threshold)
            elif level >= threshold and level > Level.LOW:
                unchanged.append(watch)
        message = writer.write(person, items, unchanged) if items else None
        if message and memory.message_id and _gist(telling) == _gist(memory.undelivered):
            message = replace(message, id=memory.message_id)
        yield _Draft(person, memory, told, telling, message)


def _gist(history: History) -> dict[str, tuple[str, int]]:
    """Digests with the same gist are tries at one message, and share its Message-ID."""
    return {key: (entries[-1].news, entries[-1].level) for key, entries in history.items()}
