"""What a run's results show to be wrong with each station, in sentences for the operator."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from forecaster.diseases.risk import Risk
from forecaster.models.levels import Level
from forecaster.risk.assess import MUCH_FILLED
from forecaster.risk.results import SiteRisk
from forecaster.weather.station import is_silent
from forecaster.words import some_of

_MOST_SITES_NAMED = 3


def silent_stations(results: Sequence[SiteRisk], now: datetime) -> dict[str, str]:
    """Those that do not report, and those whose readings the checks reject."""
    served: dict[str, list[SiteRisk]] = defaultdict(list)
    for result in results:
        if is_silent(result.last_observed, now):
            served[result.station.key].append(result)
    sentences = {}
    for key, sites in served.items():
        last = sites[0].last_observed
        since = f"since {last:%Y-%m-%d %H:%M} UTC" if last else "in recent weeks"
        sentences[key] = f"{key} has given no usable weather {since}. It serves {_names(sites)}."
    return sentences


def much_filled_stations(results: Sequence[SiteRisk]) -> dict[str, str]:
    """Those with so many hours missing or rejected that tonight's advice rests on other weather."""
    shares: dict[str, float] = {}
    for result in results:
        for risk in result.risks:
            share = risk.filled_share or 0
            if share >= MUCH_FILLED and risk.can_be_acted_on(result.today):
                shares[result.station.key] = max(share, shares.get(result.station.key, 0))
    return {
        key: f"{key}: {share:.0%} of the hours behind a result were filled in."
        for key, share in shares.items()
    }


def gap_key(result: SiteRisk, risk: Risk) -> str:
    return f"{risk.disease}:{result.station.key}"


def station_of_gap(key: str) -> str:
    return key.partition(":")[2]


def sites_without_data(results: Sequence[SiteRisk]) -> dict[str, str]:
    """By disease and station, so that one broken station is one trouble however many it serves."""
    gaps: dict[str, list[tuple[SiteRisk, Risk]]] = defaultdict(list)
    for result in results:
        for risk in result.risks:
            if risk.level is Level.NO_DATA and risk.about.advice.mailed:
                gaps[gap_key(result, risk)].append((result, risk))
    sentences = {}
    for key, found in gaps.items():
        (first, risk), names = found[0], _names(result for result, _ in found)
        sentences[key] = f"No {risk.disease} level at {names} ({first.station.key}). {risk.reason}"
    return sentences


def _names(results: Iterable[SiteRisk]) -> str:
    return some_of([result.site.id for result in results], _MOST_SITES_NAMED)
