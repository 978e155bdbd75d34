"""What the rest of the site needs to know of the surface. It loads no image library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from forecaster.diseases.about import About
from forecaster.diseases.layers import RAIN_UNKNOWN
from forecaster.publish.surface.remarks import Remark
from forecaster.store.grid_risk import Layers

FOLDER = "surface"


@dataclass(frozen=True)
class DiseaseSurface:
    layers: Layers
    drawn: Sequence[date]
    """The dates that have an image and a table: none that is out of season everywhere."""
    usual_day: date
    """The one that is shown until the reader chooses."""
    remarks: Sequence[Remark]
    caveats: Sequence[tuple[str, ...]]
    """Each set that holds for a fair part of the map; that may be an empty one."""
    alarm: float
    """The share of cells that are moderate or high on that day."""

    @property
    def is_in_season(self) -> bool:
        return self.usual_day in self.drawn

    def urgency(self, about: About) -> tuple[bool, bool, bool, float]:
        """The map opens on the greatest. A spray window is short, so it goes before size."""
        return self.is_in_season, about.advice.mailed, bool(about.spray and self.alarm), self.alarm

    def described(self, about: About) -> dict[str, Any]:
        variants, what_if = self.layers.variants, about.display.what_if
        # The page's own controls choose the variant that sites have too.
        others = [name for name in variants[0] if not (what_if and name == what_if.own)]
        return {
            "dates": self.layers.dates,
            "drawn": self.drawn,
            "usual_day": self.usual_day,
            "variants": variants,
            "usual": self.layers.usual,
            "choices": {name: list({v[name]: None for v in variants}) for name in others},
            "remarks": [remark._asdict() for remark in self.remarks],
            "case": about.scales[0].case.lower(),
            "season": about.season,
            "warning": self._warning(),
            "note": RAIN_UNKNOWN if self.layers.rain_unknown else "",
        }

    def _warning(self) -> str:
        said = "; ".join(dict.fromkeys(caveat for own in self.caveats for caveat in own))
        return said if not said or all(self.caveats) else f"in some places: {said}"


@dataclass(frozen=True)
class Surface:
    as_of: datetime
    today: date
    """Where most of the cells are."""
    timezone: str
    layout: Mapping[str, Any]
    """Where the images and squares lie, and the colours."""
    diseases: Mapping[str, DiseaseSurface]
    """By key. One that is out of season or region everywhere is left out."""

    def described(self, abouts: Sequence[About]) -> dict[str, Any]:
        own = {about: self.diseases[about.key] for about in abouts if about.key in self.diseases}
        first = max(own, key=lambda about: own[about].urgency(about), default=None)
        return {
            **{name: getattr(self, name) for name in ("as_of", "today", "timezone")},
            # An open page moves `today` on with its clock.
            "scored_on": self.today,
            **self.layout,
            "most_urgent": first and first.key,
            "diseases": {about.key: surface.described(about) for about, surface in own.items()},
        }
