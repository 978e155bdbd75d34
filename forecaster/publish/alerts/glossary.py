"""The words of a digest that a grower may not know. Each is explained once, at its end."""

from collections.abc import Sequence

from forecaster.publish.alerts.watch import Watch

_OUTLOOK = (
    "The risk for another date than the field's own, which is unknown or beyond the forecast."
)
_NO_FORECAST = "The coming days' weather was not used, so the level is less certain."


def terms_used(watches: Sequence[Watch], facts: str) -> dict[str, str]:
    """For the risks that a digest names, and the `facts` that it gives of them."""
    terms: dict[str, str] = {}
    for about, stage in dict.fromkeys((watch.risk.about, watch.stage) for watch in watches):
        if about.spray and stage in about.spray.stages:
            terms[stage] = about.spray.stages[stage]
        terms |= {term: text for term, text in about.terms.items() if term in facts}
    risks = [watch.risk for watch in watches if not watch.is_closed]
    if any(risk.outlook for risk in risks):
        terms["outlook"] = _OUTLOOK
    if any("no forecast" in risk.caveats for risk in risks):
        terms["no forecast"] = _NO_FORECAST
    return {term.capitalize(): text for term, text in terms.items()}
