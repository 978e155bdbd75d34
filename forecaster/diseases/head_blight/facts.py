"""What a head blight result says of its wheat, beside what every result says."""

from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from typing import Annotated, Any, NamedTuple

from typing_extensions import TypedDict

from forecaster.crops import BARLEY, WHEAT, Resistance, StageReport, WheatType
from forecaster.diseases.feed_types import Share, says
from forecaster.diseases.risk import Risk, StoredRisk
from forecaster.models.levels import Level, LevelName

STORED_FACTS = (
    "wheat_type",
    "resistance",
    "corn_residue",
    "flowering",
    "flowering_basis",
    "scored_for",
    "outlook",
    "horizon",
    "baseline_probability",
    "drivers",
)
HEAD_EMERGENCE = "head emergence"
NO_RATES = None, None, None
# Flowering dates this far apart belong to two crops, and neither corrects the other.
_ANOTHER_CROP = timedelta(180)


class FloweringBasis(StrEnum):
    """Where a field's flowering date came from, the least sure first."""

    NONE = "none"
    DEGREE_DAYS = "degree_days"
    SCOUTING = "scouting"
    SCOUTING_AND_DEGREE_DAYS = "scouting_and_degree_days"
    GIVEN = "given"


@dataclass(frozen=True, slots=True)
class WheatField:
    wheat_type: WheatType
    resistance: Resistance
    corn_residue: bool
    assumed: tuple[str, ...]
    """The names of those three that were not given."""
    crop: str = WHEAT
    variety: str = ""

    @property
    def name(self) -> str:
        return f"{self.wheat_type} {self.crop}"

    @property
    def stage(self) -> str:
        """The one that its risk and its spray are timed from."""
        return HEAD_EMERGENCE if self.crop == BARLEY else "flowering"


ESTIMATED_FROM = {
    FloweringBasis.DEGREE_DAYS: "degree-days",
    FloweringBasis.SCOUTING: "scouting",
    FloweringBasis.SCOUTING_AND_DEGREE_DAYS: "scouting and degree-days",
}
Rate = Annotated[Share | None, says("The share of epidemics in unseen years' trials so rated")]


class Properties(TypedDict):
    flowering: Annotated[date | None, says("The site's own date, given or estimated")]
    flowering_earliest: date | None
    flowering_latest: date | None
    flowering_basis: FloweringBasis
    scored_for: Annotated[date | None, says("The flowering date that the probability is for")]
    outlook: Annotated[bool, says("The date scored is not the site's own")]
    horizon: Annotated[int | None, says("Days of weather used after flowering")]
    retrospective: Annotated[bool, says("The horizon is too long to act on")]
    last_spray_day: date | None
    wheat_type: WheatType
    resistance: Resistance
    corn_residue: bool
    assumed: Annotated[str, says("Which of those three were assumed, separated by ;")]
    baseline_probability: Annotated[Share | None, says("From the published humidity model")]
    baseline_level: LevelName | None
    drivers: Annotated[str, says("What moves the probability most")]
    epidemic_rate_low: Rate
    epidemic_rate_moderate: Rate
    epidemic_rate_high: Rate


class WheatFacts(NamedTuple):
    field: WheatField
    basis: FloweringBasis
    flowering_range: tuple[date, date] | None = None
    """The spread of an estimated date."""
    last_report: StageReport | None = None
    baseline_probability: float | None = None
    baseline_level: Level | None = None
    epidemic_rates: tuple[float | None, ...] = NO_RATES

    def properties(self, risk: Risk, us_units: bool) -> Properties:
        earliest, latest = self.flowering_range or (None, None)
        drivers = [
            f"{'Raised' if driver.effect > 0 else 'Lowered'} by {driver.sentence(us_units)}."
            for driver in risk.drivers
        ]
        return {
            "flowering": risk.window.opens if risk.window else None,
            "flowering_earliest": earliest,
            "flowering_latest": latest,
            "flowering_basis": self.basis,
            "scored_for": risk.scored_for,
            "outlook": risk.outlook,
            "horizon": risk.horizon,
            "retrospective": risk.retrospective,
            "last_spray_day": risk.window.deadline if risk.window else None,
            "wheat_type": self.field.wheat_type,
            "resistance": self.field.resistance,
            "corn_residue": self.field.corn_residue,
            "assumed": ";".join(self.field.assumed),
            "baseline_probability": self.baseline_probability,
            "baseline_level": self.baseline_level.label if self.baseline_level else None,
            "drivers": " ".join(drivers),
            "epidemic_rate_low": self.epidemic_rates[0],
            "epidemic_rate_moderate": self.epidemic_rates[1],
            "epidemic_rate_high": self.epidemic_rates[2],
        }

    def particulars(self, risk: Risk) -> dict[str, str]:
        flowering = "Not given"
        if risk.window and self.flowering_range:
            day, first, last = map(_short_day, (risk.window.opens, *self.flowering_range))
            flowering = f"About {day} ({first} to {last}), from {ESTIMATED_FROM[self.basis]}"
        elif risk.window:
            flowering = f"{_short_day(risk.window.opens)} {risk.window.opens.year}"

        def marked(name: str, text: str) -> str:
            return text.capitalize() + " (assumed)" * (name in self.field.assumed)

        seen = self.last_report
        particulars = {
            self.field.stage.capitalize(): flowering,
            "Last seen at": f"{seen.stage.name}, on {_short_day(seen.day)}" if seen else "",
            self.field.crop.capitalize(): marked("wheat_type", self.field.wheat_type),
            "Variety": self.field.variety,
            "Resistance": marked("resistance", self.field.resistance.description),
            "Corn residue": marked("corn_residue", "yes" if self.field.corn_residue else "no"),
        }
        return {heading: text for heading, text in particulars.items() if text}

    def stored(self, risk: Risk) -> dict[str, Any]:
        values = (
            self.field.wheat_type,
            self.field.resistance,
            self.field.corn_residue,
            risk.window and risk.window.opens,
            self.basis,
            risk.scored_for,
            risk.outlook,
            risk.horizon,
            self.baseline_probability,
            "\n".join(driver.sentence(us_units=False) for driver in risk.drivers),
        )
        return dict(zip(STORED_FACTS, values, strict=True))

    def knows_less(self, risk: Risk, stored: StoredRisk) -> bool:
        if not stored.facts.get("flowering"):
            return False
        before = date.fromisoformat(stored.facts["flowering"])
        if risk.window and abs(risk.window.opens - before) > _ANOTHER_CROP:
            return abs(risk.window.opens - stored.day) > abs(before - stored.day)
        new, old = map(list(FloweringBasis).index, (self.basis, stored.facts["flowering_basis"]))
        # Spring wheat that has lost its planting date is taken for winter wheat, and estimated so.
        guessed = self.basis is FloweringBasis.DEGREE_DAYS and "wheat_type" in self.field.assumed
        retyped = (stored.facts["wheat_type"], self.field.wheat_type) == ("spring", "winter")
        return new < old or (guessed and retyped)


def _short_day(day: date) -> str:
    return f"{day.day}\N{NO-BREAK SPACE}{day:%b}"
