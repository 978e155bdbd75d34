"""The last run as the map shows it, beside what was said a week before. Nothing is scored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any

from sqlalchemy import Connection

from forecaster.diseases.about import About
from forecaster.diseases.risk import SprayWindow
from forecaster.errors import InputError
from forecaster.models.levels import Level
from forecaster.publish.bulletin.grid import GridLayer, grid_layers
from forecaster.publish.encoding import read_script
from forecaster.risk.site import Site
from forecaster.settings.setup import Setup
from forecaster.store.folder import DataFolder
from forecaster.store.history import load_history

# Where that night was missed, a night beside it stands in.
_DAYS_BACK = 7, 8, 6


@dataclass(frozen=True, slots=True)
class Entry:
    """One disease in season at one public site."""

    site: Site
    about: About
    level: Level
    scored_on: date
    today: date
    """Later than `scored_on` where the run is an old one."""
    caveats: tuple[str, ...] = ()
    window: SprayWindow | None = None
    outlook_for: date | None = None
    settled: bool = False
    before: Level | None = None
    """A week earlier; None if the site was not scored then."""

    @property
    def is_done(self) -> bool:
        """Sprayed, or past the time for it, so its level calls for nothing."""
        return self.settled or (self.window is not None and self.window.deadline < self.today)


@dataclass(frozen=True)
class Published:
    as_of: datetime
    today: date
    simulated: bool
    replay: bool
    stale: bool
    credits: Sequence[str]
    entries: Mapping[str, Sequence[Entry]]
    """By site id."""
    grid: Mapping[str, GridLayer]
    """By disease."""


def read_published(
    setup: Setup, folder: DataFolder, connection: Connection, now: datetime
) -> Published:
    """A site that has been made private or deleted since the run is left out."""
    try:
        overview = read_script(folder.site / "overview.js")
    except (FileNotFoundError, ValueError):
        raise InputError(
            f"{folder.path}: there is no map here; has `forecaster run` run?"
        ) from None
    as_of = datetime.fromisoformat(overview["as_of"])
    now = max(now, as_of) if overview["live"] else as_of
    entries: dict[str, list[Entry]] = {}
    for entry in _with_last_week(connection, list(_entries(setup, overview, now))):
        entries.setdefault(entry.site.id, []).append(entry)
    return Published(
        as_of,
        now.astimezone(setup.zone).date(),
        overview["simulated"],
        overview["replay"],
        now - as_of > timedelta(hours=setup.config.service.stale_after_hours),
        overview["credits"],
        entries,
        grid_layers(folder, overview.get("surface")),
    )


def _entries(setup: Setup, overview: Mapping[str, Any], now: datetime) -> Iterator[Entry]:
    public = {site.id: site for site in setup.sites if site.public}
    sites = [public.get(id_) for id_ in overview["sites"]["id"]]
    days, nulls = overview["sites"]["date"], [None] * len(sites)
    today_in = cache(lambda zone: now.astimezone(zone).date())
    names = "level", "caveats", "window", "outlook_for", "settled"
    for about in (disease.about for disease in setup.diseases):
        columns = overview["risks"].get(about.key, {})
        rows = zip(sites, days, *(columns.get(name, nulls) for name in names), strict=True)
        for site, day, level, caveats, window, outlook_for, settled in rows:
            if site and level not in (None, Level.OFF_SEASON):
                yield Entry(
                    site,
                    about,
                    Level(level),
                    date.fromisoformat(day),
                    today_in(site.zone),
                    tuple(caveats or ()),
                    window and _window(window),
                    outlook_for and date.fromisoformat(outlook_for),
                    bool(settled),
                )


def _window(written: Mapping[str, str]) -> SprayWindow:
    opens, deadline = (date.fromisoformat(written[name]) for name in ("opens", "deadline"))
    return SprayWindow(opens, deadline, written["estimated_from"], written.get("stage", ""))


def _with_last_week(connection: Connection, entries: Sequence[Entry]) -> Iterator[Entry]:
    levels: dict[tuple[str, str], Level] = {}
    for scored_on in {entry.scored_on for entry in entries}:
        lacking = {entry.site.id for entry in entries if entry.scored_on == scored_on}
        for day in (scored_on - timedelta(back) for back in _DAYS_BACK):
            found = load_history(connection, sorted(lacking), day, day)
            levels |= {key: Level[history.level[0].upper()] for key, history in found.items()}
            lacking -= {site for site, _ in found}
    return (replace(e, before=levels.get((e.site.id, e.about.key))) for e in entries)
