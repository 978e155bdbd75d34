"""How much mail a season brings each person, and what deciding and writing it costs.

    python -m benchmarks.emails_per_season season forecaster.toml 2019 [DISEASE ...]
    python -m benchmarks.emails_per_season speed 10000 100000

`season` replays every night from April to September at 08:00 UTC, for the config's subscribers
and for one who follows each site alone, with the diseases named or else all. `speed` times alerts
on seeded, made-up risks.
"""

import random
import statistics
import sys
import time
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email import message_from_bytes
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from forecaster.diseases.risk import Risk, SprayWindow
from forecaster.models.levels import CutPoints, Level
from forecaster.nightly.pipeline import run_night
from forecaster.publish.alerts.queue import queue_alerts
from forecaster.publish.mail.delivery import deliver
from forecaster.risk.results import SiteRisk
from forecaster.risk.site import Site
from forecaster.settings.config import Config
from forecaster.settings.setup import Setup, load_setup
from forecaster.settings.subscribers import Subscriber
from forecaster.store.folder import DataFolder
from forecaster.store.runs import Run, RunKind
from forecaster.weather.station import Station
from tests.office import follows
from tests.publish.alerts.nights import DISEASES

NIGHTS = 183
SITES_PER_REGION = 100
PEOPLE_PER_REGION = 3


def with_diseases(setup, keys):
    return replace(setup, diseases=[d for d in setup.diseases if d.about.key in keys or not keys])


def replay_season(setup, year, people):
    """By address: the nights that brought mail, and how many had a site at her level."""
    config = setup.config.model_copy(update={"database_url": None, "cluster": None})
    first = datetime(int(year), 4, 1, 8, tzinfo=UTC)
    nights_at_level, days = Counter(), defaultdict(list)
    with TemporaryDirectory() as scratch:
        folder = DataFolder.of(config, Path(scratch))
        everyone = replace(setup, config=config, subscribers=people)
        for night in range(NIGHTS):
            results = run_night(everyone, folder, RunKind.REPLAY, first + timedelta(night)).results
            nights_at_level.update(
                {
                    person.email
                    for person in people
                    for result in results
                    if follows(person, result.site)
                    and any(risk.level >= person.level for risk in result.risks)
                }
            )
            for path in folder.mail.glob("*.eml"):
                days[message_from_bytes(path.read_bytes())["To"]].append(night)
                path.unlink()
    return days, nights_at_level


def season(config, year, *diseases):
    setup = with_diseases(load_setup(Path(config)), diseases)
    growers = [
        Subscriber(f"site{site.row}@example.org", places=frozenset({site.id.casefold()}))
        for site in setup.sites
    ]
    days, nights_at_level = replay_season(setup, year, [*setup.subscribers, *growers])

    def busiest_week(email):
        return max(sum(0 <= day - start < 7 for day in days[email]) for start in range(NIGHTS))

    print("who | sites | level | emails | most in 7 days | nights with a site at her level")
    for person in setup.subscribers:
        email, sites = person.email, sum(follows(person, site) for site in setup.sites)
        counts = len(days[email]), busiest_week(email), nights_at_level[email]
        print(email, sites, person.level.label, *counts, sep=" | ")
    counts = [
        f"median {statistics.median(values):g}, most {max(values)}"
        for values in zip(
            *(
                (len(days[g.email]), busiest_week(g.email), nights_at_level[g.email])
                for g in growers
            ),
            strict=True,
        )
    ]
    print("one site each", 1, "moderate", *counts, sep=" | ")


def made_up_night(sites, now, night):
    """Both diseases at every site. Over half are at risk, and each drifts from night to night."""
    cuts = CutPoints(0.2, 0.4)
    station, dice, results = Station("iem:ORD", "Chicago"), random.Random(0), []

    def risk(disease, **fields):
        value = min(0.9, max(0.01, dice.uniform(0, 0.5) + night * dice.gauss(0, 0.03)))
        level = Level(Level.LOW + (value >= cuts.moderate) + (value >= cuts.high))
        return Risk(disease.about, level, "Made up.", value, (0, 1), cuts, 0, 0.2, **fields)

    for site in sites:
        day = now.date() + timedelta(dice.randint(-15, 10) - night)
        window = SprayWindow(day, day + timedelta(6))
        risks = risk(DISEASES[0], window=window, scored_for=day), risk(DISEASES[1])
        results.append(SiteRisk(site, station, now.date(), now, risks))
    return results


def speed(*sizes):
    print("sites | people | night | digests | CPU s to decide and queue | to write as .eml")
    config = Config(sites="sites.csv", site_url="https://example.org/")
    zone = ZoneInfo("America/Chicago")
    for size in map(int, sizes):
        sites = [
            Site(
                f"s{n}",
                f"Field {n}",
                f"r{n // SITES_PER_REGION}",
                row=n,
                latitude=41,
                longitude=-88,
                zone=zone,
            )
            for n in range(size)
        ]
        people = [Subscriber("all@example.org")] + [
            Subscriber(f"p{n}@example.org", places=frozenset({f"r{n // PEOPLE_PER_REGION}"}))
            for n in range(size // SITES_PER_REGION * PEOPLE_PER_REGION)
        ]
        setup = Setup(Path(), config, DISEASES, sites, people)
        with TemporaryDirectory() as scratch:
            folder = DataFolder.of(config, Path(scratch))
            for night in range(3):
                now = datetime(2024, 6, 20 + night, 8, tzinfo=UTC)
                results = made_up_night(sites, now, night)
                with folder.writing() as engine:
                    start = time.process_time()
                    with engine.begin() as connection:
                        run = Run(night, RunKind.LIVE, now, now)
                        digests = queue_alerts(connection, setup, run, results)
                    queued = time.process_time()
                    deliver(engine, config, folder, now, live=True)
                    seconds = f"{queued - start:.2f}", f"{time.process_time() - queued:.2f}"
                print(size, len(people), night + 1, digests, *seconds, sep=" | ")


if __name__ == "__main__":
    {"season": season, "speed": speed}[sys.argv[1]](*sys.argv[2:])
