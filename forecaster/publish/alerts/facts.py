"""All that an alert says of a risk beside what to do."""

from datetime import timedelta
from itertools import groupby

from forecaster.diseases.risk import Risk
from forecaster.models.levels import Level
from forecaster.publish.alerts.watch import Watch
from forecaster.publish.alerts.wording import level_word
from forecaster.words import capitalised, day_and_month, percent

_DAYS_AHEAD = 7
GUIDE_LABELS = "Look for", "If found"


def facts_of(watch: Watch, us_units: bool) -> dict[str, str]:
    """By label. Some may be empty."""
    site, risk, guide = watch.result.site, watch.risk, watch.risk.about.guide
    # What is sprayed at a crop stage shows no symptom until it is too late.
    scouts = risk.level > Level.LOW and not risk.about.spray
    return {
        "Crop": watch.crop.capitalize() * (watch.crop != risk.about.crop),
        # Where a site stands for both wheat and maize, the variety is the wheat's.
        "Variety": site.variety * (watch.crop == site.crops[0]),
        "Risk": figure(risk),
        "Basis" if risk.about.dated_by and risk.value is not None else "Why": risk.reason,
        "Raised by": drivers(risk, us_units, raising=True),
        "Lowered by": drivers(risk, us_units, raising=False),
        _ahead_label(watch): levels_ahead(watch),
        **dict(zip(GUIDE_LABELS, (guide.look_for, guide.on_finding) * scouts, strict=False)),
        "Weather": weather(watch),
        "Note": " ".join(risk.notes),
    }


def figure(risk: Risk) -> str:
    if risk.value is None:
        return ""
    measure = risk.about.measure
    text = measure.phrase.format(risk.shown)
    if risk.interval:
        low, high = map(measure.text, risk.interval)
        text += f" (range {low} to {high})" * (low != high)
    if cuts := risk.cut_points:
        moderate, high = measure.limit(cuts.moderate), measure.limit(cuts.high)
        text += f". Moderate starts at {moderate} and high at {high}" * (cuts.moderate < cuts.high)
    return f"{text}."


def drivers(risk: Risk, us_units: bool, raising: bool) -> str:
    text = "; ".join(d.sentence(us_units) for d in risk.drivers if (d.effect > 0) == raising)
    return text and f"{capitalised(text)}."


def _ahead_label(watch: Watch) -> str:
    if not (dated_by := watch.risk.about.dated_by):
        return "Days ahead"
    return (
        "If it flowers later" if (watch.stage or dated_by) == "flowering" else "If it heads later"
    )


def levels_ahead(watch: Watch) -> str:
    if watch.risk.level < Level.LOW:
        return ""
    # Levels by the date of a crop stage are given only for dates later than the field's own.
    skipped = watch.days_off if watch.risk.about.dated_by else 0
    parts, first = [], watch.result.today + timedelta(1 + skipped)
    for level, days in groupby(watch.risk.ahead[skipped : skipped + _DAYS_AHEAD]):
        last = first + timedelta(len(list(days)) - 1)
        start = first.day if first.month == last.month else day_and_month(first)
        span = f"on {day_and_month(last)}" if first == last else f"{start} to {day_and_month(last)}"
        parts.append(f"{level_word(level)} {span}")
        first = last + timedelta(1)
    if not parts:
        return ""
    text = ", ".join(parts)
    return f"{capitalised(text)}."


def weather(watch: Watch) -> str:
    risk, station = watch.risk, watch.result.station.name
    if risk.forecast_share is None:
        return f"{station}." if station else ""
    shares = [
        f"{_share(risk.forecast_share)} forecast" if risk.forecast_share else "no forecast used"
    ]
    if risk.filled_share:
        shares.append(f"{_share(risk.filled_share)} filled in")
    text = ", ".join(shares)
    return f"{station}; {text}." if station else f"{capitalised(text)}."


def _share(share: float) -> str:
    if share < 0.01:
        return "under 1%"
    return "100%" if share >= 1 else percent(share)
