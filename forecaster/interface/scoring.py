"""Every day's risk in a record that is in hand."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo

import numpy as np

from forecaster.crops import CropField
from forecaster.diseases.protocol import Disease
from forecaster.diseases.risk import NOTABLE_SHARE, DailyRisk
from forecaster.models.levels import Level
from forecaster.weather.arrays import Floats
from forecaster.weather.record import HourlyRecord
from forecaster.weather.station import Station, StationWeather

_UNNAMED = Station("", "")
# What a model keeps for its own wording.
_UNSHOWN = ("in_doubt", "night_to_come", "hours_to_come", "infecting_days")


@dataclass(frozen=True)
class Period:
    """The local dates that some hours touch, scored as of the last hour."""

    first_date: date
    days: int
    now: datetime

    @classmethod
    def of(cls, first_hour: datetime, last_hour: datetime, zone: tzinfo) -> "Period":
        first, last = (hour.astimezone(zone).date() for hour in (first_hour, last_hour))
        return cls(first, (last - first).days + 1, last_hour)

    @property
    def dates(self) -> list[date]:
        return [self.first_date + timedelta(day) for day in range(self.days)]

    def score(self, disease: Disease, record: HourlyRecord, field: CropField) -> DailyRisk:
        """The same field at each place of a record that is ready for the models."""
        weather = StationWeather((_UNNAMED,) * record.stations, record, {})
        fields = [field] * record.stations
        risk = disease.daily_risk(weather, fields, self.first_date, self.days, self.now)
        # The service says "no forecast" beside such a low; a table of numbers has no way to.
        unfinished = (risk.columns.get("night_to_come", 0) > 0) & (risk.level == Level.LOW)
        risk.value[unfinished] = risk.low[unfinished] = risk.high[unfinished] = np.nan
        risk.level[unfinished] = Level.NO_DATA
        return risk


def rain_unknown_shares(risk: DailyRisk) -> Floats:
    """For each day that has a value, if the model reads rain."""
    shares = risk.columns.get("rain_unknown_share")
    return np.empty(0) if shares is None else shares[~np.isnan(risk.value)]


def provenance(disease: Disease, field: CropField, rain_unknown: Floats) -> dict[Hashable, str]:
    notes = list(disease.field_notes(field))
    if rain_unknown.size and (share := rain_unknown.mean()) > NOTABLE_SHARE:
        notes.append(
            f"Rain is unknown for {share:.0%} of the hours, so the risk may be higher than shown."
        )
    about = disease.about
    return {"disease": about.key, "model_version": about.version, "notes": " ".join(notes)}


def shown_columns(risk: DailyRisk, details: bool) -> dict[str, np.ndarray]:
    """The level is its code. `details` adds the model's own daily figures."""
    own = {name: array for name, array in risk.columns.items() if details and name not in _UNSHOWN}
    level = risk.level.astype(np.int8)
    return {"value": risk.value, "low": risk.low, "high": risk.high, "level": level, **own}
