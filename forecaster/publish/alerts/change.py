"""What has changed since the last alert, in sentences."""

from forecaster.models.levels import Level
from forecaster.publish.alerts.item import Item
from forecaster.publish.alerts.watch import Watch
from forecaster.publish.alerts.wording import caveats, day_text, hedge, level_word
from forecaster.store.alerts import News, Told
from forecaster.words import counted


def change_in_words(item: Item) -> str:
    parts = [_window_change(item.watch, item.replaces)] if item.replaces else []
    if item.news not in (News.MOVED, News.CLOSED, News.WITHDRAWN):
        parts.append(_level_change(item))
    return " ".join(parts)


def _window_change(watch: Watch, told: Told) -> str:
    alert = f"the alert of {day_text(told.day)}"
    stage = watch.stage
    opens = f"{hedge(watch)}{day_text(watch.opens)}" if watch.opens else ""
    if not told.deadline:
        return f"{stage.capitalize()} is now put at {opens}; {alert} had no date for this field."
    if told.news == News.CLOSED:
        taken_back = f"The spray window has not closed, though {alert} said so."
    elif told.opening_only:
        taken_back = f"The date of about {day_text(told.opens)}, in {alert}, no longer holds."
    else:
        taken_back = (
            f"The spray deadline of {day_text(told.deadline)}, in {alert}, no longer holds."
        )
    if watch.risk.settled:
        return f"The crop is further on than expected. {taken_back}"
    if not watch.opens:
        return f"This field no longer has a {stage} date. {taken_back}"
    if told.opening_only and told.news != News.CLOSED:
        earlier = f"about {day_text(told.opens)}"
        return f"{stage.capitalize()} is now put at {opens}; {alert} said {earlier}."
    if watch.opens == told.opens:
        return taken_back
    moved = f"{stage.capitalize()} has moved from {day_text(told.opens)} to {opens}."
    return moved if watch.deadline == told.deadline else f"{moved} {taken_back}"


def _level_change(item: Item) -> str:
    watch, before = item.watch, item.before
    now = level_word(watch.risk.level) + caveats([watch.risk])
    if item.news is News.NO_DATA and (before is None or before.level < Level.LOW):
        if before and before.level == Level.NO_DATA:
            return f"The risk still cannot be worked out, as on {day_text(before.day)}."
        return "The risk cannot be worked out."
    if before is None:
        if watch.risk.outlook:
            return f"New: the outlook is {now}."
        if watch.opens > watch.today:
            kind = "New" if watch.risk.level is Level.LOW else "Early warning"
            return f"{kind}: the risk at {watch.stage} is expected to be {now}."
        return f"New: the risk is {now}."
    earlier = f"{level_word(before.level)} in the alert of {day_text(before.day)}"
    kind = "outlook" if watch.risk.outlook else "risk"
    stage = watch.stage.capitalize() + (" is due" if watch.today <= watch.opens else " has begun")
    match item.news:
        case News.NO_DATA:
            return f"The risk can no longer be worked out. It was {earlier}."
        case News.RENEWED:
            return f"The weather has favoured it again since the alert of {day_text(before.day)}."
        case News.RESUMED:
            return f"Data are back since the alert of {day_text(before.day)}: the {kind} is {now}."
        case News.REMINDER:
            when = f"in {hedge(watch)}{counted(watch.days_off, 'day')}"
            return f"Reminder: {watch.stage} is expected {when}, and the {kind} is {now}."
        case News.CONFIRMED if before.level == watch.risk.level:
            return f"{stage}, and the {kind} is still {now}, as on {day_text(before.day)}."
        case News.CONFIRMED if before.level < watch.risk.level:
            return f"{stage}, and the {kind} is up from {earlier}."
        case News.CONFIRMED | News.EASED:
            return f"{stage}, and the {kind} is now {now}, down from {earlier}."
        case _:
            return f"Up from {earlier}."
