"""Whether to use a new model, in plain words."""

from dataclasses import dataclass

from forecaster.training.contest import BASELINE, SHIPPED, Contest, Match, Standing


@dataclass(frozen=True)
class Verdict:
    standing: Standing | None
    """Against the shipped model; None if there is no fair comparison."""
    headline: str
    reasons: list[str]


def reach(days: int) -> str:
    """A horizon's name."""
    return f"day {days:+d}" if days else "day 0"


def verdict_of(contests: list[Contest], is_shipped: bool) -> Verdict:
    """Only horizons that can warn in time count, and the worst of them decides."""
    timely = [contest for contest in contests if not contest.horizon.retrospective]
    reasons = [
        _sentence(contest.horizon.days, rival, match)
        for rival in ((BASELINE,) if is_shipped else (SHIPPED, BASELINE))
        for contest in timely
        if (match := contest.matches.get(rival))
    ]
    if is_shipped:
        return Verdict(Standing.SAME, "This is the shipped model, rebuilt exactly.", reasons)
    standing, headline = _against_shipped(
        [c.matches[SHIPPED] for c in timely if SHIPPED in c.matches]
    )
    if behind := [
        reach(c.horizon.days)
        for c in timely
        if BASELINE in c.matches and c.matches[BASELINE].standing is Standing.WORSE
    ]:
        headline += f" It is worse than the published baseline at {' and '.join(behind)}."
    return Verdict(standing, headline, reasons)


def _against_shipped(matches: list[Match]) -> tuple[Standing | None, str]:
    standings = {match.standing for match in matches}
    if not matches:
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
    if any(match.clear for match in matches):
        return Standing.BETTER, "The new model is better than the shipped one on these trials."
    return Standing.BETTER, "The new model is ahead of the shipped one, but that may be chance."


def _sentence(days: int, rival: str, match: Match) -> str:
    gap = match.difference
    how = {
        Standing.SAME: "the same as",
        Standing.MIXED: "partly better and partly worse than",
    }.get(match.standing, f"{'clearly ' * match.clear}{match.standing} than")
    auc = f"AUC {gap.auc.value:+z.3f}, " * match.by_auc
    doubt = match.standing in (Standing.BETTER, Standing.WORSE) and not match.clear
    return (
        f"At {reach(days)} it is {how} the {rival}{', though that may be chance' * doubt}: "
        f"{auc}Brier score {gap.brier.value:+z.3f}, on {gap.trials} trials."
    )
