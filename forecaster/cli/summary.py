"""What a run prints."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from rich import box
from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from forecaster.cli.grid_summary import grid_lines, grid_warnings
from forecaster.cli.output import unescaped, visible
from forecaster.cli.warnings import warn_and_fail, warn_of_some
from forecaster.diseases.about import About
from forecaster.diseases.dates import last_season_notes
from forecaster.diseases.risk import Risk
from forecaster.models.levels import Level
from forecaster.nightly.pipeline import Outcome
from forecaster.publish.alerts.wording import high_from
from forecaster.risk.assess import distance_note
from forecaster.risk.results import SiteRisk
from forecaster.risk.site import Site
from forecaster.settings.setup import Setup
from forecaster.store.folder import DataFolder
from forecaster.store.runs import RunKind

MOST_SITES = 60
_PIPED_WIDTH = 200
_STYLES = {Level.HIGH: "bold red", Level.MODERATE: "yellow", Level.LOW: "green"}


class _Console(Console):
    """Its own colours reach the terminal, but no escape in what it is given to print."""

    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterable[Segment]:
        for segment in super().render(renderable, options):
            yield segment._replace(text=visible(segment.text))


def report(setup: Setup, folder: DataFolder, outcome: Outcome) -> None:
    """Print the result, then the warnings. Exits with 1 if anything failed."""
    console = _Console(file=unescaped(sys.stdout), highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    diseases = [disease.about for disease in setup.diseases]
    scored = (result for result in outcome.results if result.risks)
    results = sorted(scored, key=lambda site: min(r.urgency(site.today) for r in site.risks))

    kind = "Replay" if outcome.run.kind is RunKind.REPLAY else "Risk"
    simulated = ", on SIMULATED weather: not for decisions" if setup.config.simulated else ""
    console.print(f"{kind} as of {outcome.run.as_of:%Y-%m-%d %H:%M} UTC{simulated}", style="bold")
    for table in _tables(diseases, results[:MOST_SITES]):
        console.print(table)
    if len(results) > MOST_SITES:
        console.print(f"These are the {MOST_SITES} most urgent of {len(results):,} sites.")
    for line in (*_counts(diseases, results), *grid_lines(diseases, outcome.grid)):
        console.print(line)
    console.print(f"Map and feed: {folder.site}", soft_wrap=True)
    if outcome.alerts.written:
        console.print(f"Alerts written to {folder.mail}: {outcome.alerts.written}", soft_wrap=True)
    else:
        console.print(f"Alerts sent: {outcome.alerts.sent}")

    warn_of_some(
        f"{result.site.id}: {note}"
        for result in outcome.results
        for note in last_season_notes(result.site, result.today, setup.diseases)
        + distance_note(result.site, result.station)
    )
    warn_of_some(
        f"{result.site.id}: no data for {risk.about.name}. {risk.reason}"
        for result in outcome.results
        for risk in result.risks
        if risk.level is Level.NO_DATA
    )
    warn_of_some(grid_warnings(outcome.grid))
    warn_and_fail(outcome.faults)


def _counts(diseases: Sequence[About], results: Sequence[SiteRisk]) -> Iterator[str]:
    levels: dict[str, Counter[Level]] = defaultdict(Counter)
    for risk in (risk for result in results for risk in result.risks):
        levels[risk.disease][risk.level] += 1
    resting = [about for about in diseases if set(levels[about.key]) == {Level.OFF_SEASON}]
    for about in diseases:
        if (found := levels[about.key]) and about not in resting:
            counts = (f"{found[level]:,} {level.label}" for level in sorted(found, reverse=True))
            yield f"{about.name}: {', '.join(counts)}"
    if resting:
        yield f"Off season at every site: {'; '.join(about.name for about in resting)}"


def _tables(diseases: Sequence[About], results: Sequence[SiteRisk]) -> Iterator[Table]:
    """One for each crop, with its diseases that are in season; in winter, with its first."""
    is_winter = all(r.level is Level.OFF_SEASON for result in results for r in result.risks)
    for crop in dict.fromkeys(about.crop for about in diseases):
        own = [[risk for risk in result.risks if risk.about.crop == crop] for result in results]
        rows = [(result, risks) for result, risks in zip(results, own, strict=True) if risks]
        rows.sort(key=lambda row: min(risk.urgency(row[0].today) for risk in row[1]))
        keys = {risk.disease for risks in own for risk in risks if risk.level > Level.OFF_SEASON}
        if keys or (rows and is_winter):
            shown = [about for about in diseases if about.key in keys] or [rows[0][1][0].about]
            yield _table(crop, shown, [result for result, _ in rows])


def _table(crop: str, diseases: Sequence[About], results: Sequence[SiteRisk]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column(Text(crop.capitalize()), overflow="fold")
    for about in diseases:
        table.add_column(Text(about.name))
        if about.spray:
            table.add_column(Text(about.spray.stage.capitalize()))
    for result in results:
        risks = {risk.disease: risk for risk in result.risks}
        cells = [_site(result.site)]
        for about in diseases:
            cells.append(_level(risks.get(about.key), result.today))
            if about.spray:
                cells.append(Text(_window(risks.get(about.key), result.today)))
        table.add_row(*cells)
    return table


def _site(site: Site) -> Text:
    """The id, and the name too where the id does not spell it."""
    own, name = (re.sub(r"[\W_]", "", text.casefold()) for text in (site.id, site.name))
    spelt = not name or (own in name and not own.isdigit())
    # Spelt out before the column is measured, or the end of the name would be cut off.
    return Text(visible(" ".join((site.id if spelt else f"{site.id} {site.name}").split())))


def _level(risk: Risk | None, today: date) -> Text:
    if risk is None:
        return Text()
    text = Text(risk.level.label, style=_STYLES.get(risk.level, "dim"))
    if risk.value is not None:
        text.append(f" {risk.shown}")
    if risk.interval:
        text.append(f" ({'-'.join(map(risk.about.measure.text, risk.interval))})")
    if risk.caveats:
        text.append(f", {', '.join(risk.caveats)}")
    if risk.outlook and risk.scored_for:
        text.append(f", outlook for {risk.scored_for:%d %b}")
    if rise := high_from(risk, today):
        text.append(f", high on {rise:%d %b}", style=_STYLES[Level.HIGH])
    return text


def _window(risk: Risk | None, today: date) -> str:
    """The field's own date. That of an outlook stands with the level, as on the map."""
    if risk is None:
        return ""
    if (window := risk.window) is None:
        return "no date" * (risk.level is not Level.OFF_SEASON)
    about, doubt = ("about ", "probably ") if window.estimated_from else ("", "")
    closed = f", {doubt * (not risk.settled)}past spraying" if window.deadline < today else ""
    stage = window.stage and f" ({window.stage})"
    return f"{about}{window.opens:%d %b}{stage}{closed}"
