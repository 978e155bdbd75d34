"""A site's result as flat properties, which GIS tools and spreadsheets can use as they are."""

from collections.abc import Iterable
from datetime import date, datetime
from functools import lru_cache
from itertools import zip_longest
from typing import Annotated, Any

from pydantic.fields import FieldInfo
from typing_extensions import TypedDict

from forecaster.crops import StageReport
from forecaster.diseases.about import About
from forecaster.diseases.feed_types import Amount, Code, Share, says, typed_dict
from forecaster.diseases.reported import current_stages
from forecaster.diseases.risk import Risk
from forecaster.models.levels import LevelName
from forecaster.publish.edition import Edition, Replay, Simulated
from forecaster.publish.links import detail_path
from forecaster.risk.crop_year import season_of
from forecaster.risk.results import SiteRisk
from forecaster.risk.site import Site


class _Place(TypedDict):
    site: str
    name: str
    region: str
    date: Annotated[date, says("The site's local date")]
    variety: str
    stage: Annotated[str, says("The last growth stage that was reported of this crop")]
    stage_date: date | None


class _Origin(TypedDict):
    station: str
    station_distance_km: Amount | None
    last_observed: datetime | None
    simulated: Simulated
    replay: Replay
    detail: Annotated[str, says("The path of the site's own file")]


def properties(edition: Edition, result: SiteRisk) -> dict[str, Any]:
    """Every site has the same keys, in the same order, whichever crops it grows."""
    site, us_units = result.site, edition.setup.config.units == "us"
    distance = result.station.distance_km(site.latitude, site.longitude)
    seen = last_seen(site, site.crops, result.today)
    place = _Place(
        site=site.id,
        name=site.name,
        region=site.region,
        date=result.today,
        variety=site.variety,
        stage=seen.stage.name if seen else "",
        stage_date=seen.day if seen else None,
    )
    flat = {**place}
    for risk in edition.risks_of(result):
        own = risk.facts.properties(risk, us_units).values() if risk.facts else ()
        flat.update(zip_longest(_types_of(risk.about), (*_of_any_disease(risk), *own)))
        if risk.about.spray:
            flat[f"{risk.disease}_last_spray_day"] = risk.window and risk.window.deadline
        if risk.settled:
            flat[f"{risk.disease}_settled"] = risk.settled.text
    for risk in result.risks if site.sprays else ():
        days = sprays_against(site, risk.about, result.today)
        if days and season_of(site, days[-1]) == season_of(site, result.today):
            flat[f"{risk.disease}_sprayed"] = days[-1]
    return flat | _Origin(
        station=result.station.name,
        station_distance_km=None if distance is None else round(distance, 1),
        last_observed=result.last_observed,
        simulated=edition.simulated,
        replay=edition.replay,
        detail=detail_path(site.id),
    )


def last_seen(site: Site, crops: Iterable[str], today: date) -> StageReport | None:
    if not site.stages:
        return None
    reports = [report for crop in crops for report in current_stages(site, crop, today)[-1:]]
    return max(reports, key=lambda report: report.day, default=None)


def sprays_against(site: Site, about: About, today: date) -> list[date]:
    """Where a site stands for two crops, a spray that names no disease is the wheat's."""
    unnamed_counts = bool(site.crop or about.spray)
    own = (s for s in site.sprays if (about.key in s.against if s.against else unnamed_counts))
    return sorted({spray.day for spray in own if spray.day <= today})


def properties_type(diseases: Iterable[About]) -> Any:
    keys = {name: type_ for about in diseases for name, type_ in _types_of(about).items()}
    return typed_dict("Properties", _Place.__annotations__ | keys | _Origin.__annotations__)


def _of_any_disease(risk: Risk) -> tuple[object, ...]:
    """In the order of `_types_of`."""
    cut_points = risk.cut_points
    return (
        risk.level.label,
        int(risk.level),
        risk.value,
        *(risk.interval or (None, None)),
        *((cut_points.moderate, cut_points.high) if cut_points else (None, None)),
        risk.reason,
        "; ".join(risk.caveats),
        " ".join(risk.notes),
        ";".join([level.label for level in risk.ahead]),
        risk.filled_share,
        risk.forecast_share,
        risk.about.version,
    )


@lru_cache(maxsize=64)
def _types_of(about: About) -> dict[str, Any]:
    value = about.measure.type | None
    types: dict[str, Any] = {
        "level": LevelName,
        "level_code": Code,
        about.measure.key: Annotated[value, says("Null under off_season and no_data")],
        **dict.fromkeys(("interval_low", "interval_high", "moderate_from", "high_from"), value),
        "reason": Annotated[str, says("What the level rests on, or why there is none")],
        "caveats": Annotated[str, says("A few words to show beside the level, separated by ;")],
        "notes": str,
        "ahead": Annotated[str, says("The level for each following date, separated by ;")],
        **dict.fromkeys(("filled_share", "forecast_share"), Share | None),
        "model_version": str,
    }
    for name, type_ in about.properties.__annotations__.items() if about.properties else ():
        # A site without the crop has null for each.
        field: Any = FieldInfo.from_annotation(type_)
        types[name] = Annotated[field.annotation | None, *field.metadata, says(field.description)]
    if about.spray:
        types["last_spray_day"] = date | None
    types["sprayed"] = Annotated[date | None, says("The season's last spray against it")]
    types["settled"] = Annotated[str | None, says("Why there is no spray advice, in its place")]
    return {f"{about.key}_{name}": type_ for name, type_ in types.items()}
