"""The head blight model, with the choices that an office makes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from forecaster.models import month_day
from forecaster.models.baseline import BASELINE_PREDICTOR
from forecaster.models.fhb import FhbModel
from forecaster.models.horizon import Horizon
from forecaster.models.levels import CutPoints
from forecaster.models.predictors import days_needed
from forecaster.models.season import TROPIC_LATITUDE

Span = tuple[month_day.MonthDay, month_day.MonthDay]

SPRAY_DAYS = 6
NORTHERN_SEASON = (4, 1), (7, 31)
# When wheat may flower, from each latitude north to the one above. In the subtropics it grows
# through the winter and flowers early; in the tropics rain and altitude decide.
_SEASON_NORTH_OF: dict[float, Span] = {
    33: NORTHERN_SEASON,
    TROPIC_LATITUDE: ((2, 1), (7, 31)),
    -TROPIC_LATITUDE: ((1, 1), (12, 31)),
    -27: ((6, 1), (12, 31)),
    -90: ((8, 1), (12, 31)),
}
SEASON_LATITUDES = tuple(_SEASON_NORTH_OF)


@dataclass(frozen=True)
class Parameters:
    model: FhbModel
    season: Span = NORTHERN_SEASON
    """When a field with no flowering date shows the outlook for wheat flowering today. The default
    follows the latitude; any other holds for every field."""
    spray_days: int = SPRAY_DAYS
    """How long after the start of flowering a fungicide still works. States advise 5 to 7."""
    estimate_winter_flowering: bool | None = None
    """Unset, it is estimated in the region where the rule has been checked."""
    own_cut_points: Mapping[int, CutPoints] = field(default_factory=dict)
    """By horizon, in place of the model's."""

    @cached_property
    def horizons(self) -> tuple[Horizon, ...]:
        """The model's, with the office's cut-points."""
        own = self.own_cut_points
        return tuple(
            replace(h, cut_points=own.get(h.days, h.cut_points)) for h in self.model.horizons
        )

    def season_at(self, latitude: float) -> Span:
        if self.season != NORTHERN_SEASON:
            return self.season
        return next(season for south, season in _SEASON_NORTH_OF.items() if latitude >= south)

    def in_season(self, day: date, latitude: float) -> bool:
        return month_day.is_within(day, *self.season_at(latitude))

    @cached_property
    def days_read(self) -> int:
        names = [name for horizon in self.model.horizons for name in horizon.predictors]
        return -days_needed([BASELINE_PREDICTOR, *names])[0]
