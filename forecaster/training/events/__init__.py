"""Bayesian analysis of time-to-event counts, after Humplik et al. (2020, Plant Methods)."""

from forecaster.training.events.counts import Counts
from forecaster.training.events.curves import Curve
from forecaster.training.events.fit import EventFit, GroupFit, Summary, fit_events
from forecaster.training.events.priors import Priors
from forecaster.training.events.reading import read_events

__all__ = [
    "Counts",
    "Curve",
    "EventFit",
    "GroupFit",
    "Priors",
    "Summary",
    "fit_events",
    "read_events",
]
