"""One person's news as a message, in text and HTML."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import cache, cached_property

from forecaster.publish.alerts import wording
from forecaster.publish.alerts.advice import action_for, advice_on, brief_action
from forecaster.publish.alerts.audience import Person
from forecaster.publish.alerts.change import change_in_words
from forecaster.publish.alerts.facts import GUIDE_LABELS, facts_of
from forecaster.publish.alerts.glossary import terms_used
from forecaster.publish.alerts.item import Item
from forecaster.publish.alerts.labels import labels
from forecaster.publish.alerts.subject import headline, stories_of, subject
from forecaster.publish.alerts.watch import Watch
from forecaster.publish.edition import Edition
from forecaster.publish.links import site_link
from forecaster.publish.mail.text import new_message_id, one_line
from forecaster.publish.signed_links import SignedLinks
from forecaster.publish.spreadsheet import safe_cell
from forecaster.publish.templating import templates_of
from forecaster.settings.setup import Setup
from forecaster.store.alerts import News
from forecaster.store.outbox import Message
from forecaster.store.runs import Run
from forecaster.words import day_and_month, full_date

FRESH_FOR = timedelta(hours=24)
# Gmail cuts off longer HTML, and with it the way to leave. The limits below keep it shorter.
_MOST_HTML_BYTES = 100_000
MOST_CARDS = 10
MOST_LINES = 40
MOST_UNCHANGED = 15
MOST_NOTES = 6
MOST_ATTACHED = 25_000
_LISTED_FROM = 4
_NAME_LENGTH = 100
_MOST_PLACES = 8
_NO_OPERATOR = "tell whoever runs this service"
_TEMPLATES = templates_of(__package__)


@dataclass(frozen=True, slots=True)
class Line:
    """A risk at a glance."""

    site: str
    name: str
    region: str
    crop: str
    disease: str
    level: str
    outlook: bool
    caveats: str
    action: str
    link: str


@dataclass(frozen=True, slots=True)
class Card:
    """A risk in full."""

    line: Line
    change: str
    action: str
    advice: str
    facts: Sequence[tuple[str, str]]


class DigestWriter:
    """Writes a run's digests. Many people follow one site, so its words are worked out once.

    A signed link is one reader's own, so it is never part of those words.
    """

    def __init__(self, setup: Setup, run: Run, links: SignedLinks | None = None) -> None:
        self._setup = setup
        self._links = links
        self._run = run
        self._line = cache(self._make_line)
        self._card = cache(self._make_card)
        self._row = cache(self._make_row)
        self._urgency = cache(lambda w: (w.risk.urgency(w.result.today), w.result.site.row))

    def write(self, person: Person, items: Sequence[Item], unchanged: Sequence[Watch]) -> Message:
        config, now = self._setup.config, self._run.as_of
        items = sorted(items, key=lambda item: (not _leads(item), self._urgency(item.watch)))
        unchanged = sorted(unchanged, key=self._urgency)
        shown, stories = items[:MOST_LINES], stories_of(items)
        still = [Item(watch, News.REACHED, None) for watch in unchanged[:MOST_UNCHANGED]]
        cards = _guides_once(self._card(item) for item in shown[:MOST_CARDS])
        email = person.rows[0].email
        unsubscribe = self._links.unsubscribe(email) if self._links else ""
        tags, warnings = labels(config, self._run.kind)
        local = now.astimezone(self._setup.zone)
        context = {
            "title": one_line(config.title),
            "headline": headline(stories),
            "as_of": f"{local:%A} {full_date(local.date())}, {local:%H:%M %Z}",
            "warnings": warnings,
            "notes": self._notes(items),
            "cards": cards,
            "lines": _by_crop(map(self._line, shown)) if len(items) >= _LISTED_FROM else {},
            "all_in_full": len(items) <= MOST_CARDS,
            "overflow": _overflow(len(items), len(shown)),
            "unchanged": _by_crop(map(self._line, still)),
            "more_unchanged": max(0, len(unchanged) - MOST_UNCHANGED),
            "site_url": config.site_url,
            "following": self._following(person),
            "terms": terms_used([item.watch for item in shown + still], _words_of(cards)),
            "reports": self._report_links(email, shown + still),
            "unsubscribe": unsubscribe,
            "contact": f"write to {config.operator}" if config.operator else _NO_OPERATOR,
        }
        html = _TEMPLATES.get_template("digest.html").render(context)
        return Message(
            new_message_id(),
            email,
            now,
            _stale_at(now, [item.watch for item in items] + unchanged[:MOST_UNCHANGED]),
            subject(stories, tags),
            _TEMPLATES.get_template("digest.txt").render(context),
            # Only very long notes or names come to this. The text then says it all.
            html if len(html.encode()) < _MOST_HTML_BYTES else "",
            self._table(items) if len(items) > len(shown) else "",
            unsubscribe=unsubscribe,
        )

    def _report_links(self, email: str, items: Sequence[Item]) -> dict[str, str]:
        sites = {item.watch.result.site.id for item in items}
        return {site: self._links.report(email, site) for site in sites} if self._links else {}

    def _make_line(self, item: Item) -> Line:
        watch = item.watch
        site, risk, url = watch.result.site, watch.risk, self._setup.config.site_url
        return Line(
            site.id,
            one_line(site.name or site.id, _NAME_LENGTH),
            one_line(", ".join(site.regions), _NAME_LENGTH),
            one_line(watch.crop.capitalize(), _NAME_LENGTH),
            risk.about.title,
            # A red "high" would still invite a spray.
            "too late" if watch.is_closed else wording.level_word(risk.level),
            risk.outlook and not watch.is_closed,
            "" if watch.is_closed else wording.caveats([risk]),
            brief_action(item),
            site_link(url, site.id, risk.disease) if url and site.public else "",
        )

    def _make_card(self, item: Item) -> Card:
        watch = item.watch
        facts = facts_of(watch, self._setup.config.units == "us")
        if watch.is_closed:
            facts = {"Note": facts["Note"]}
        return Card(
            self._line(item),
            change_in_words(item),
            action_for(item),
            advice_on(item),
            [(label, one_line(text)) for label, text in facts.items() if text],
        )

    def _notes(self, items: Sequence[Item]) -> list[tuple[str, list[str]]]:
        """The signature and paragraphs of each."""
        if not self._setup.notes:
            return []
        # A note written for several regions is shown once.
        notes: dict[tuple[str, date, str], list[str]] = {}
        for note in Edition(self._setup, self._run).notes_for(item.watch.result for item in items):
            notes.setdefault((note.author, note.date, note.text), []).append(note.region)
        signed = []
        for (author, day, text), places in list(notes.items())[:MOST_NOTES]:
            where = f", for {one_line(wording.listed(places), _NAME_LENGTH)}" * all(places)
            signature = f"{one_line(author, _NAME_LENGTH)}, {day_and_month(day)}{where}"
            signed.append((signature, list(filter(None, map(one_line, text.splitlines())))))
        return signed

    @cached_property
    def _place_names(self) -> dict[str, str]:
        sites = self._setup.sites
        names = {site.id.casefold(): site.name or site.id for site in sites}
        return names | {region.casefold(): region for site in sites for region in site.regions}

    def _following(self, person: Person) -> str:
        parts = []
        titles = {d.about.key: d.about.name for d in self._setup.diseases}
        choices = dict.fromkeys((row.level, row.diseases) for row in person.rows)
        for level, keys in sorted(choices, key=lambda choice: choice[0]):
            rows = [row for row in person.rows if (row.level, row.diseases) == (level, keys)]
            places = sorted({place for row in rows for place in row.places})
            names = ["every public site"] * any(not row.places for row in rows)
            names += [self._place_names.get(place, place) for place in places[:_MOST_PLACES]]
            if len(places) > _MOST_PLACES:
                names.append(f"{len(places) - _MOST_PLACES:,} more")
            chosen = [title for key, title in titles.items() if key in keys]
            only = f", for {wording.listed(chosen)}," if chosen else ""
            parts.append(f"{wording.listed(names)}{only} from {level.label} risk")
        return one_line("; ".join(parts))

    def _table(self, items: Sequence[Item]) -> str:
        header = "site,name,region,disease,level,change,action\r\n"
        rows = map(self._row, items[:MOST_ATTACHED])
        return header + "".join(rows)

    def _make_row(self, item: Item) -> str:
        site, risk = item.watch.result.site, item.watch.risk
        level = wording.level_word(risk.level) + " (outlook)" * risk.outlook
        level += wording.caveats([risk])
        cells = [site.id, site.name, site.region, risk.about.title, level, item.news]
        row = io.StringIO()
        csv.writer(row).writerow([*map(safe_cell, cells), brief_action(item)])
        return row.getvalue()


def _leads(item: Item) -> bool:
    """What takes a deadline back comes first, so that a long digest cannot bury it."""
    return item.changes_deadline or (item.corrects and item.watch.is_closed)


def _by_crop(lines: Iterable[Line]) -> dict[str, list[Line]]:
    """The crop with the most urgent comes first. A lone crop needs no heading."""
    crops = defaultdict(list)
    for line in lines:
        crops[line.crop].append(line)
    return {crop * (len(crops) > 1): own for crop, own in crops.items()}


def _guides_once(cards: Iterable[Card]) -> list[Card]:
    """What to look for is said with a disease's first card alone."""
    said: set[tuple[str, str]] = set()
    once = []
    for card in cards:
        once.append(replace(card, facts=[fact for fact in card.facts if fact not in said]))
        said.update(fact for fact in card.facts if fact[0] in GUIDE_LABELS)
    return once


def _words_of(cards: Iterable[Card]) -> str:
    return " ".join(text for card in cards for _, text in card.facts)


def _stale_at(now: datetime, watches: Sequence[Watch]) -> datetime:
    """A digest never arrives after a spray window that it speaks of has closed."""
    windows = {(w.deadline, w.result.site.zone) for w in watches if w.deadline >= w.today}
    ends = [datetime.combine(date.fromordinal(day + 1), time(), zone) for day, zone in windows]
    return min([now + FRESH_FOR, *ends])


def _overflow(total: int, shown: int) -> str:
    if total == shown:
        return ""
    attached = f"the {MOST_ATTACHED:,} most urgent" if total > MOST_ATTACHED else f"all {total:,}"
    return f"And {total - shown:,} more. The attached table lists {attached}."
