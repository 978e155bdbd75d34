"""Where a head blight model's record holds, and what is said of it elsewhere."""

from dataclasses import dataclass
from functools import cache

from forecaster.crops import BARLEY, DURUM, CropField
from forecaster.models.fhb import FhbModel, load_model
from forecaster.weather.countries import US_AND_CANADA, country_at

# Paraná's northern border.
_SOUTHERN_BRAZIL_FROM = -22.5


@dataclass(frozen=True, slots=True)
class PlaceWarning:
    caveats: tuple[str, ...] = ()
    """Where there are any, the model's record is not quoted."""
    notes: tuple[str, ...] = ()


_NONE = PlaceWarning()
_NOT_VALIDATED = ("The model was fitted on US trials, and is not validated for this place.",)
_NEAR_THE_TRIALS = PlaceWarning(notes=_NOT_VALIDATED)
_UNTESTED = PlaceWarning(("model untested here",), _NOT_VALIDATED)
_TESTED_POORLY = PlaceWarning(
    ("model tested poorly here",),
    (
        "The model was fitted on US trials. On 125 Embrapa trials in southern Brazil it did little "
        "better than chance (AUC 0.61), and rated 85% of them high.",
    ),
)
_BORROWED = {
    crop: PlaceWarning(
        (f"approximate for {crop}",),
        (f"This is the wheat model, {how}. It is an approximation, with no record in {crop}.",),
    )
    for crop, how in {
        BARLEY: "timed from head emergence",
        DURUM: "from trials of common wheat",
    }.items()
}


def place_warning(model: FhbModel, field: CropField) -> PlaceWarning:
    """For the field's crop, and for its country if it has a place."""
    place = _of_country(model, field) if field.is_placed else _NONE
    if (crop := _BORROWED.get(field.crop or "")) is None:
        return place
    return PlaceWarning(crop.caveats + place.caveats, crop.notes + place.notes)


def _of_country(model: FhbModel, field: CropField) -> PlaceWarning:
    """Nothing is said of a model that learned from trials outside the US: its maker knows where."""
    if not model.provenance.us_only:
        return _NONE
    country = country_at(field.latitude, field.longitude)
    if country in US_AND_CANADA:
        return _NONE if country == "US" else _NEAR_THE_TRIALS
    southern_brazil = country == "BR" and field.latitude < _SOUTHERN_BRAZIL_FROM
    return _TESTED_POORLY if southern_brazil and model.version == _shipped_version() else _UNTESTED


@cache
def _shipped_version() -> str:
    return load_model().version
