"""Risks as the store takes them. Packing needs no connection, so any process can do it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import orjson

from forecaster.diseases.risk import Risk
from forecaster.risk.results import DatedRisks
from forecaster.store.risk_details import Block, in_blocks
from forecaster.weather.arrays import Ints


class PackedSite(NamedTuple):
    id: str
    station: str
    days: Sequence[date]
    """One for each of its risks."""


@dataclass(frozen=True)
class PackedRisks:
    """A risk that several sites or days share is packed once."""

    sites: Sequence[PackedSite]
    picks: Ints
    """For each risk of each site in turn, its place in `results`."""
    results: Sequence[tuple[str, str, float | None, int]]
    """The disease, level and value, and the place of its line among those of all `blocks`."""
    blocks: Sequence[Block]


def pack_risks(by_site: Iterable[DatedRisks]) -> PackedRisks:
    # In the order in which they are read.
    ordered = sorted((own for own in by_site if own.risks), key=lambda own: own.site.id)
    risks = [risk for own in ordered for risk in own.risks]
    places: dict[int, int] = {}
    picks = np.array([places.setdefault(id_, len(places)) for id_ in map(id, risks)], np.int64)
    lines: dict[bytes, int] = {}
    results = [
        (risk.about.key, risk.level.label, risk.value, lines.setdefault(_line(risk), len(lines)))
        for risk in map(risks.__getitem__, np.unique(picks, return_index=True)[1].tolist())
    ]
    uses = np.bincount(np.array([result[-1] for result in results], int)[picks])
    sites = [PackedSite(own.site.id, own.station.key, own.days) for own in ordered]
    return PackedRisks(sites, picks, results, in_blocks(list(lines), uses.tolist()))


def _line(risk: Risk) -> bytes:
    """The fields of `risks.RiskRow` that follow `station`."""
    cuts, window = risk.cut_points, risk.window
    return orjson.dumps(
        (
            risk.reason,
            "\n".join(risk.notes),
            risk.about.version,
            risk.facts.stored(risk) if risk.facts else {},
            *(risk.interval or (None, None)),
            *((float(cuts.moderate), float(cuts.high)) if cuts else (None, None)),
            risk.filled_share,
            risk.forecast_share,
            *((window.opens, window.deadline) if window else (None, None)),
        ),
        default=float,
    )
