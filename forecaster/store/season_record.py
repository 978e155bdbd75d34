"""What is known of a field in one season, and what a later sheet may change of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from forecaster.crops import HARVESTED, SMALL_GRAINS, Rating, ScoutingVisit, Spraying, StageReport
from forecaster.diseases.head_blight.wheat import SCORED_AFTER_FLOWERING
from forecaster.risk.crop_year import (
    last_growing_day,
    season_of,
    seasons_named,
    seasons_of_dates,
    with_reports_of,
)
from forecaster.risk.site import Site

Observation = ScoutingVisit | StageReport | Spraying | Rating

_REPORTS = {"scouting": ScoutingVisit, "stages": StageReport, "sprays": Spraying, "ratings": Rating}
# No label allows a shorter interval, so a date that moves by less was corrected.
_SPRAYED_AGAIN_AFTER = timedelta(5)
# What is cleared this long afterwards was tidied away, and not wrong.
_TIDIED_AFTER = timedelta(21)


@dataclass(frozen=True, slots=True)
class SeasonRecord:
    season: int
    facts: Site
    """Its row as it was written, even with another season's dates, but with no reports."""
    listed: tuple[Observation, ...]
    """The season's reports that the sheets had when they were last read."""
    kept: tuple[Observation, ...] = ()
    """Those that they no longer have."""
    assumed: bool = False
    """The facts were first read when the season was over."""

    @classmethod
    def of(cls, site: Site, season: int, assumed: bool = False) -> "SeasonRecord":
        facts = _with(replace(site, row=0), ())
        return cls(season, facts, _observations(with_reports_of(site, season)), (), assumed)

    @property
    def site(self) -> Site:
        if not (self.kept or self.listed):
            return self.facts
        return _with(self.facts, sorted((*self.kept, *self.listed), key=lambda seen: seen.day))

    def is_over(self, today: date) -> bool:
        return today > last_growing_day(self.site, self.season)

    def is_open_to(self, row: Site, today: date, phoned: Sequence[StageReport]) -> bool:
        """Whether a change in the row is a correction, and not the next crop."""
        if self.season != season_of(row, today):
            return self.season > season_of(row, today) and self.season in seasons_named(row)
        stages = self.site.stages
        # While the table still has this crop, a harvest that it no longer has was an error.
        still_listed = any(seen in row.stages for seen in stages)
        stages = (*(() if still_listed else stages), *self._stages_in(row), *phoned)
        over = today > last_growing_day(replace(self.facts, stages=stages), self.season)
        return not (over or self.is_followed_by(row, today))

    def is_followed_by(self, row: Site, today: date) -> bool:
        """Whether the row's dates show that it is of a later crop."""
        now, before = seasons_of_dates(row), seasons_of_dates(self.facts)
        if any(season > self.season for season in now.values()):
            return True
        flowered = self.facts.flowering if before.get("flowering") == self.season else None
        if flowered and "flowering" not in now and today > flowered + SCORED_AFTER_FLOWERING:
            return True
        # Soybean may follow wheat in the same summer.
        last_seen = max((seen.day for seen in self.site.stages), default=flowered)
        second_crop = self.facts.crop in SMALL_GRAINS and row.crop not in (None, *SMALL_GRAINS)
        return bool(second_crop and last_seen and row.planting and row.planting > last_seen)

    def corrected(self, row: Site, today: date, ratings_stand: bool) -> "SeasonRecord":
        """In season the sheets are right, but the sites file has room for only the last spray."""
        new = SeasonRecord.of(row, self.season)
        kept = [*self.kept, *self._overwritten_spray(row, today)]
        kept += self._cleared_out(new, today, ratings_stand)
        added = [seen for seen in new.listed if seen not in self.listed]
        kept = [seen for seen in kept if not any(_amends(each, seen) for each in added)]
        return replace(new, kept=tuple(seen for seen in kept if seen not in new.listed))

    def completed(self, row: Site, today: date, ratings_stand: bool) -> "SeasonRecord":
        """Afterwards they may add and correct its own dates and reports, and no more.

        With `ratings_stand` the table still has the season's ratings, so one that is gone was
        deleted on purpose.
        """
        same_crop = row.crop == self.facts.crop and not self.is_followed_by(row, today)
        dates: dict[str, Any] = {
            name: getattr(row, name)
            for name, season in seasons_of_dates(row).items()
            if season == self.season and same_crop
        }
        facts = replace(self.facts, **dates)
        reported = replace(_with(facts, _observations(row)), stages=self._stages_in(row))
        listed = _observations(with_reports_of(reported, self.season))
        added = [seen for seen in listed if seen not in self.listed]
        gone = [seen for seen in self.listed if seen not in listed]
        if same_crop and ratings_stand and all(isinstance(seen, Rating) for seen in gone):
            gone = []
        gone = [seen for seen in gone if not any(_redates(new, seen) for new in added)]
        kept = (seen for seen in (*self.kept, *gone) if not any(_amends(n, seen) for n in added))
        return replace(self, facts=facts, listed=listed, kept=tuple(kept))

    def _stages_in(self, row: Site) -> tuple[StageReport, ...]:
        """A word is read as a stage of whatever the row now grows. Only a harvest is any crop's."""
        crops = self.facts.crops
        return tuple(
            seen
            if seen.stage.crop in crops
            else StageReport(seen.day, replace(seen.stage, crop=crops[-1]))
            for seen in row.stages
            if seen.stage.crop in crops or seen.stage.first == HARVESTED
        )

    def _cleared_out(self, new: "SeasonRecord", today: date, stand: bool) -> list[Observation]:
        """Its rows of the scouting table, if all went at once, as when it is emptied."""
        in_cell = self.facts.last_sprayed and Spraying(self.facts.last_sprayed)
        rows = [seen for seen in self.listed if seen != in_cell]
        if not rows or any(seen in new.listed for seen in rows) or (stand and len(rows) == 1):
            return []
        if any(_amends(each, seen) or _redates(each, seen) for each in new.listed for seen in rows):
            return []
        is_old = today - min(seen.day for seen in rows) > _TIDIED_AFTER
        is_rated = not stand and any(isinstance(seen, Rating) for seen in rows)
        return rows if is_old or is_rated else []

    def _overwritten_spray(self, row: Site, today: date) -> list[Spraying]:
        """That of the sites file's cell, unless it was an error or a plan that was put off."""
        old, new = self.facts.last_sprayed, row.last_sprayed
        if old is None or old >= today or Spraying(old) not in self.listed:
            return []
        stands = new - old >= _SPRAYED_AGAIN_AFTER if new else today - old > _TIDIED_AFTER
        return [Spraying(old)] if stands else []


def _amends(new: Observation, old: Observation) -> bool:
    """Whether both tell of the same thing on the same day."""
    if isinstance(new, Rating) and isinstance(old, Rating):
        figures = (old.severity, new.severity), (old.incidence, new.incidence), (old.don, new.don)
        covered = all(now is not None for before, now in figures if before is not None)
        return covered and (new.day, new.diseases) == (old.day, old.diseases)
    return type(new) is type(old) and new.day == old.day


def _redates(new: Observation, old: Observation) -> bool:
    sprayed_again = isinstance(old, Spraying) and new.day - old.day >= _SPRAYED_AGAIN_AFTER
    return new == replace(old, day=new.day) and not sprayed_again


def _observations(site: Site) -> tuple[Observation, ...]:
    return (*site.scouting, *site.stages, *site.sprays, *site.ratings)


def _with(site: Site, reports: Collection[Observation]) -> Site:
    by_kind: dict[str, Any] = {
        name: tuple(seen for seen in reports if isinstance(seen, kind))
        for name, kind in _REPORTS.items()
    }
    return replace(site, **by_kind)
