"""`risk.geojson`: one feature for each public site, with flat properties for GIS tools."""

from collections.abc import Sequence
from typing import Any

from forecaster.risk.results import FHB, Risk, SiteRisk
from forecaster.settings.setup import Setup
from forecaster.store.runs import Run

VERSION = 1


def feed(setup: Setup, run: Run, results: Sequence[SiteRisk]) -> dict[str, Any]:
    return {
        "type": "FeatureCollection",
        "version": VERSION,
        "run": run.id,
        "as_of": run.as_of,
        "simulated": setup.config.simulated,
        "features": [_feature(result) for result in results if result.site.public],
    }


def _feature(result: SiteRisk) -> dict[str, Any]:
    site = result.site
    properties = {"name": site.name, "region": site.region, "station": result.station.name}
    for risk in result.risks:
        properties |= {f"{risk.disease}_{key}": value for key, value in _flat(risk).items()}
    return {
        "type": "Feature",
        "id": site.id,
        "geometry": {"type": "Point", "coordinates": [site.longitude, site.latitude]},
        "properties": properties,
    }


def _flat(risk: Risk) -> dict[str, Any]:
    return {
        "level": risk.level.label,
        "probability" if risk.disease == FHB else "index": risk.value,
        "reason": risk.reason,
        "notes": " ".join(risk.notes),
    }
