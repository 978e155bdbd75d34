"""Nights of made-up risks, put through the real store and outbox."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from forecaster.diseases.head_blight import HeadBlight, Parameters
from forecaster.diseases.head_blight.facts import FloweringBasis
from forecaster.diseases.risk import Risk, SprayWindow
from forecaster.diseases.weibull import WeibullInfection
from forecaster.models.fhb import load_model
from forecaster.models.levels import CutPoints, Level
from forecaster.models.pathogen import load_pathogen
from forecaster.publish.alerts.queue import queue_alerts
from forecaster.risk.results import SiteRisk
from forecaster.risk.site import Site
from forecaster.settings.config import Config
from forecaster.settings.setup import Setup
from forecaster.settings.subscribers import Subscriber
from forecaster.store import outbox
from forecaster.store.runs import Run, RunKind
from forecaster.weather.station import Station
from forecaster.weather.wetness import WetnessRule

ANN = "ann@example.org"
SERVER = "https://risk.example.org/"
FHB_CUTS = CutPoints(0.2, 0.4)
DISEASES = HeadBlight(Parameters(load_model())), WeibullInfection(load_pathogen(), WetnessRule())
# By letter: high, just under high, moderate, just under moderate, low, and no data.
# A dash is off season.
VALUES = {"H": 0.6, "h": 0.39, "M": 0.25, "m": 0.19, ".": 0.05, "?": None}


def june(day):
    return date(2019, 6, 1) + timedelta(day - 1)


def site(name="Home", **fields):
    return Site(
        name.lower(), name, latitude=41, longitude=-88, zone=ZoneInfo("America/Chicago"), **fields
    )


def _risk(about, letter, **fields):
    if letter == "-":
        return Risk(about, Level.OFF_SEASON, "It is out of season.", **fields)
    if (value := VALUES[letter]) is None:
        return Risk(about, Level.NO_DATA, "The station is silent.", **fields)
    level = Level(Level.LOW + (value >= FHB_CUTS.moderate) + (value >= FHB_CUTS.high))
    interval = (value - 0.05, value + 0.1)
    return Risk(about, level, "A reason.", value, interval, FHB_CUTS, 0, 0.3, **fields)


def blight(letter, **fields):
    return _risk(DISEASES[1].about, letter, **fields)


def wheat(letter, flowering, today=None, basis="", last_spray_day=None, stage="", **fields):
    """With no `flowering`, the outlook for `today`."""
    day = june(flowering or today)
    usual = {"scored_for": day, "horizon": 7, "outlook": flowering is None}
    if flowering is not None:
        usual["window"] = SprayWindow(day, last_spray_day or day + timedelta(6), basis, stage)
    return _risk(DISEASES[0].about, letter, **usual | fields)


def estimated(letter, flowering, basis=FloweringBasis.DEGREE_DAYS, **fields):
    return wheat(letter, flowering, basis=basis, **fields)


class Nights:
    def __init__(self, connection):
        self.connection = connection
        self.config = Config(sites="sites.csv")
        self.subscribers = [Subscriber(ANN)]
        self.notes = ()
        self.kind = RunKind.LIVE

    def configure(self, **keys):
        self.config = self.config.model_copy(update=keys)

    def serve(self):
        """Readers can reach `serve`, so mail has signed links."""
        self.configure(service=self.config.service.model_copy(update={"url": SERVER}))

    def subscribe(self, level):
        self.subscribers = [replace(row, level=level) for row in self.subscribers]

    def prepare(self, day, risks):
        """`risks` is one risk, or a dict of them by site."""
        risks = risks if isinstance(risks, dict) else {site(): risks}
        setup = Setup(None, self.config, DISEASES, list(risks), self.subscribers, self.notes)
        now = datetime.combine(june(day), time(8), UTC)
        station = Station("iem:ORD", "Chicago O'Hare")
        results = [SiteRisk(at, station, june(day), now, (risk,)) for at, risk in risks.items()]
        return setup, Run(1, self.kind, now, now), results

    def run(self, day, risks, state=outbox.State.SENT):
        """The night's mail, which is left in `state`."""
        setup, run, results = self.prepare(day, risks)
        queue_alerts(self.connection, setup, run, results)
        return self.collect(run.as_of, state)

    def collect(self, now, state=outbox.State.SENT):
        ids = outbox.waiting_ids(self.connection)
        messages = [outbox.load_message(self.connection, each) for each in ids]
        for each in ids if state is not outbox.State.WAITING else ():
            outbox.close(self.connection, each, state, now)
        return messages

    def mailed(self, letters, risk_of):
        """One letter a night from 1 June; a ^ under each night that brings mail."""
        nights = enumerate(letters, 1)
        marks = ("^" if self.run(day, risk_of(letter, day)) else " " for day, letter in nights)
        return "".join(marks).rstrip()
