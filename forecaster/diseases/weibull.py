"""A leaf disease whose spores infect after a Weibull-distributed time of wetness."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any, ClassVar

from typing_extensions import TypedDict

from forecaster.crops import CropField
from forecaster.diseases.about import Measure
from forecaster.diseases.daily import DailyDisease, DailyFigures, Period, Scores, describe
from forecaster.diseases.daily_season import CropSeason
from forecaster.diseases.display import Column, DailyParts, Display, Passage, Table
from forecaster.diseases.feed_types import Amounts
from forecaster.diseases.gaps import explain_lacking
from forecaster.diseases.page import record_passages
from forecaster.diseases.risk import DECIMALS, NOTABLE_SHARE, Risk
from forecaster.models.infection import (
    LEAD_IN_DAYS,
    WetSpell,
    infection_days,
    wet_spells,
)
from forecaster.models.levels import Level
from forecaster.models.pathogen import Pathogen
from forecaster.weather.arrays import Bools, Floats
from forecaster.weather.record import HourlyRecord
from forecaster.weather.station import StationWeather
from forecaster.weather.wetness import WetnessRule

# Rain also wets leaves in air that is under the wet threshold. Where all of it is unknown, it may
# have added this share of the moderate limit. Real seasons set it (docs/validation/diseases.md).
UNKNOWN_RAIN_MARGIN = 0.6
_RAIN_IN_DOUBT = "Rain is unknown in many hours, and if it wet the leaves the risk is not low."
_SPELL_COLUMNS = (
    Column("start", "Start", "time"),
    Column("hours", "Wet hours"),
    Column("mean_temp_c", "Temperature", "temperature"),
    Column("fraction", "Spores that infect", "percent"),
)
_DISPLAY = Display(
    columns=(Column("wet_hours", "Wet hours"), Column("fraction")),
    tables=(Table("spells", "Wet spells", _SPELL_COLUMNS),),
    parts=DailyParts("fraction", "wet_hours", "wet hour", "in the day to noon on"),
    no_drivers="No day added much to the index.",
)


class _Figures(DailyFigures):
    index_days: int


class _Extras(TypedDict):
    fraction: Amounts
    wet_hours: Amounts
    spells: list[WetSpell]


class WeibullInfection(DailyDisease):
    file_type, extras_type = Pathogen, _Extras
    figures_type: ClassVar[type] = _Figures
    lead_in_days = LEAD_IN_DAYS

    def __init__(self, file: Pathogen, wetness: WetnessRule) -> None:
        self.pathogen, self.wetness = file, wetness
        self.season = CropSeason(file.name, file.crop, file.season, file.stages)
        days = file.index_days
        about = describe(file, Measure("index", "Infection index {}", days), days, file.cut_points)
        self.about = replace(
            about,
            course_path=("infection", file.key),
            source=file.source,
            season=file.season.description,
            record=file.record.skill
            or "Its levels are conventions, not tested against disease in the field.",
            variables=about.variables | {"wet"},
            figures={"index_days": days, **about.figures},
            display=_DISPLAY,
        )

    def score(
        self,
        record: HourlyRecord,
        fields: Sequence[CropField],
        first_date: date,
        days: int,
        now: datetime,
        interval: bool,
    ) -> Scores:
        zones = [field.zone for field in fields]
        found = infection_days(
            record, self.pathogen, self.wetness, zones, first_date, days, now, interval=interval
        )
        columns = {name: a for name, a in vars(found).items() if not name.startswith("index")}
        estimated = found.sensor_share.round(DECIMALS) < 1 - NOTABLE_SHARE
        return Scores(found.index, (found.index_low, found.index_high), columns, estimated)

    def doubtful_lows(
        self, weather: StationWeather, period: Period, scores: Scores, is_low: Bools, limit: Floats
    ) -> Bools:
        """Also those that unknown rain may have kept low."""
        unknown, index = scores.columns["rain_unknown_share"], scores.value.round(DECIMALS)
        near = (index < limit) & (index >= limit * (1 - UNKNOWN_RAIN_MARGIN * unknown))
        by_sensor = super().doubtful_lows(weather, period, scores, is_low, limit)
        return by_sensor | (near & (unknown > NOTABLE_SHARE))

    def explain_no_data(
        self, weather: StationWeather, row: int, field: CropField, now: datetime, in_doubt: bool
    ) -> str:
        own, days = weather.select([row]), self.about.days_read
        if in_doubt and (
            not own.rejected_humidity.any() or explain_lacking(own.record, ["rain_mm"], days, now)
        ):
            return _RAIN_IN_DOUBT
        return super().explain_no_data(weather, row, field, now, in_doubt)

    def what_matters(self, field: CropField) -> None:
        """The weather alone."""

    def explain(self, risk: Risk, field: CropField, figures: Mapping[str, float]) -> Risk:
        days = self.about.days_read
        nights = int(figures["infecting_days"])
        reason = (
            f"Leaves stayed wet and warm long enough for much infection on {nights or 'none'} of "
            f"the last {days} days."
        )
        if risk.level > Level.LOW:
            if not nights:
                reason = f"A little infection on each of several of the last {days} days adds up."
            reason += " The weather has favoured the disease: it is time to scout."
        notes = _wetness_notes(figures["sensor_share"], figures["rain_unknown_share"])
        return risk._replace(reason=reason, notes=notes)

    def explain_levels(self, risks: Sequence[Risk]) -> list[Passage]:
        method = (
            "Each day scores from 0 to 1: the share of spores that would have infected, given how "
            "long leaves stayed wet and how warm it was. The index adds up the last "
            f"{self.about.days_read} days. It shows that the weather favoured the disease, not "
            "that the disease is there."
        )
        limits = (
            "These limits are conventions. They have not been tested against epidemics in the "
            "field, so there is no track record. Without a sensor, an hour counts as wet by this "
            f"rule: {self.wetness.description}."
        )
        return [Passage(text=method), super().explain_levels(risks)[0], Passage(text=limits)]

    def explain_model(self) -> list[Passage]:
        curve = self.pathogen.curve
        equations = (
            f"F = {f'{curve.viable:g} ' * (curve.viable < 1)}"
            f"(1 - exp(-(t / {curve.scale:g} h) ^ {curve.shape:g}))",
        )
        text = (
            "F is the share of spores that infect in a wet spell. Each wet hour adds to its time "
            f"t: a whole hour at {curve.t_opt:g} °C, and nothing below {curve.t_min:g} or above "
            f"{curve.t_max:g} °C. A day's score is its highest F."
        )
        method = Passage(heading="The model", text=text, equations=equations)
        return [method, *record_passages(self.about, self.pathogen.record)]

    def extras(self, record: HourlyRecord, since: datetime) -> Sequence[Mapping[str, Any]]:
        by_row = wet_spells(record, self.pathogen, self.wetness, since)
        return [{"spells": list(map(_rounded, spells))} for spells in by_row]


def _wetness_notes(sensor_share: float, rain_unknown_share: float) -> tuple[str, ...]:
    if sensor_share >= 1 - NOTABLE_SHARE:
        return ()
    if rain_unknown_share > NOTABLE_SHARE:
        return (
            f"Rain is unknown for {rain_unknown_share:.0%} of the hours, and leaf wetness in them "
            "is estimated from humidity alone.",
        )
    return ("Leaf wetness is estimated from the weather, not measured.",)


def _rounded(spell: WetSpell) -> WetSpell:
    temp_c, fraction = round(spell.mean_temp_c, 2), round(spell.fraction, DECIMALS)
    return WetSpell(spell.start, spell.end, spell.hours, temp_c, fraction, spell.forecast)
