"""What was seen or done in a field on one day, from the scouting table or a phone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from forecaster.crops import MAIZE, Rating, ScoutingVisit, Spraying, Stage, StageReport
from forecaster.diseases.about import About
from forecaster.risk.site import Site

MOST_DON_PPM = 500


@dataclass(frozen=True, slots=True)
class Report:
    """It has any of these parts."""

    site: str
    day: date
    stage: Stage | None = None
    count: ScoutingVisit | None = None
    sprayed: bool = False
    diseases: frozenset[str] = frozenset()
    """The keys of those that the spray and the rating are about."""
    severity: float | None = None
    incidence: float | None = None
    don: float | None = None

    @property
    def rating(self) -> Rating | None:
        figures = self.severity, self.incidence, self.don
        return None if figures == (None,) * 3 else Rating(self.day, self.diseases, *figures)


def rating_fault(report: Report, site: Site, diseases: Sequence[About]) -> str | None:
    """Why its rating cannot be used."""
    if report.rating is None:
        return None
    own = [about.key for about in diseases if about.fits(site)]
    if report.don is not None and not site.small_grain and site.crop != MAIZE:
        return f"DON is measured in grain, but the crop is {site.crop}"
    if len(report.diseases) > 1 or not (report.diseases or site.small_grain):
        return f"which disease was rated? Name one of {', '.join(own)}"
    if strange := report.diseases.difference(own):
        return f"{min(strange)} is not scored at this site, which has {', '.join(own)}"
    if report.incidence is not None and (report.severity or 0) > report.incidence:
        return (
            f"a severity of {report.severity:g}% is above the incidence of {report.incidence:g}%. "
            "Is it of the diseased plants alone? Give it for the whole field: that figure times "
            "the incidence, over 100"
        )
    return None


def with_reports(sites: Sequence[Site], reports: Iterable[Report]) -> list[Site]:
    """The sites, each with its reports added to those that it has."""
    by_site = defaultdict(list)
    for report in reports:
        by_site[report.site.casefold()].append(report)
    return [
        _with(site, own) if (own := by_site.get(site.id.casefold())) else site for site in sites
    ]


def _with(site: Site, reports: Sequence[Report]) -> Site:
    return replace(
        site,
        scouting=(*site.scouting, *(r.count for r in reports if r.count)),
        stages=(*site.stages, *(StageReport(r.day, r.stage) for r in reports if r.stage)),
        sprays=(*site.sprays, *(Spraying(r.day, r.diseases) for r in reports if r.sprayed)),
        ratings=(*site.ratings, *(rating for r in reports if (rating := r.rating))),
    )
