"""A field that was sprayed, or seen past the stage for a spray, needs no more prompts."""

from collections.abc import Mapping, Sequence

from forecaster.models.levels import Level
from forecaster.publish.alerts.watch import Watch
from forecaster.publish.alerts.windows import held_window
from forecaster.risk.results import SiteRisk
from forecaster.store.alerts import History, News, Told


def settled_days(results: Sequence[SiteRisk]) -> dict[str, int]:
    """Today at each settled risk, by its key in a history."""
    watches = (Watch.of(result, r) for result in results for r in result.risks if r.settled)
    return {watch.key: watch.today for watch in watches}


def without_settled_levels(told: History, settled: Mapping[str, int]) -> History:
    """If the report is withdrawn or the spray wears off, any level is then news again."""
    return told | {key: _ended(told[key], settled[key]) for key in told if key in settled}


def _ended(history: Sequence[Told], today: int) -> tuple[Told, ...]:
    held = held_window([told for told in history if told.stands_on(today)])
    ended = []
    for told in history:
        if told.level == Level.OFF_SEASON or not told.stands_on(today):
            ended.append(told)
            continue
        ended.append(told._replace(until=today - 1))
        if told is held:
            # Its dates may yet need correcting.
            ended.append(told._replace(level=Level.OFF_SEASON))
    return tuple(ended)


def overtaken_window(watch: Watch, standing: Sequence[Told]) -> Told | None:
    """The window that she is waiting for, if the crop was seen past it before it was to open."""
    settled, held = watch.risk.settled, held_window(standing)
    if not settled or settled.by_spray or not held or held.deadline < watch.today:
        return None
    taken_back = News.CLOSED in (held.news, standing[-1].news)
    return held if settled.day.toordinal() < held.opens and not taken_back else None
