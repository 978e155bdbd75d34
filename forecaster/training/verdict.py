"""Whether to use a new model, in plain words."""

from dataclasses import dataclass

from forecaster.training.comparison import BASELINE, SHIPPED, Comparison, Difference, Standing


@dataclass(frozen=True)
class Verdict:
    standing: Standing | None
    """Against the shipped model; None if there is no fair comparison."""
    headline: str
    reasons: list[str]


def horizon_name(days: int) -> str:
    return f"day {days:+d}" if days else "day 0"


def verdict_of(comparisons: list[Comparison], is_shipped: bool) -> Verdict:
    """Only horizons that can warn in time count, and the worst of them decides."""
    timely = [comparison for comparison in comparisons if not comparison.horizon.retrospective]
    reasons = [
        _sentence(comparison.horizon.days, other, difference)
        for other in ((BASELINE,) if is_shipped else (SHIPPED, BASELINE))
        for comparison in timely
        if (difference := comparison.differences.get(other))
    ]
    if is_shipped:
        return Verdict(Standing.SAME, "This is the shipped model, rebuilt exactly.", reasons)
    standing, headline = _against_shipped(
        [c.differences[SHIPPED] for c in timely if SHIPPED in c.differences]
    )
    if behind := [
        horizon_name(c.horizon.days)
        for c in timely
        if BASELINE in c.differences and c.differences[BASELINE].standing is Standing.WORSE
    ]:
        headline += f" It is worse than the published baseline at {' and '.join(behind)}."
    return Verdict(standing, headline, reasons)


def _against_shipped(differences: list[Difference]) -> tuple[Standing | None, str]:
    standings = {difference.standing for difference in differences}
    if not differences:
        return None, "The new model could not be compared fairly with the shipped one."
    if standings == {Standing.SAME}:
        return Standing.SAME, "The new model does as well as the shipped one, and no better."
    if Standing.WORSE in standings:
        where = " at one horizon" if standings != {Standing.WORSE} else ""
        return (
            Standing.WORSE,
            f"The new model is worse than the shipped one{where}. Do not switch to it.",
        )
    if Standing.MIXED in standings:
        return (
            Standing.MIXED,
            "The new model is better than the shipped one in part, and worse in part.",
        )
    if any(difference.clear for difference in differences):
        return Standing.BETTER, "The new model is better than the shipped one on these trials."
    return Standing.BETTER, "The new model is ahead of the shipped one, but that may be chance."


def _sentence(days: int, other: str, difference: Difference) -> str:
    gap = difference.skill
    how = {
        Standing.SAME: "the same as",
        Standing.MIXED: "partly better and partly worse than",
    }.get(difference.standing, f"{'clearly ' * difference.clear}{difference.standing} than")
    auc = f"AUC {gap.auc.value:+z.3f}, " * difference.by_auc
    doubt = difference.standing in (Standing.BETTER, Standing.WORSE) and not difference.clear
    return (
        f"At {horizon_name(days)} it is {how} the {other}{', though that may be chance' * doubt}: "
        f"{auc}Brier score {gap.brier.value:+z.3f}, on {gap.trials} trials."
    )
