"""Which weekly bulletin, and which notes, each reader has had."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import Connection, Table, delete, select

from forecaster.store.outbox import State, close, outbox
from forecaster.store.schema import columns_of, metadata, upsert


@dataclass(frozen=True, slots=True)
class Mailed:
    person: str
    """Her address, case-folded."""
    week: int
    """The ordinal of the first day of the last week that is dealt with."""
    notes: Sequence[str] = ()
    """The keys of those that she has had."""
    message_id: str = ""
    week_before: int = 0
    notes_before: Sequence[str] = ()
    """These two hold again, should that message never reach her."""


bulletins = Table("bulletins", metadata, *columns_of(Mailed, "person"))


def load_mailed(connection: Connection, now: datetime) -> dict[str, Mailed]:
    """A bulletin that has not gone is taken back, so that it is written afresh for tonight."""
    joined = bulletins.outerjoin(outbox, outbox.c.id == bulletins.c.message_id)
    found, undone = {}, []
    for *row, state in connection.execute(
        select(bulletins, outbox.c.state).select_from(joined)
    ).all():
        mailed = Mailed(*row)
        if state == State.WAITING:
            close(connection, mailed.message_id, State.DROPPED, now)
        if state in (State.WAITING, State.DROPPED):
            mailed = Mailed(mailed.person, mailed.week_before, mailed.notes_before)
            undone.append(asdict(mailed))
        found[mailed.person] = mailed
    upsert(connection, bulletins, undone)
    return found


def save_mailed(
    connection: Connection, before: Mapping[str, Mailed], after: Mapping[str, Mailed]
) -> None:
    """Whoever no longer asks for it is forgotten."""
    upsert(connection, bulletins, [asdict(m) for p, m in after.items() if m != before.get(p)])
    for person in before.keys() - after.keys():
        connection.execute(delete(bulletins).where(bulletins.c.person == person))
