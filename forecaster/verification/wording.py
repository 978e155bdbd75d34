"""The season's findings in sentences, the same on the page and in the terminal."""

from pathlib import Path

from forecaster.training.labels import SYMPTOMS_AFTER, Unfit
from forecaster.verification.findings import OWN, PUBLISHED, Findings, Scorecard
from forecaster.verification.said import WARNING, Unsaid
from forecaster.verification.season import Result, Season
from forecaster.verification.tally import GROUPS_TO_COMPARE, Tally
from forecaster.words import counted

WHY_APART = {
    Unfit.SPRAYED: "The model gives the chance of an epidemic without a spray. A warning that led "
    "to a spray that worked would count as a false alarm, and nobody knows what these fields would "
    "have had.",
    Unfit.BARLEY_OR_DURUM: "The wheat model is only an approximation for them, and a severity of "
    "10% may not mean the same.",
    Unfit.UNRATED: "No severity, incidence or DON is on record. That does not mean no disease.",
    Unfit.NO_SEVERITY: "An epidemic is defined by severity, which cannot be worked out from these.",
    Unfit.NO_DATE: "Without a flowering date, a stage or a count, there is no telling which "
    "morning's level was the one to act on.",
    Unfit.RATED_EARLY: f"A low severity under {SYMPTOMS_AFTER.days} days after flowering does not "
    "rule out an epidemic, since symptoms take longer to show.",
    Unsaid.NO_RUN: "No nightly run scored them around flowering. What a backfill stored was never "
    "said to anyone.",
    Unsaid.OFF_SEASON: "The service then took them to flower at another time.",
    Unsaid.NO_DATA: "Too much weather was missing for a level. No data is never counted as low.",
    Unsaid.NO_BASELINE: "Too much weather was missing to trust the published model's low, and both "
    "models are counted on the same fields.",
}


def warnings_of(season: Season) -> list[str]:
    """What must be known before any figure is read."""
    lines = []
    if season.simulated:
        lines.append("The weather is simulated, so nothing here is a record of real fields.")
    if season.replayed:
        lines.append(
            "These nights were replayed afterwards, with no forecast. Nobody was told these levels."
        )
    return lines


def headline(findings: Findings) -> str:
    if not findings.season.has_small_grain:
        return "No field is a small grain, and only head blight's hits and misses are counted."
    if (card := findings.said) is None:
        return "No field can be counted as a hit, a miss or a false alarm of head blight."
    own, published = (_results(card.tallies[WARNING][name]) for name in (OWN, PUBLISHED))
    return (
        f"Head blight in {counted(card.fields, 'field')} of unsprayed wheat: {own}. "
        f"The published model: {published}."
    )


def _results(tally: Tally) -> str:
    plural = {Result.MISS: "misses"}
    return ", ".join(counted(tally.counts[r], r.value, plural.get(r, "")) for r in Result)


def standing(card: Scorecard) -> str:
    """Whether the fields can tell the two models apart."""
    if card.skill is None:
        with_one, without = card.groups_by_outcome
        return (
            "These fields are too few to say which model is better. Those that share a station and "
            f"a week of flowering count as one group. It takes {GROUPS_TO_COMPARE} groups with an "
            f"epidemic and {GROUPS_TO_COMPARE} without, and there are {with_one} and {without}."
        )
    difference = card.skill.difference
    if difference.low <= 0 <= difference.high:
        return "These fields do not tell the two models apart."
    word = "better" if difference.low > 0 else "worse"
    return (
        f"This service ranked these fields {word} than the published model did. That is one "
        "season, and the next may differ."
    )


def remarks(findings: Findings) -> list[str]:
    season, card = findings.season, findings.said
    lines = [standing(card)] if card else []
    if count := findings.unwarned_epidemics:
        lines.append(
            f"{counted(count, 'epidemic')} came in unsprayed wheat that had no level at flowering, "
            "and so no warning then."
        )
    if count := sum(record.loosely_dated for record in findings.counted):
        lines.append(
            f"For {count:,} of the counted fields the flowering date is a loose estimate, so the "
            "wrong morning may have been taken. `train` leaves them out."
        )
    if count := sum(record.field.from_risks for record in season.records):
        lines.append(
            f"For {counted(count, 'field')} the season was not kept at the time, so the facts are "
            "those stored with the risks. A spray is known only if a table now gives it."
        )
    version = season.parameters.model.version
    if count := sum(said.row.model_version != version for said, _ in findings.pairs):
        lines.append(
            f"For {counted(count, 'field')} the nights used another model than hindsight does "
            f"({version}), so not all of the difference is the weather's."
        )
    return lines


def summary_of(findings: Findings, table: Path, page: Path) -> str:
    season = findings.season
    apart = [f"  {why}: {len(records):,}" for why, records in findings.apart.items()]
    parts = [
        warnings_of(season),
        [headline(findings), *remarks(findings)],
        ["Set apart:", *apart] if apart else [],
        [
            f"Wrote {counted(len(season.records), 'field')} of {season.year} to {table}",
            f"The page is {page}",
            "Both include private sites.",
        ],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)
