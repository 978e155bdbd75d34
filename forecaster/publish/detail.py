"""A site's own file: its result, each disease's course and its history."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from types import GenericAlias
from typing import Annotated, Any, NotRequired

from orjson import Fragment
from typing_extensions import TypedDict

from forecaster.diseases.feed_types import Amount, any_of, says, typed_dict, written_as
from forecaster.diseases.protocol import Disease
from forecaster.diseases.risk import DECIMALS, Risk, SprayWindow
from forecaster.models.levels import Level, LevelName
from forecaster.publish.alerts.advice import advice_by_day, advice_key
from forecaster.publish.alerts.watch import Watch
from forecaster.publish.edition import Edition, Stamp
from forecaster.publish.encoding import to_json
from forecaster.publish.properties import last_seen, properties_type
from forecaster.publish.seasons import FieldSeason, Seasons
from forecaster.risk.results import SiteDetail, SiteRisk
from forecaster.store.history import History
from forecaster.words import day_and_month

HISTORY_SHOWN = timedelta(21)


class _Driver(TypedDict):
    effect: Annotated[float, says("On the value")]
    metric: str
    us: str


class _Rise(TypedDict):
    day: date
    level: LevelName


class _Advice(TypedDict):
    day: Annotated[date, says("It holds from this day until that of the next")]
    text: str


class _Explanation(TypedDict):
    notes: Sequence[str]
    drivers: list[_Driver]
    field: Annotated[Mapping[str, str], says("The field as it was scored, in words, by heading")]
    window: SprayWindow | None
    stage: Annotated[str, says("That which opens a spray window in this crop, even with no date")]
    advice: Annotated[list[_Advice], says("For a disease with a spray window, in season")]
    rise: Annotated[_Rise | None, says("The first day of the highest level ahead, if it is higher")]


class _History(TypedDict):
    day: list[date]
    level: list[LevelName]
    value: list[Amount | None]
    hindsight: Annotated[list[bool], says("From a backfill, as no nightly run scored that day")]


class _SiteFile(Stamp):
    latitude: float
    longitude: float
    timezone: str
    properties: dict[str, Any]
    weather: Annotated[str, says("The path of its station's hours")]
    explanations: dict[str, _Explanation]
    history: dict[str, Annotated[History, written_as(_History)]]


def site_file_type(diseases: Sequence[Disease]) -> Any:
    keys = {"properties": properties_type(disease.about for disease in diseases)}
    for disease in diseases:
        section, *key = disease.about.course_path
        course = any_of(d.course_type() for d in diseases if d.about.course_path[0] == section)
        keys[section] = GenericAlias(dict, (str, course)) if key else course | None
    keys["seasons"] = NotRequired[Annotated[list[FieldSeason], says("The latest first")]]
    return typed_dict("Site", _SiteFile.__annotations__ | keys)


class DetailFiles:
    """The files of one batch. What several sites share is turned into JSON once."""

    def __init__(
        self,
        edition: Edition,
        history: Mapping[tuple[str, str], History],
        seasons: Seasons | None = None,
    ) -> None:
        self._edition = edition
        self._seasons = seasons
        self._history = history
        self._shared: dict[int, Fragment] = {}
        self._advice: dict[object, list[_Advice]] = {}

    def of_site(self, detail: SiteDetail, properties: Any, weather_path: str) -> dict[str, Any]:
        """`properties` are the site's in the feed, and may be JSON already."""
        result = detail.summary
        site, recent = result.site, self._recent(result)
        file: _SiteFile = {
            **self._edition.stamp,
            "latitude": site.latitude,
            "longitude": site.longitude,
            "timezone": str(site.zone),
            "properties": properties,
            "weather": weather_path,
            "explanations": {r.disease: self._explanation(result, r) for r in result.risks},
            "history": {risk.disease: recent[risk.disease] for risk in result.risks},
        }
        seasons = {"seasons": self._seasons.of(result, recent)} if self._seasons else {}
        return {**file, **self._courses(detail), **seasons}

    def _courses(self, detail: SiteDetail) -> dict[str, Any]:
        """Each at its disease's path. The first key of every path is there, in season or not."""
        sections: dict[str, Any] = {}
        for about in self._edition.diseases:
            course = detail.courses.get(about.key)
            if course and id(course) not in self._shared:
                self._shared[id(course)] = Fragment(to_json(course.published))
            section, *key = about.course_path
            content = self._shared.get(id(course))
            if key:
                sections.setdefault(section, {}).update({key[0]: content} if content else {})
            else:
                sections[section] = content
        return sections

    def _recent(self, result: SiteRisk) -> dict[str, History]:
        """Today's rows are not stored yet, and the store may hold a replay's later days."""
        today = result.today
        span = today - HISTORY_SHOWN, today - timedelta(1)
        recent = {
            about.key: stored.between(*span)
            for about in self._edition.diseases
            if (stored := self._history.get((result.site.id, about.key)))
        }
        for risk in result.risks:
            history = recent.get(risk.disease) or recent.setdefault(risk.disease, History())
            history.add(today, risk.level.label, risk.value, hindsight=False)
        return recent

    def _explanation(self, result: SiteRisk, risk: Risk) -> _Explanation:
        watch = Watch.of(result, risk) if risk.about.spray else None
        return {
            "notes": risk.notes,
            "drivers": [
                {
                    "effect": round(driver.effect, DECIMALS),
                    "metric": driver.sentence(us_units=False),
                    "us": driver.sentence(us_units=True),
                }
                for driver in risk.drivers
            ],
            "field": _particulars(result, risk),
            "window": risk.window,
            "stage": watch.stage if watch else "",
            "advice": self._advice_for(watch) if watch else [],
            "rise": _rise(risk, result.today),
        }

    def _advice_for(self, watch: Watch) -> list[_Advice]:
        if (key := advice_key(watch)) not in self._advice:
            self._advice[key] = [{"day": d, "text": t} for d, t in advice_by_day(watch).items()]
        return self._advice[key]


def _particulars(result: SiteRisk, risk: Risk) -> Mapping[str, str]:
    """The variety and the stage, too, unless the disease has told them its own way."""
    site, crop = result.site, risk.about.crop
    own = risk.facts.particulars(risk) if risk.facts else {}
    if not (site.variety or site.stages):
        return own
    added = {}
    # Where a site stands for two crops, its variety is the wheat's.
    if site.variety and (site.crop or crop == site.small_grain):
        added["Variety"] = site.variety
    if seen := last_seen(site, [crop], result.today):
        added["Last seen at"] = f"{seen.stage.name}, on {day_and_month(seen.day)}"
    own = own or {"Crop": (site.crop or crop).capitalize()}
    return {**own, **{heading: text for heading, text in added.items() if heading not in own}}


def _rise(risk: Risk, today: date) -> _Rise | None:
    """Where levels are by the date of a crop stage, later ones are not this field's future."""
    if risk.about.dated_by or risk.level < Level.LOW or not risk.ahead:
        return None
    if (highest := max(risk.ahead)) <= risk.level:
        return None
    return {"day": today + timedelta(1 + risk.ahead.index(highest)), "level": highest.label}
