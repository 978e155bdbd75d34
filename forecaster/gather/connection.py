"""Opening a feed for one pull, and keeping what it learns about limits and faults."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from sqlalchemy import Engine

from forecaster.settings.config import Config
from forecaster.settings.feeds import Feed, NwsFeed, OpenMeteoFeed
from forecaster.sources.quota import Quota
from forecaster.store.feeds import load_usage, replace_faults, save_usage
from forecaster.words import some_of

if TYPE_CHECKING:
    from forecaster.sources.http import Client

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pull:
    engine: Engine
    config: Config
    now: datetime
    replay: bool

    @contextmanager
    def client(self, name: str, feed: Feed) -> Iterator["Client"]:
        # Imported only now: a run on files alone does not need requests, which is slow to load.
        from forecaster.sources.http import Client

        with self.engine.connect() as connection:
            usage = load_usage(connection, name)
        # A replay is about the past, but spends today's quota.
        ahead = 0.0 if self.replay else self.now.timestamp() - time.time()
        metered = feed if isinstance(feed, OpenMeteoFeed) else None
        # Only the NWS asks to be told whom it may write to.
        contact = self.config.operator or self.config.site_url or ""
        client = Client(
            name,
            Quota(metered.limits() if metered else {}, usage, lambda: time.time() + ahead),
            timeout=feed.timeout,
            pause=feed.pause,
            backoff=feed.backoff,
            contact=contact if isinstance(feed, NwsFeed) else "",
            api_key=metered.api_key if metered else "",
        )
        try:
            yield client
        finally:
            client.close()
            with self.engine.begin() as connection:
                save_usage(connection, name, usage)

    def report(
        self, feed: str, failed: Mapping[str, str], quiet: Mapping[str, str] | None = None
    ) -> list[str]:
        """Keep a feed's faults by station, and put its failures in words.

        `quiet` stations have no news, though the feed works. They are no failure of the run.
        """
        quiet = {
            station: cause for station, cause in (quiet or {}).items() if station not in failed
        }
        with self.engine.begin() as connection:
            replace_faults(connection, feed, {**quiet, **failed}, self.now)
        for line in in_words(feed, quiet.items()):
            log.warning("%s", line)
        return in_words(feed, failed.items())


def in_words(feed: str, causes: Iterable[tuple[str, str]]) -> list[str]:
    """One line for each cause, however many stations it struck."""
    struck = defaultdict(list)
    for station, cause in sorted(causes):
        struck[cause].append(station)
    return [f"{feed}, for {some_of(stations)}: {cause}" for cause, stations in struck.items()]
