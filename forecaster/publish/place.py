"""The answer for a field that is on no list, as JSON and in words."""

import textwrap
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from forecaster.models.levels import Level
from forecaster.publish.alerts import wording
from forecaster.publish.alerts.advice import action_for, advice_on
from forecaster.publish.alerts.facts import facts_of
from forecaster.publish.alerts.item import Item
from forecaster.publish.alerts.watch import Watch
from forecaster.publish.detail import DetailFiles
from forecaster.publish.edition import Edition
from forecaster.publish.mail.text import one_line
from forecaster.publish.properties import properties
from forecaster.risk.results import SiteDetail, SiteRisk
from forecaster.settings.setup import Setup
from forecaster.store.alerts import News
from forecaster.store.runs import Run, RunKind
from forecaster.words import full_date

# It has no run, files or past of its own.
_OF_A_LISTED_SITE = ("run", "weather", "history")
_WIDTH = 100


def edition_for(setup: Setup, kind: RunKind, as_of: datetime) -> Edition:
    return Edition(setup, Run(0, kind, as_of, as_of))


def place_file(edition: Edition, detail: SiteDetail, credits: Collection[str]) -> dict[str, Any]:
    """With the keys of a site's file."""
    file = DetailFiles(edition, {}).of_site(detail, properties(edition, detail.summary), "")
    for name in ("site", "region", "detail"):
        del file["properties"][name]
    own = {name: part for name, part in file.items() if name not in _OF_A_LISTED_SITE}
    return own | {"credits": _credited(detail.summary, credits)}


def place_lines(edition: Edition, result: SiteRisk, credits: Collection[str]) -> Iterator[str]:
    """All that an alert would say of each disease, the most urgent first."""
    config, site = edition.setup.config, result.site
    local, point = edition.run.as_of.astimezone(site.zone), f"{site.latitude:g}, {site.longitude:g}"
    where = site.name if site.name == point else f"{site.name} ({point})"
    yield f"{where}, as of {full_date(local.date())}, {local:%H:%M %Z}"
    if edition.simulated:
        yield "SIMULATED weather: not for decisions."
    if edition.replay:
        yield "A replay of the past, with no forecast."
    for risk in sorted(result.risks, key=lambda risk: risk.urgency(result.today)):
        watch = Watch.of(result, risk)
        item, level = Item(watch, News.REACHED, None), wording.level_word(risk.level).upper()
        level += " outlook" * risk.outlook + wording.caveats([risk])
        yield f"\n{risk.about.title} of {watch.crop}: {level}"
        if risk.level is Level.OFF_SEASON:
            paragraphs = [risk.reason, *risk.notes]
        else:
            facts = facts_of(watch, config.units == "us") | {"Record": risk.about.record}
            paragraphs = [f"{action_for(item)} {advice_on(item)}"]
            paragraphs += [f"{label}: {text}" for label, text in facts.items() if text]
        for text in filter(None, map(one_line, paragraphs)):
            yield textwrap.fill(text, _WIDTH, initial_indent="  ", subsequent_indent="    ")
    if credited := _credited(result, credits):
        yield f"\nWeather from {'; '.join(credited)}"


def _credited(result: SiteRisk, credits: Collection[str]) -> list[str]:
    return sorted({*credits, result.station.credit} - {""})
