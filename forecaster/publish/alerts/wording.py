"""The sentences of a digest."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import groupby

from forecaster.levels import Level
from forecaster.publish.alerts.rules import EARLY_DAYS, Item, Watch
from forecaster.risk.results import FhbFacts, Risk
from forecaster.store.alerts import News
from forecaster.words import day_and_month

_DAYS_AHEAD = 7


def level_word(level: int) -> str:
    return Level(level).label.replace("_", " ")


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def is_outlook(watch: Watch) -> bool:
    """The level is not for the site's own flowering date."""
    return watch.risk.fhb is not None and watch.risk.fhb.outlook


def last_spray_day(watch: Watch) -> date | None:
    """Only for a site with a flowering date of its own."""
    return watch.risk.fhb.last_spray_day if watch.risk.fhb and watch.flowering else None


def change(item: Item) -> str:
    watch, before = item.watch, item.before
    now = level_word(watch.risk.level)
    if before is None:
        if is_outlook(watch):
            return f"New: the outlook is {now}."
        if watch.flowering > watch.today:
            return f"Early warning: {now} risk is expected at flowering."
        return f"New: the risk is {now}."
    earlier = f"{level_word(before.level)} in the alert of {_day(before.day)}"
    kind = "outlook" if is_outlook(watch) else "risk"
    match item.news:
        case News.NO_DATA:
            return f"The risk can no longer be worked out. It was {earlier}."
        case News.RESUMED:
            return f"Data are back since the alert of {_day(before.day)}: the {kind} is {now}."
        case News.MOVED:
            return f"Flowering has moved from {_day(before.flowering)} to {_day(watch.flowering)}."
        case News.CONFIRMED if before.level == watch.risk.level:
            return f"Flowering is due, and the {kind} is still {now}, as on {_day(before.day)}."
        case News.CONFIRMED if before.level < watch.risk.level:
            return f"Flowering is due, and the {kind} is up from {earlier}."
        case News.CONFIRMED | News.EASED:
            return f"Flowering is due, and the {kind} is now {now}, down from {earlier}."
        case _:
            return f"Up from {earlier}."


def action(watch: Watch) -> str:
    """What to do, and by when."""
    level, facts = watch.risk.level, watch.risk.fhb
    if facts is None:
        if level is Level.LOW:
            return "Scout as usual."
        return "Scout the field." if level is Level.NO_DATA else "Scout the field for symptoms now."
    if facts.flowering is None or facts.last_spray_day is None:
        if level <= Level.LOW or facts.last_spray_day is None:
            return ""
        return (
            "Check the growth stage. For wheat that starts to flower today, the last day to "
            f"spray is {_weekday(facts.last_spray_day)}."
        )
    if level is Level.LOW:
        return "The weather does not call for a spray at present."
    left = (facts.last_spray_day - watch.result.today).days
    about = "about " if facts.flowering_range else ""
    deadline = f"Last day to spray: {about}{_weekday(facts.last_spray_day)}"
    if watch.flowering > watch.today:
        when = f"{about or 'on '}{_weekday(facts.flowering)}"
        return f"Flowering is expected {when}; a spray works from then. {deadline}."
    return f"{deadline} ({counted(left, 'day') + ' left' if left else 'today'})."


def advice(watch: Watch) -> str:
    level = watch.risk.level
    if level is Level.NO_DATA:
        return "No data does not mean low risk: go by the last level and your own weather."
    if watch.risk.fhb is None or level is Level.LOW:
        return ""
    if watch.flowering - watch.today >= EARLY_DAYS:
        return "The level may change before then."
    if level is Level.HIGH and not 0 < watch.flowering < watch.today:
        return "Consider a fungicide at early flowering."
    if level is Level.HIGH:
        return "Consider a fungicide, if none has been applied since flowering began."
    return "Weigh a fungicide against the cultivar, the crop's value and the coming weather."


def brief_action(watch: Watch, earliest: bool = False) -> str:
    """For a subject or a list. `earliest` if it stands for several sites with later dates."""
    level = watch.risk.level
    if level <= Level.LOW:
        return ""
    if watch.risk.fhb is None:
        return "scout now"
    if (last_day := last_spray_day(watch)) is None:
        return "check the growth stage"
    about = "about " if watch.risk.fhb.flowering_range else ""
    if watch.flowering > watch.today:
        return f"flowering {'from ' * earliest}{about}{_day(watch.flowering)}"
    label = "first spray deadline" if earliest else "last day to spray"
    return f"{label} {about}{day_and_month(last_day)}"


def _form(risk: Risk) -> str:
    return ".0%" if risk.fhb else ".1f"


def shown_value(risk: Risk) -> str:
    """With one more digit where rounding up would seem to reach a higher level, as on the map."""
    value, cuts, form = risk.value, risk.cut_points, _form(risk)
    if value is None:
        return ""
    text = f"{value:{form}}"
    if cuts and any(value < cut and f"{cut:{form}}" == text for cut in (cuts.moderate, cuts.high)):
        return f"{int(value * 1000) / 10:.1f}%" if risk.fhb else f"{int(value * 100) / 100:.2f}"
    return text


def figure(risk: Risk) -> str:
    if risk.value is None:
        return ""
    form, value = _form(risk), shown_value(risk)
    text = f"{value} chance of an epidemic" if risk.fhb else f"Infection index {value}"
    if risk.interval:
        low, high = (f"{end:{form}}" for end in risk.interval)
        text += f" (range {low} to {high})" * (low != high)
    if cuts := risk.cut_points:
        text += f". Moderate starts at {cuts.moderate:{form}} and high at {cuts.high:{form}}"
    return f"{text}."


def drivers(facts: FhbFacts | None, us_units: bool, raising: bool) -> str:
    found = (
        [d.sentence(us_units) for d in facts.drivers if (d.effect > 0) == raising] if facts else []
    )
    text = "; ".join(found)
    return text and f"{text[0].upper()}{text[1:]}."


def outlook(watch: Watch) -> str:
    if watch.risk.level is Level.NO_DATA:
        return ""
    parts, first = [], watch.result.today + timedelta(1)
    for level, days in groupby(watch.risk.ahead[:_DAYS_AHEAD]):
        last = first + timedelta(len(list(days)) - 1)
        start = first.day if first.month == last.month else day_and_month(first)
        span = f"on {day_and_month(last)}" if first == last else f"{start} to {day_and_month(last)}"
        parts.append(f"{level_word(level)} {span}")
        first = last + timedelta(1)
    if not parts:
        return ""
    text = ", ".join(parts)
    return f"By flowering date: {text}." if watch.risk.fhb else f"{text[0].upper()}{text[1:]}."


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
    return f"{station}; {text}." if station else f"{text[0].upper()}{text[1:]}."


def _share(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def _day(ordinal: int) -> str:
    return day_and_month(date.fromordinal(ordinal))


def _weekday(day: date) -> str:
    return f"{day:%A} {day_and_month(day)}"
