"""What comes back from a batch, which may have been scored in another process."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Self

from forecaster.diseases.risk import Risk
from forecaster.nightly.plan import Batch
from forecaster.publish.pages import Pages
from forecaster.risk.results import SiteDetail, SiteRisk
from forecaster.store.risk_packing import PackedRisks, pack_risks


@dataclass(frozen=True)
class ScoredBatch:
    rows: PackedRisks
    pages: Pages
    found: Sequence[tuple[date, datetime | None, tuple[Risk, ...]]]
    """The rest of each `SiteRisk`. The run has the sites already, and needs no second copy."""

    @classmethod
    def of(cls, details: Sequence[SiteDetail], pages: Pages) -> Self:
        """`details` are in the batch's order."""
        results = [detail.summary for detail in details]
        found = [(result.today, result.last_observed, result.risks) for result in results]
        return cls(pack_risks(result.dated for result in results), pages, found)

    def results(self, batch: Batch) -> Iterator[SiteRisk]:
        located = ((site, station) for station, sites in batch.sites.items() for site in sites)
        for (site, station), found in zip(located, self.found, strict=True):
            yield SiteRisk(site, station, *found)
