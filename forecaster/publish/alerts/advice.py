"""What to do about a risk, and by when."""

from dataclasses import replace
from datetime import date

from forecaster.diseases.about import Spray
from forecaster.models.levels import Level
from forecaster.publish.alerts.item import Item, gives_window
from forecaster.publish.alerts.watch import EARLY_DAYS, Watch
from forecaster.publish.alerts.wording import day_text, hedge, high_from, weekday_text
from forecaster.store.alerts import News
from forecaster.words import counted, day_and_month

_NO_SPRAY = "The weather does not call for a spray at present."


def action_for(item: Item) -> str:
    watch, level = item.watch, item.watch.risk.level
    if watch.risk.settled:
        return watch.risk.settled.text
    if (spray := watch.risk.about.spray) is None:
        return watch.risk.about.advice.by_level[level]
    if not watch.opens:
        if not gives_window(item):
            return _NO_SPRAY
        return "Check the growth stage: without it, no last day to spray can be given."
    last_day = hedge(watch) + weekday_text(watch.deadline)
    if watch.is_closed:
        return f"{_too_late(watch, spray)}: the last day was {last_day}."
    no_spray = f"{_NO_SPRAY} " * (level is Level.LOW)
    if not gives_window(item):
        return no_spray.strip()
    deadline = f"Last day to spray: {last_day}"
    if watch.opens > watch.today:
        when = f"{hedge(watch) or 'on '}{weekday_text(watch.opens)}"
        expected = f"{watch.stage.capitalize()} is expected {when}; a spray works from then."
        if item.opening_only:
            return no_spray + expected
        book = "Book an applicator now" + ", in case you spray" * (level is not Level.HIGH)
        return f"{no_spray}{f'{book}. ' * item.books}{expected} {deadline}."
    left = watch.deadline - watch.today
    time_left = f"{hedge(watch)}{counted(left, 'day')} left" if left else "today"
    return f"{no_spray}{deadline} ({time_left})."


def advice_on(item: Item) -> str:
    watch, level = item.watch, item.watch.risk.level
    if watch.is_closed or watch.risk.settled or level is Level.OFF_SEASON:
        return ""
    if level is Level.NO_DATA:
        warned = item.before and item.before.level > Level.LOW
        guide = "the last level and " * bool(warned and not item.replaces)
        return f"No data does not mean low risk: go by {guide}your own weather."
    if (spray := watch.risk.about.spray) is None or level is Level.LOW:
        rise = high_from(watch.risk, watch.result.today)
        return (
            f"It is forecast to rise to high on {weekday_text(rise.toordinal())}." if rise else ""
        )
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
    return (
        _NO_SPRAY if watch.risk.level is Level.LOW else advice_on(Item(watch, News.REACHED, None))
    )


def _too_late(watch: Watch, spray: Spray) -> str:
    return f"It is {'probably ' * bool(hedge(watch))}too late to spray for {spray.against}"


def _spray_time(watch: Watch, spray: Spray) -> str:
    return spray.when if watch.stage == spray.stage else f"the {watch.crop} is at {watch.stage}"


def brief_action(item: Item, earliest: bool = False, short: bool = False) -> str:
    """For a subject or a list. `earliest` if it stands for sites with later dates too."""
    watch, level, corrects = item.watch, item.watch.risk.level, item.corrects
    if watch.is_closed:
        return f"{'probably ' * bool(hedge(watch))}too late to spray"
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

    opens, deadline = (hedge(watch) + day_text(day) for day in (watch.opens, watch.deadline))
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
