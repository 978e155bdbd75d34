"""The season as one row for each field. `training/season_table.py` reads it back."""

import math
from collections.abc import Iterable
from datetime import date
from typing import Any

from forecaster.diseases.head_blight.wheat import wheat_field
from forecaster.export.rows import Rows
from forecaster.models.levels import Level
from forecaster.models.predictor_table import PREDICTORS
from forecaster.training.season_table import SIMULATED
from forecaster.training.trials import OWN_PREDICTORS
from forecaster.verification.other_diseases import DiseaseRecord
from forecaster.verification.said import baseline_level
from forecaster.verification.season import FieldRecord, Season

Cells = dict[str, Any]

_PLAIN_WEATHER = {
    column: [PREDICTORS[own] for own in OWN_PREDICTORS].index(PREDICTORS[f"{name}.24H"])
    for column, name in {
        "rh_before_pct": "RH.A.PRE7",
        "rh_after_pct": "RH.A.POST7",
        "temp_before_c": "T.A.PRE7",
        "temp_after_c": "T.A.POST7",
        "rain_before_mm": "R.S.PRE7",
        "rain_after_mm": "R.S.POST7",
    }.items()
}
_COLUMNS = (
    *("site", "year", "name", "region", "crop", "result", "set_apart"),
    *("flowering", "said_on", "said_level", "said_probability", "baseline_level"),
    *("baseline_probability", "hindsight_level", "hindsight_probability"),
    *("sprayed", "severity", "incidence", "don", "rated_on", "notes"),
    *_PLAIN_WEATHER,
    *("variety", "wheat_type", "resistance", "corn_residue", "previous_crop", "assumed"),
    *("flowering_basis", "flowering_earliest", "flowering_latest"),
    *("said_for", "said_horizon", "said_forecast_share", "said_3_days_before", "said_highest"),
    *("said_on_spray_day", "other_sprays", "hindsight_baseline", "filled_share"),
    *("said_model", "hindsight_model", "latitude", "longitude", "station"),
)
_OF_A_DISEASE = (
    *("highest", "first_warned", "days_warned", "days_no_data"),
    *("sprayed", "said_on_spray_day", "severity", "incidence", "don", "rated_on"),
)


def table_of(season: Season) -> Rows:
    others = [f"{about.key}_{name}" for about in season.others for name in _OF_A_DISEASE]
    columns = [*_COLUMNS, *others, "weather", "clock", "weather_for"]
    names = OWN_PREDICTORS if season.has_small_grain else []

    def row(record: FieldRecord) -> list[Any]:
        predictors = record.hindsight.predictors
        numbers = [math.nan] * len(names) if predictors is None else predictors.round(4).tolist()
        cells = map(_cells(season, record).get, columns)
        return [*cells, *(None if math.isnan(number) else number for number in numbers)]

    return Rows([*columns, *names], len(season.records), map(row, season.records))


def _cells(season: Season, record: FieldRecord) -> Cells:
    site, apart, result = record.field.site, record.set_apart, record.result
    cells: Cells = {
        "site": site.id,
        "year": season.year,
        "name": site.name,
        "region": site.region,
        "crop": site.crop or "both",
        "result": result and result.value,
        "set_apart": apart and apart.value,
        "notes": " ".join(_notes(record)),
        "variety": site.variety,
        "previous_crop": site.previous_crop,
        "weather": SIMULATED if season.simulated else "replayed" if season.replayed else "real",
    }
    if site.is_placed:
        cells |= {"latitude": site.latitude, "longitude": site.longitude}
    if site.small_grain:
        cells |= _crop(record) | _said(record) | _weather(season, record)
    for key, own in record.others.items():
        cells |= {f"{key}_{name}": value for name, value in _of_disease(own).items()}
    return cells


def _notes(record: FieldRecord) -> Iterable[str]:
    if record.said and record.said.level < Level.LOW:
        yield record.said.row.reason
    yield from record.rated.notes
    yield from (f"{key}: {note}" for key, own in record.others.items() for note in own.rated.notes)
    if record.field.from_risks:
        yield "Its facts are those stored with its risks."


def _crop(record: FieldRecord) -> Cells:
    site, flowering, rated = record.field.site, record.hindsight.flowering, record.rated
    wheat, (earliest, latest) = wheat_field(site), record.flowering_range
    later = sorted({spray.day for spray in site.sprays}.difference(record.sprays[:1]))
    return {
        "wheat_type": wheat.wheat_type.value,
        "resistance": wheat.resistance.value,
        "corn_residue": "yes" if wheat.corn_residue else "no",
        "assumed": "; ".join(wheat.assumed),
        "flowering": flowering.day,
        "flowering_basis": flowering.basis.value,
        "flowering_earliest": earliest,
        "flowering_latest": latest,
        "sprayed": record.sprays[0] if record.sprays else None,
        "said_on_spray_day": _label(record.level_at_spray),
        "other_sprays": _listed(later),
        "severity": rated.severity,
        "incidence": rated.incidence,
        "don": rated.don,
        "rated_on": rated.day,
    }


def _said(record: FieldRecord) -> Cells:
    if (said := record.said) is None:
        return {}
    row, scored_for = said.row, said.row.facts.get("scored_for")
    return {
        "said_on": row.day,
        "said_level": row.level,
        "said_probability": row.value,
        "baseline_level": _label(baseline_level(said.baseline)),
        "baseline_probability": said.baseline,
        "said_for": scored_for and date.fromisoformat(scored_for),
        "said_horizon": row.facts.get("horizon"),
        "said_forecast_share": row.forecast_share,
        "said_3_days_before": _label(said.before),
        "said_highest": _label(said.highest),
        "said_model": row.model_version,
    }


def _weather(season: Season, record: FieldRecord) -> Cells:
    own, model = record.hindsight, season.parameters.model
    if own.predictors is None:
        return {"station": own.station}
    plain = {column: own.predictors.item(at) for column, at in _PLAIN_WEATHER.items()}
    return {column: round(n, 1) for column, n in plain.items() if not math.isnan(n)} | {
        "station": own.station,
        "hindsight_level": own.level.label,
        "hindsight_probability": own.value,
        "hindsight_baseline": own.baseline,
        "hindsight_model": model.version,
        "filled_share": own.filled_share,
        "clock": model.clock.value,
        "weather_for": own.flowering.day,
    }


def _of_disease(own: DiseaseRecord) -> Cells:
    rated = own.rated
    values = (
        *(_label(own.highest), own.first_warned, own.days_warned, own.days_no_data),
        *(_listed(own.sprays), _label(own.level_at_spray)),
        *(rated.severity, rated.incidence, rated.don, rated.day),
    )
    return dict(zip(_OF_A_DISEASE, values, strict=True))


def _label(level: Level | None) -> str | None:
    return None if level is None else level.label


def _listed(days: Iterable[date]) -> str:
    return "; ".join(map(str, days))
