"""The pathogen file: all that the nightly run needs to know of a leaf disease."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from forecaster.disk.toml_file import read_toml
from forecaster.models.aft import InfectionCurve
from forecaster.models.disease_file import SHIPPED, DiseaseFile, parse_disease_file
from forecaster.models.levels import CutPoints
from forecaster.models.season import Season
from forecaster.weather.wetness import MAX_DRY_BREAK_HOURS

WEIBULL = "weibull"
NORTHERN_LEAF_BLIGHT = SHIPPED / "nlb.toml"
MAX_INDEX_DAYS = 28
MAX_DRAWS = 10_000


class IndexRule(BaseModel):
    """The index sums the daily fractions of `days` days. Its limits are conventions."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    days: int = Field(7, ge=1, le=MAX_INDEX_DAYS)
    moderate: float = 1.0
    high: float = 2.5

    @model_validator(mode="after")
    def _reachable(self) -> Self:
        CutPoints(self.moderate, self.high)
        if self.high > self.days:
            raise ValueError(
                f"high ({self.high:g}) can never be reached: the index of {self.days} days is at "
                f"most {self.days}"
            )
        return self


class Disease(DiseaseFile):
    """The part of a pathogen file that no experiment decides."""

    dry_break_hours: int = Field(0, ge=0, le=MAX_DRY_BREAK_HOURS)
    index: IndexRule = IndexRule()
    season: Season = Season()

    @property
    def cut_points(self) -> CutPoints:
        return CutPoints(self.index.moderate, self.index.high)

    @property
    def index_days(self) -> int:
        return self.index.days


class Uncertainty(BaseModel):
    """Equally likely alternatives to a pathogen's curve, and where they come from."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    source: str = ""
    draws: tuple[InfectionCurve, ...] = Field((), max_length=MAX_DRAWS)


class Pathogen(Disease):
    """A disease with its infection curve."""

    source: str = ""
    curve: InfectionCurve
    uncertainty: Uncertainty = Uncertainty()


def load_pathogen(path: Path | None = None) -> Pathogen:
    """Read a pathogen file; without one, northern leaf blight of maize."""
    path = path or NORTHERN_LEAF_BLIGHT
    text, content = read_toml(path)
    if content.get("kind") == WEIBULL:
        del content["kind"]
    return parse_disease_file(Pathogen, path, text, content)
