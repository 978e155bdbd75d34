"""What holds for every file that one run publishes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Annotated, Any, Final, Literal

from typing_extensions import TypedDict

from forecaster.diseases.about import About
from forecaster.diseases.feed_types import says, typed_dict
from forecaster.diseases.protocol import Disease
from forecaster.diseases.risk import Risk
from forecaster.models.levels import Level
from forecaster.risk.results import SiteRisk
from forecaster.settings.notes import Note
from forecaster.settings.setup import Setup
from forecaster.store.runs import Run, RunKind

VERSION: Final = 1
Simulated = Annotated[bool, says("The weather is made up")]
Replay = Annotated[bool, says("A past date, scored afterwards")]


class Stamp(TypedDict):
    version: Literal[1]
    run: int
    as_of: Annotated[datetime, says("The moment that the results are for")]
    simulated: Simulated
    replay: Replay


class Header(Stamp):
    updated: Annotated[datetime, says("When the run started")]
    title: str
    credits: list[str]
    diseases: list[dict[str, Any]]
    notes: list[Note]


@dataclass(frozen=True)
class Edition:
    setup: Setup
    run: Run

    @property
    def simulated(self) -> bool:
        return self.setup.config.simulated or self.run.kind is RunKind.DEMO

    @property
    def replay(self) -> bool:
        return self.run.kind in (RunKind.REPLAY, RunKind.BACKFILL)

    @cached_property
    def stamp(self) -> Stamp:
        """The keys that open every JSON file."""
        return {
            "version": VERSION,
            "run": self.run.id,
            "as_of": self.run.as_of,
            "simulated": self.simulated,
            "replay": self.replay,
        }

    def header(
        self, public: Sequence[SiteRisk], credits: Collection[str], grid_day: date | None = None
    ) -> Header:
        """All that is said of the run as a whole. `grid_day` is today on the grid, if any."""
        credited = {*credits, *(result.station.credit for result in public)}
        return {
            **self.stamp,
            "updated": self.run.started_at,
            "title": self.setup.config.title,
            "credits": sorted(credited - {""}),
            "diseases": list(map(_described, self.diseases)),
            "notes": self.notes_for(public, grid_day),
        }

    def risks_of(self, result: SiteRisk) -> list[Risk]:
        """One for every disease, also for those that the site does not get."""
        found, grows = {risk.disease: risk for risk in result.risks}, result.site.grows
        return [
            found.get(key) or absent[grows(absent[0].about.crop)]
            for key, absent in self._not_scored.items()
        ]

    @cached_property
    def diseases(self) -> list[About]:
        return [disease.about for disease in self.setup.diseases]

    @cached_property
    def _not_scored(self) -> dict[str, list[Risk]]:
        """For a site without the crop, and for one in another region."""
        return {
            about.key: [
                Risk(about, Level.OFF_SEASON, reason)
                for reason in (
                    f"This site has no {about.crop}.",
                    "It is not scored in this country.",
                )
            ]
            for about in self.diseases
        }

    def notes_for(self, results: Iterable[SiteRisk], grid_day: date | None = None) -> list[Note]:
        places = {(result.site.region, result.today): result for result in results}.values()
        return [
            note
            for note in self.setup.notes
            if any(note.applies_to(result.site, result.today) for result in places)
            or (grid_day and not note.region and note.date <= grid_day <= note.expires)
        ]


def _described(about: About) -> dict[str, Any]:
    names = {"key": about.key, "name": about.name, "crop": about.crop}
    return {**names, "measure": about.measure.key, "model_version": about.version, **about.figures}


def described_type(disease: Disease) -> Any:
    names = dict.fromkeys(("key", "name", "crop", "model_version"), str)
    keys = {**names, "measure": Literal[disease.about.measure.key]}
    return typed_dict(f"{disease.about.key}_model", keys | disease.figures_type.__annotations__)
