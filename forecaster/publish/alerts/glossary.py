"""The words of a digest that a grower may not know. Each is explained once, at its end."""

from collections.abc import Sequence

from forecaster.diseases.head_blight import terms as head_blight
from forecaster.diseases.head_blight.spraying import KEY
from forecaster.publish.alerts.watch import Watch

_OUTLOOK = (
    "The risk for another date than the field's own, which is unknown or beyond the forecast."
)
_NO_FORECAST = "The coming days' weather was not used, so the level is less certain."


def terms_used(watches: Sequence[Watch], facts: str) -> dict[str, str]:
    """For the risks that a digest names, and the `facts` that it gives of them."""
    terms: dict[str, str] = {}
    if stages := {watch.stage for watch in watches if watch.risk.disease == KEY}:
        terms |= {term: text for term, text in head_blight.STAGES.items() if term in stages}
        terms |= {term: text for term, text in head_blight.TERMS.items() if term in facts}
    risks = [watch.risk for watch in watches if not watch.is_closed]
    if any(risk.outlook for risk in risks):
        terms["outlook"] = _OUTLOOK
    if any("no forecast" in risk.caveats for risk in risks):
        terms["no forecast"] = _NO_FORECAST
    return {term.capitalize(): text for term, text in terms.items()}
