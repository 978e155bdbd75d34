"""What a season's records add up to, for the page and the terminal."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self

import numpy as np

from forecaster.models.levels import Level
from forecaster.training.labels import Unfit
from forecaster.verification.ratings import Rated
from forecaster.verification.said import WARNING, Unsaid, baseline_level
from forecaster.verification.season import FieldRecord, Season
from forecaster.verification.tally import (
    Skill,
    Tally,
    compare,
    groups_by_outcome,
    weather_groups,
)

OWN, PUBLISHED = "This service", "Published model"


@dataclass(frozen=True)
class Scorecard:
    """Two models on the same fields."""

    fields: int
    epidemics: int
    groups: int
    groups_by_outcome: tuple[int, int]
    tallies: Mapping[Level, Mapping[str, Tally]]
    """By the level from which a field counts as warned, then by model."""
    skill: Skill | None

    @classmethod
    def of(
        cls,
        records: Sequence[FieldRecord],
        answers: Sequence[tuple[Level, float | None, float | None]],
    ) -> Self | None:
        """Each answer is a level, its probability and the published model's."""
        if not records:
            return None
        levels, own, baseline = zip(*answers, strict=True)
        by_model = {OWN: np.array(levels), PUBLISHED: np.array(list(map(baseline_level, baseline)))}
        epidemic, groups = np.array([r.epidemic for r in records], bool), weather_groups(records)
        tallies = {
            level: {n: Tally.of(said >= level, epidemic, groups) for n, said in by_model.items()}
            for level in (WARNING, Level.HIGH)
        }
        counts = len(records), int(epidemic.sum()), int(groups.max()) + 1
        skill = compare(np.array(own), np.array(baseline), epidemic, groups)
        return cls(*counts, groups_by_outcome(epidemic, groups), tallies, skill)


@dataclass(frozen=True, slots=True)
class Spread:
    count: int
    median: float
    highest: float

    @classmethod
    def of(cls, figures: Iterable[float | None]) -> Self | None:
        known = [figure for figure in figures if figure is not None]
        return cls(len(known), median(known), max(known)) if known else None


@dataclass(frozen=True, slots=True)
class AtLevel:
    """What was found in the fields that had one level. None is no level at all."""

    level: Level | None
    fields: int
    epidemics: int
    severity: Spread | None
    incidence: Spread | None
    don: Spread | None


def by_level(fields: Iterable[tuple[Level | None, Rated]]) -> list[AtLevel]:
    """The highest first."""
    found = defaultdict(list)
    for level, rated in fields:
        found[level].append(rated)
    return [
        AtLevel(
            level,
            len(own),
            sum(bool(rated.epidemic) for rated in own),
            Spread.of(rated.severity for rated in own),
            Spread.of(rated.incidence for rated in own),
            Spread.of(rated.don for rated in own),
        )
        for level in (*reversed(Level), None)
        if (own := found[level])
    ]


@dataclass(frozen=True, slots=True)
class Gap:
    """What was said less what the observed weather gives, for fields said at one horizon."""

    horizon: int
    fields: int
    mean: float
    mean_absolute: float
    largest: float
    same_level: int
    too_low: int
    """Said to be low, where the observed weather gives a warning."""


class Findings:
    def __init__(self, season: Season) -> None:
        self.season, records = season, season.records
        self.counted = [record for record in records if record.result]
        self.said = Scorecard.of(
            self.counted,
            [(s.level, s.row.value, s.baseline) for r in self.counted if (s := r.said)],
        )
        scored = [r for r in records if not r.unfit and r.hindsight.value is not None]
        self.hindsight = Scorecard.of(
            scored, [(r.hindsight.level, r.hindsight.value, r.hindsight.baseline) for r in scored]
        )
        apart = defaultdict(list)
        for record in records:
            apart[record.set_apart].append(record)
        self.apart = {why: apart[why] for why in (*Unfit, *Unsaid) if apart[why]}
        self.pairs = [
            (said, record.hindsight)
            for record in records
            if (said := record.said) and None not in (said.row.value, record.hindsight.value)
        ]

    @property
    def unwarned_epidemics(self) -> int:
        """In unsprayed wheat that had no level at flowering. They are no misses, but nor hits."""
        silent = Unsaid.NO_RUN, Unsaid.OFF_SEASON, Unsaid.NO_DATA
        return sum(bool(record.epidemic) for why in silent for record in self.apart.get(why, ()))

    @property
    def gaps(self) -> list[Gap]:
        by_horizon = defaultdict(list)
        for said, hindsight in self.pairs:
            by_horizon[said.row.facts["horizon"]].append((said, hindsight))
        gaps = []
        for horizon, pairs in sorted(by_horizon.items(), reverse=True):
            apart = np.array([(s.row.value or 0) - (h.value or 0) for s, h in pairs])
            sizes = float(apart.mean()), float(abs(apart).mean()), float(abs(apart).max())
            same = sum(s.level is h.level for s, h in pairs)
            too_low = sum(s.level < WARNING <= h.level for s, h in pairs)
            gaps.append(Gap(horizon, len(pairs), *sizes, same, too_low))
        return gaps

    @staticmethod
    def by_said_level(records: Iterable[FieldRecord]) -> list[AtLevel]:
        return by_level((r.said.level if r.said else None, r.rated) for r in records)

    def of_disease(self, key: str, sprayed: bool) -> list[AtLevel]:
        own = (record.others[key] for record in self.season.records if key in record.others)
        return by_level((d.highest, d.rated) for d in own if bool(d.sprays) == sprayed)
