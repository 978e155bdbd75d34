"""The sentences of a digest."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby

from forecaster.diseases.about import Spray
from forecaster.diseases.risk import Risk
from forecaster.models.levels import Level
from forecaster.publish.alerts.rules import Item, gives_window
from forecaster.publish.alerts.watch import EARLY_DAYS, Watch
from forecaster.store.alerts import News, Told
from forecaster.words import counted, day_and_month, percent

_DAYS_AHEAD = 7
_NO_SPRAY = "The weather does not call for a spray at present."
GUIDE_LABELS = "Look for", "If found"


def level_word(level: int) -> str:
    return Level(level).label.replace("_", " ")


def caveats(risks: Iterable[Risk]) -> str:
    """What goes straight after a level, as in " (no forecast)"."""
    words = ", ".join(dict.fromkeys(caveat for risk in risks for caveat in risk.caveats))
    return words and f" ({words})"


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def high_from(risk: Risk, today: date) -> date | None:
    """The day on which a lower risk is forecast to be high.

    Where levels are by the date of a crop stage, later ones are not this field's future.
    """
    may_rise = Level.LOW <= risk.level < Level.HIGH and not (risk.about.dated_by or risk.settled)
    if not may_rise or Level.HIGH not in risk.ahead:
        return None
    return today + timedelta(1 + risk.ahead.index(Level.HIGH))


def change(item: Item) -> str:
    parts = [_window_change(item.watch, item.replaces)] if item.replaces else []
    if item.news not in (News.MOVED, News.CLOSED, News.WITHDRAWN):
        parts.append(_level_change(item))
    return " ".join(parts)


def _window_change(watch: Watch, told: Told) -> str:
    alert = f"the alert of {_day(told.day)}"
    stage = watch.stage
    opens = f"{_about(watch)}{_day(watch.opens)}" if watch.opens else ""
    if not told.deadline:
        return f"{stage.capitalize()} is now put at {opens}; {alert} had no date for this field."
    if told.news == News.CLOSED:
        taken_back = f"The spray window has not closed, though {alert} said so."
    elif told.opening_only:
        taken_back = f"The date of about {_day(told.opens)}, in {alert}, no longer holds."
    else:
        taken_back = f"The spray deadline of {_day(told.deadline)}, in {alert}, no longer holds."
    if watch.risk.settled:
        return f"The crop is further on than expected. {taken_back}"
    if not watch.opens:
        return f"This field no longer has a {stage} date. {taken_back}"
    if told.opening_only and told.news != News.CLOSED:
        earlier = f"about {_day(told.opens)}"
        return f"{stage.capitalize()} is now put at {opens}; {alert} said {earlier}."
    if watch.opens == told.opens:
        return taken_back
    moved = f"{stage.capitalize()} has moved from {_day(told.opens)} to {opens}."
    return moved if watch.deadline == told.deadline else f"{moved} {taken_back}"


def _level_change(item: Item) -> str:
    watch, before = item.watch, item.before
    now = level_word(watch.risk.level) + caveats([watch.risk])
    if item.news is News.NO_DATA and (before is None or before.level < Level.LOW):
        if before and before.level == Level.NO_DATA:
            return f"The risk still cannot be worked out, as on {_day(before.day)}."
        return "The risk cannot be worked out."
    if before is None:
        if watch.risk.outlook:
            return f"New: the outlook is {now}."
        if watch.opens > watch.today:
            kind = "New" if watch.risk.level is Level.LOW else "Early warning"
            return f"{kind}: the risk at {watch.stage} is expected to be {now}."
        return f"New: the risk is {now}."
    earlier = f"{level_word(before.level)} in the alert of {_day(before.day)}"
    kind = "outlook" if watch.risk.outlook else "risk"
    stage = watch.stage.capitalize() + (" is due" if watch.today <= watch.opens else " has begun")
    match item.news:
        case News.NO_DATA:
            return f"The risk can no longer be worked out. It was {earlier}."
        case News.RENEWED:
            return f"The weather has favoured it again since the alert of {_day(before.day)}."
        case News.RESUMED:
            return f"Data are back since the alert of {_day(before.day)}: the {kind} is {now}."
        case News.REMINDER:
            when = f"in {_about(watch)}{counted(watch.days_off, 'day')}"
            return f"Reminder: {watch.stage} is expected {when}, and the {kind} is {now}."
        case News.CONFIRMED if before.level == watch.risk.level:
            return f"{stage}, and the {kind} is still {now}, as on {_day(before.day)}."
        case News.CONFIRMED if before.level < watch.risk.level:
            return f"{stage}, and the {kind} is up from {earlier}."
        case News.CONFIRMED | News.EASED:
            return f"{stage}, and the {kind} is now {now}, down from {earlier}."
        case _:
            return f"Up from {earlier}."


def action(item: Item) -> str:
    """What to do, and by when."""
    watch, level = item.watch, item.watch.risk.level
    if watch.risk.settled:
        return watch.risk.settled.text
    if (spray := watch.risk.about.spray) is None:
        return watch.risk.about.advice.by_level[level]
    if not watch.opens:
        if not gives_window(item):
            return _NO_SPRAY
        return "Check the growth stage: without it, no last day to spray can be given."
    last_day = _about(watch) + _weekday(watch.deadline)
    if watch.is_closed:
        return f"{_too_late(watch, spray)}: the last day was {last_day}."
    no_spray = f"{_NO_SPRAY} " * (level is Level.LOW)
    if not gives_window(item):
        return no_spray.strip()
    deadline = f"Last day to spray: {last_day}"
    if watch.opens > watch.today:
        when = f"{_about(watch) or 'on '}{_weekday(watch.opens)}"
        expected = f"{watch.stage.capitalize()} is expected {when}; a spray works from then."
        if item.opening_only:
            return no_spray + expected
        book = "Book an applicator now" + ", in case you spray" * (level is not Level.HIGH)
        return f"{no_spray}{f'{book}. ' * item.books}{expected} {deadline}."
    left = watch.deadline - watch.today
    time_left = f"{_about(watch)}{counted(left, 'day')} left" if left else "today"
    return f"{no_spray}{deadline} ({time_left})."


def advice(item: Item) -> str:
    watch, level = item.watch, item.watch.risk.level
    if watch.is_closed or watch.risk.settled or level is Level.OFF_SEASON:
        return ""
    if level is Level.NO_DATA:
        warned = item.before and item.before.level > Level.LOW
        guide = "the last level and " * bool(warned and not item.replaces)
        return f"No data does not mean low risk: go by {guide}your own weather."
    if (spray := watch.risk.about.spray) is None or level is Level.LOW:
        rise = high_from(watch.risk, watch.result.today)
        return f"It is forecast to rise to high on {_weekday(rise.toordinal())}." if rise else ""
    if not watch.opens:
        verb = "consider" if level is Level.HIGH else "weigh"
        return f"Only if {_spray_time(watch, spray)}, {verb} a fungicide."
    if item.opening_only:
        return "The date and the level may change. If the risk holds, a reminder will follow."
    if watch.days_off >= EARLY_DAYS:
        return f"The level may change before {watch.stage}."
    if level is Level.HIGH and watch.opens >= watch.today:
        return f"Consider a fungicide at {'early ' * (watch.stage == spray.stage)}{watch.stage}."
    if level is Level.HIGH:
        return f"Consider a fungicide, if none has been applied since {watch.stage} began."
    return f"Weigh a fungicide against {spray.weighed_against}."


def advice_by_day(watch: Watch) -> dict[date, str]:
    """What an alert would advise on a spray window: today, and from each day that changes it.

    A page that is read days after its run then needs no rule of its own.
    """
    spray = watch.risk.about.spray
    if spray is None or watch.risk.level is Level.OFF_SEASON:
        return {}
    turns = watch.opens - EARLY_DAYS + 1, watch.opens + 1, watch.deadline + 1
    first_days = {_advice_alone(watch, spray): watch.today}
    for day in sorted(turn for turn in turns if turn > watch.today):
        first_days.setdefault(_advice_alone(replace(watch, today=day), spray), day)
    return {date.fromordinal(day): text for text, day in first_days.items() if text}


def advice_key(watch: Watch) -> object:
    """All that `advice_by_day` depends on."""
    risk = watch.risk
    standing = risk.level, risk.window, risk.settled, risk.retrospective
    return risk.about.key, watch.crop, watch.stage, watch.today, standing


def _advice_alone(watch: Watch, spray: Spray) -> str:
    """Without the window's dates."""
    if watch.risk.settled:
        return watch.risk.settled.text
    if watch.is_closed:
        return f"{_too_late(watch, spray)}."
    if watch.risk.retrospective:
        return ""
    return _NO_SPRAY if watch.risk.level is Level.LOW else advice(Item(watch, News.REACHED, None))


def _too_late(watch: Watch, spray: Spray) -> str:
    return f"It is {'probably ' * bool(_about(watch))}too late to spray for {spray.against}"


def _spray_time(watch: Watch, spray: Spray) -> str:
    return spray.when if watch.stage == spray.stage else f"the {watch.crop} is at {watch.stage}"


def brief_action(item: Item, earliest: bool = False, short: bool = False) -> str:
    """For a subject or a list. `earliest` if it stands for sites with later dates too."""
    watch, level, corrects = item.watch, item.watch.risk.level, item.corrects
    if watch.is_closed:
        return f"{'probably ' * bool(_about(watch))}too late to spray"
    if level is Level.LOW and not corrects and (day := high_from(watch.risk, watch.result.today)):
        return f"forecast high on {day_and_month(day)}"
    if not corrects and (level is Level.LOW or (level is Level.NO_DATA and not watch.opens)):
        return ""
    if watch.risk.about.spray is None:
        return watch.risk.about.advice.brief
    if not watch.opens:
        if short:
            return "spray deadline withdrawn" if corrects else "check stage"
        return "spray deadline withdrawn, " * corrects + "check the growth stage"

    opens, deadline = (_about(watch) + _day(day) for day in (watch.opens, watch.deadline))
    if item.news is News.REMINDER and not item.changes_deadline:
        booking = "book spray" if short else "book an applicator"
        return f"{booking} {'from' if earliest else 'for'} {opens}"
    if item.opening_only or (watch.days_off and not item.changes_deadline):
        return f"{watch.stage} {'now ' * corrects}{'from ' * earliest}{opens}"
    if short and item.changes_deadline:
        return f"new deadline {deadline}"
    label = "first spray deadline" if earliest else "last day to spray"
    if short:
        label = "first deadline" if earliest else "spray until"
    return f"{label} {deadline}{' (changed)' * item.changes_deadline}"


def _about(watch: Watch) -> str:
    return "about " if watch.risk.window and watch.risk.window.estimated_from else ""


def facts(watch: Watch, us_units: bool) -> dict[str, str]:
    """All that is said of a risk beside what to do, by label. Some may be empty."""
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
    return text and f"{text[0].upper()}{text[1:]}."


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
    return f"{text[0].upper()}{text[1:]}."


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
    if share < 0.01:
        return "under 1%"
    return "100%" if share >= 1 else percent(share)


def _day(ordinal: int) -> str:
    return day_and_month(date.fromordinal(ordinal))


def _weekday(ordinal: int) -> str:
    return f"{date.fromordinal(ordinal):%A} {_day(ordinal)}"
