"""One figure of each kind for a field, however often it was rated."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from statistics import fmean

from forecaster.crops import Rating
from forecaster.risk.site import Site
from forecaster.training.labels import FHB
from forecaster.training.trials import EPIDEMIC_SEVERITY


@dataclass(frozen=True, slots=True)
class Rated:
    severity: float | None = None
    incidence: float | None = None
    don: float | None = None
    day: date | None = None
    """Of the severity; without one, of the last rating."""
    notes: tuple[str, ...] = ()

    @property
    def epidemic(self) -> bool | None:
        """Of head blight. Incidence and DON never stand in for the severity."""
        return None if self.severity is None else self.severity >= EPIDEMIC_SEVERITY


def rated(site: Site, disease: str) -> Rated:
    """Each kind's latest figure, or the mean of that day's, which are taken for samples."""
    unnamed = {FHB} if site.small_grain else set()
    own = [rating for rating in site.ratings if disease in (rating.diseases or unnamed)]
    if not own:
        return Rated()
    severity, incidence, don = (_latest(own, name) for name in ("severity", "incidence", "don"))
    scored = sorted((r.day, r.severity) for r in own if r.severity is not None)
    notes: tuple[str, ...] = ()
    if len(scored) > 1:
        listed = ", ".join(f"{figure:g}% on {day}" for day, figure in scored)
        notes = (f"Rated {len(scored)} times: {listed}.",)
    day = scored[-1][0] if scored else max(rating.day for rating in own)
    return Rated(severity, incidence, don, day, notes)


def _latest(ratings: Sequence[Rating], name: str) -> float | None:
    given = [(r.day, figure) for r in ratings if (figure := getattr(r, name)) is not None]
    if not given:
        return None
    last = max(given)[0]
    return round(fmean(figure for day, figure in given if day == last), 3)
