"""What the map loads first: a few columns for every site. Unlike the feed, its form may change."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import chain
from typing import Any

from forecaster.diseases.about import About
from forecaster.diseases.display import INTERVAL
from forecaster.diseases.page import guide_passages, page_of
from forecaster.diseases.protocol import Disease
from forecaster.diseases.risk import DECIMALS, Risk, Shortfall
from forecaster.models.levels import Level
from forecaster.publish.edition import Edition, Header
from forecaster.publish.links import file_stem
from forecaster.publish.spelling import spelling
from forecaster.publish.surface.summary import DiseaseSurface, Surface
from forecaster.publish.what_if import WhatIfLayers
from forecaster.risk.results import SiteRisk
from forecaster.store.runs import RunKind

# About ten metres.
_COORDINATE_DECIMALS = 4


def overview(
    edition: Edition,
    header: Header,
    public: Sequence[SiteRisk],
    what_if: Mapping[str, WhatIfLayers],
    surface: Surface | None = None,
) -> dict[str, Any]:
    config = edition.setup.config
    sites = [result.site for result in public]
    risks = {about.key: _risks_of(about, public) for about in edition.diseases}
    ranks, late_ranks = _ranks(edition.diseases, public, risks)
    diseases, columns = [], {}
    for disease in edition.setup.diseases:
        key = disease.about.key
        described = _described(disease, risks[key], surface.diseases.get(key) if surface else None)
        columns[key] = {**_risk_columns(risks[key]), "rank": ranks[key]}
        if layers := what_if.get(key):
            described |= {"dates": layers.dates, "shortfalls": layers.shortfalls()}
            columns[key]["position"] = [layers.positions.get(site.id) for site in sites]
        diseases.append(described)
    return {
        **header,
        "live": edition.run.kind is RunKind.LIVE,
        "units": config.units,
        "map": config.map.model_dump(),
        "interval": INTERVAL,
        "shortfall_caveats": [shortfall.caveats for shortfall in Shortfall],
        "late_ranks": late_ranks,
        "spelling": spelling(),
        "diseases": diseases,
        "sites": {
            "id": [site.id for site in sites],
            "stem": [_unless(site.id, file_stem(site.id)) for site in sites],
            "name": [_unless(site.id, site.name) for site in sites],
            "region": [site.region for site in sites],
            "variety": [site.variety for site in sites],
            "latitude": [round(site.latitude, _COORDINATE_DECIMALS) for site in sites],
            "longitude": [round(site.longitude, _COORDINATE_DECIMALS) for site in sites],
            "timezone": [str(site.zone) for site in sites],
            "date": [result.today for result in public],
        },
        "risks": columns,
        "surface": surface and surface.described(edition.diseases),
    }


def _risks_of(about: About, public: Sequence[SiteRisk]) -> list[Risk | None]:
    own = {
        n: r for n, result in enumerate(public) for r in result.risks if r.about.key == about.key
    }
    return list(map(own.get, range(len(public))))


def _unless(usual: str, text: str) -> str | None:
    return None if text == usual else text


def _described(
    disease: Disease, risks: Sequence[Risk | None], on_grid: DiseaseSurface | None
) -> dict[str, Any]:
    about, measure = disease.about, disease.about.measure
    shown = [risk for risk in risks if risk]
    counts = Counter(risk.level for risk in shown)
    if on_grid:
        # What may be claimed for the model depends on the grid's places as on the sites'.
        shown += [Risk(about, Level.NO_DATA, "", place_caveats=own) for own in on_grid.caveats]
    plain = ("key", "name", "crop", "days_read", "course_path", "spray", "dated_by")
    return {
        **{name: getattr(about, name) for name in plain},
        **vars(about.display),
        "heading": about.heading,
        "measure": {**vars(measure), "name": measure.name},
        "scales": [
            {**vars(scale), "finer": measure.finer_ranges(scale.cut_points, DECIMALS)}
            for scale in about.scales
        ],
        "level_counts": [counts[level] for level in Level],
        "shaded": bool(on_grid and on_grid.is_in_season),
        "mailed": about.advice.mailed,
        "card": disease.explain_levels(shown),
        "guide": guide_passages(about),
        "page": page_of(disease, shown),
        "advice": None if about.spray else [about.advice.by_level.get(level) for level in Level],
        "dates": [],
    }


def _risk_columns(risks: Sequence[Risk | None]) -> dict[str, list[Any]]:
    """Null for a site that does not get the disease. A column that holds only nulls is left out."""
    plain = ("level", "value", "horizon", "caveats", "place_caveats", "window", "variant")
    columns = {name: [risk and getattr(risk, name) for risk in risks] for name in plain}
    columns["settled"] = [risk and risk.settled for risk in risks]
    columns["case"] = [(risk and risk.case) or None for risk in risks]
    columns["outlook_for"] = [risk.scored_for if risk and risk.outlook else None for risk in risks]
    return {name: cells for name, cells in columns.items() if cells.count(None) < len(cells)}


def _ranks(
    diseases: Sequence[About], public: Sequence[SiteRisk], risks: Mapping[str, list[Risk | None]]
) -> tuple[dict[str, list[int | None]], list[int]]:
    """One order for all diseases, from 0: by site, and by level for what cannot be acted on.

    The page needs the second for a what-if, and for a window that has closed since the run.
    """
    own = {
        key: [r.urgency(site.today) if r else None for site, r in zip(public, column, strict=True)]
        for key, column in risks.items()
    }
    late = [Risk(diseases[0], level, "", retrospective=True).urgency(date.min) for level in Level]
    order = sorted({*filter(None, chain(*own.values())), *late})
    ranks = {urgency: rank for rank, urgency in enumerate(order)}
    columns = {key: [ranks[each] if each else None for each in own[key]] for key in own}
    return columns, [ranks[each] for each in late]
