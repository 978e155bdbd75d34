"""Who is due a bulletin tonight, and her message."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache, cached_property
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from forecaster.models.levels import Level
from forecaster.publish.bulletin.blocks import Part
from forecaster.publish.bulletin.notes import note_key, note_parts, notes_that_fit
from forecaster.publish.bulletin.published import Published, read_published
from forecaster.publish.bulletin.scope import Directory, Scope
from forecaster.publish.mail.text import new_message_id
from forecaster.publish.signed_links import SignedLinks
from forecaster.settings.notes import Note
from forecaster.settings.setup import Setup
from forecaster.settings.subscribers import Subscriber
from forecaster.store import outbox
from forecaster.store.bulletins import Mailed, load_mailed, save_mailed
from forecaster.store.folder import DataFolder
from forecaster.store.outbox import Message
from forecaster.store.runs import Run, latest_finished_run

if TYPE_CHECKING:
    from forecaster.publish.bulletin.writer import BulletinWriter

_WEEK = timedelta(7)
_FRESH_FOR = timedelta(hours=24)


@dataclass(frozen=True, slots=True)
class Issue:
    """What one person is due."""

    row: Subscriber
    scope: Scope
    mailed: Mailed
    notes: Sequence[Note]
    """All that are in force for her."""

    @property
    def has_new_note(self) -> bool:
        return any(note_key(note) not in self.mailed.notes for note in self.notes)


class BulletinQueue:
    """On a night when nobody is due one, it reads a row for each reader and nothing more."""

    def __init__(self, connection: Connection, setup: Setup, folder: DataFolder, run: Run) -> None:
        self._connection, self._setup, self._folder, self._run = connection, setup, folder, run
        self._today = run.as_of.astimezone(setup.zone).date()
        self._week = setup.config.bulletin.week_of(self._today)

    def queue(self) -> int:
        """The number that now wait. All of it belongs to the caller's transaction."""
        people: dict[str, list[Subscriber]] = defaultdict(list)
        for row in self._setup.subscribers:
            if row.bulletin:
                people[row.email.casefold()].append(row)
        before = load_mailed(self._connection, self._run.as_of)
        notes_for = cache(self._notes_for)
        after, due = {}, defaultdict(list)
        for person, rows in people.items():
            mailed = after[person] = before.get(person) or Mailed(person, self._first_week)
            scope = Scope.of(rows)
            issue = Issue(rows[0], scope, mailed, notes_for(scope))
            if self._is_due(issue):
                due[scope].append(issue)
        queued = 0
        for issue in (issue for issues in due.values() for issue in issues):
            if self._has_news(issue):
                after[issue.mailed.person] = self._enqueue(issue)
                queued += 1
            elif not self._awaits_weather:
                after[issue.mailed.person] = replace(issue.mailed, week=self._week.toordinal())
        save_mailed(self._connection, before, after)
        return queued

    def _notes_for(self, scope: Scope) -> list[Note]:
        in_force = any(n.date <= self._today <= n.expires for n in self._setup.notes)
        return self._directory.notes(scope, self._today) if in_force else []

    @cached_property
    def _first_week(self) -> int:
        """A new reader waits for the weekday, unless that night was missed."""
        last = latest_finished_run(self._connection)
        missed = last and last.as_of.astimezone(self._setup.zone).date() < self._week
        return 0 if missed or self._today == self._week else self._week.toordinal()

    def _is_due(self, issue: Issue) -> bool:
        """Also between two bulletins, for a note that would expire before the next."""
        # A week that has not come was stored while the clock was ahead.
        return not self._week.toordinal() <= issue.mailed.week <= self._today.toordinal() or any(
            note.expires < self._week + _WEEK and note_key(note) not in issue.mailed.notes
            for note in issue.notes
        )

    def _has_news(self, issue: Issue) -> bool:
        if self._awaits_weather:
            return any(note.expires == self._today for note in issue.notes) and issue.has_new_note
        topics = self._writer.topics(issue.scope)
        on_grid = not issue.scope.places and any(topic.layer for topic in topics)
        return issue.has_new_note or on_grid or any(t.undecided or t.areas for t in topics)

    @cached_property
    def _awaits_weather(self) -> bool:
        """With no data at most sites on its weekday, it waits for a retry or the next night."""
        levels = [entry.level for own in self._published.entries.values() for entry in own]
        levels = levels or [a.level for layer in self._published.grid.values() for a in layer.areas]
        return self._today == self._week and 2 * levels.count(Level.NO_DATA) > len(levels)

    def _enqueue(self, issue: Issue) -> Mailed:
        is_public, mailed, now = self._directory.is_public, issue.mailed, self._run.as_of
        shown = notes_that_fit(issue.notes, mailed.notes)
        keys = set(map(note_key, shown))
        in_force = set(map(note_key, issue.notes))
        public = list(filter(is_public, shown))
        bulletin = self._writer.write(issue.scope, public, len(in_force - keys))
        said = set(map(note_key, public))
        own = note_parts(note for note in shown if note_key(note) not in said)
        leave = self._links.unsubscribe(issue.row.email) if self._links else ""
        footer = [
            *[Part("For you alone, and not for republishing")] * bool(own),
            *own,
            Part(remarks=[self._how_to_leave(bool(leave))]),
        ]
        message = Message(
            outbox.BULLETIN_ID + new_message_id(),
            issue.row.email,
            now,
            now + _FRESH_FOR,
            bulletin.subject,
            bulletin.text(footer, leave),
            bulletin.html("cid:picture", footer, leave),
            unsubscribe=leave,
            picture=bulletin.picture,
        )
        outbox.enqueue(self._connection, message)
        told = sorted(keys | in_force.intersection(mailed.notes))
        week = self._week.toordinal()
        return Mailed(mailed.person, week, told, message.id, mailed.week, mailed.notes)

    def _how_to_leave(self, has_link: bool) -> str:
        operator = self._setup.config.operator
        ask = f"write to {operator}" if operator else "tell whoever runs this service"
        link = " The link below stops all mail from this service, alerts too." * has_link
        return (
            "You asked for this weekly bulletin. What is above the line may be republished. "
            f"To change its regions or stop it, {ask}.{link}"
        )

    @cached_property
    def _links(self) -> SignedLinks | None:
        return SignedLinks.of(self._connection, self._setup.config, self._run)

    @cached_property
    def _directory(self) -> Directory:
        return Directory(self._setup)

    @cached_property
    def _published(self) -> Published:
        return read_published(self._setup, self._folder, self._connection, self._run.as_of)

    @cached_property
    def _writer(self) -> "BulletinWriter":
        # Imported only now: six nights in seven need no image library.
        from forecaster.publish.bulletin.writer import BulletinWriter

        return BulletinWriter(self._directory, self._published)
