"""The kinds of trouble that the operator is told of, and the wording of her email."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from forecaster.faults import Fault, Part
from forecaster.publish.alerts.labels import labels
from forecaster.publish.mail.text import new_message_id, one_line
from forecaster.settings.config import Config
from forecaster.store.outbox import Message
from forecaster.store.runs import RunKind

FRESH_FOR = timedelta(3)
# If word of a mail fault were dropped, a night with no other mail would not find the fault again.
_MAIL_FAULT_FRESH_FOR = timedelta(60)
MOST_LISTED = 50
_LONGEST_SENTENCE = 2000

# What goes wrong, what is said once it is mended (if anything), and what follows from it.
KINDS = {
    "run": (
        "The run failed or had faults",
        "The run has recovered",
        "The map and alerts may be out of date or incomplete. `forecaster status` shows more.",
    ),
    "store": (
        "The run failed, and its database cannot be used",
        "The database has recovered",
        "The map is not being updated, and no alerts go out.",
    ),
    "clock ahead": (
        "The clock was ahead",
        "",
        "Any map or mail from that time was for the wrong date. The service has dropped those "
        "results and carries on. Check that the machine keeps its time.",
    ),
    "clock leapt": (
        "The clock is ahead",
        "The clock is right again",
        "Until then the map is not updated, and no new alerts go out.",
    ),
    "clock behind": (
        "The clock is behind",
        "The clock is right again",
        "Until then the map is not updated, and no new alerts go out.",
    ),
    "settings": (
        "The settings have problems",
        "The settings are valid again",
        "A row that names no site, or whose `public` is in doubt, fails alone. After any other "
        "problem the service carries on with the last valid files. `forecaster check` lists each.",
    ),
    "station": (
        "Weather station silent",
        "Weather station recovered",
        "Such a station has stopped reporting, or the checks reject its readings. Its sites use "
        "other weather where there is some, and otherwise show no data.",
    ),
    "filled": (
        "Much of a station's weather is missing or rejected",
        "",
        "Other weather stands in for those hours. Check the station's sensors.",
    ),
    "gap": (
        "Sites in season have no data",
        "Sites have data again",
        "They get no risk level while this lasts. Mend the station, or give them another.",
    ),
    "cells": (
        "Much of the grid has no recent weather",
        "The grid has weather again",
        "Those cells show no data. Check the grid's source; `forecaster status` shows more.",
    ),
    "plan": (
        "Older weather is not in your plan",
        "",
        "All else works. Those days fill no gap and check no sensor, and a risk or a flowering "
        "date that needs them is not given. After a change of plan the next run fetches them.",
    ),
    "dates": (
        "Some sites have last season's dates",
        "",
        "Put this season's dates in the sites file.",
    ),
    "unsubscribed": (
        "A reader has unsubscribed",
        "",
        "She gets no mail, though the subscribers file lists her. If she asks to have it again, "
        "run `forecaster mail resubscribe` with her address.",
    ),
    "address": (
        "A subscriber cannot be reached",
        "",
        "Check the address in the subscribers file. Each run tries again with what still holds.",
    ),
}

Troubles = Mapping[str, Mapping[str, str]]
"""Sentences by kind and key."""


def trouble_key(fault: Fault) -> str:
    """Without its cause, which changes from night to night."""
    return f"{fault.source}:{fault.station}"


def is_of_mail(key: str) -> bool:
    return key.partition(":")[0] in (Part.MAIL, Part.MAIL_PUT_OFF)


def trouble_message(
    config: Config,
    now: datetime,
    troubles: Troubles,
    mended: bool,
    run_kind: RunKind,
    lasting: int = 0,
) -> Message:
    tags, paragraphs = labels(config, run_kind)
    headings = []
    for kind, sentences in troubles.items():
        wrong, well, consequence = KINDS[kind]
        heading = well if mended else wrong
        if kind == "station" and len(sentences) > 1:
            heading = heading.replace("Weather station", f"{len(sentences):,} weather stations")
        elif mended and lasting and kind in ("run", "settings"):
            heading = f"Some {kind} problems are mended"
        headings.append(heading)
        texts = list(dict.fromkeys(sentences.values()))
        listed = [one_line(text, _LONGEST_SENTENCE) for text in texts[:MOST_LISTED]]
        if len(texts) > MOST_LISTED:
            listed.append(f"And {len(texts) - MOST_LISTED:,} more.")
        paragraphs.append(f"{heading}. This no longer holds:" if mended else f"{heading}:")
        paragraphs.append("\n".join(f"- {text}" for text in listed))
        if not mended:
            paragraphs.append(consequence)
    if lasting:
        paragraphs.append(f"Problems that remain: {lasting:,}. `forecaster status` shows more.")
    elif not mended:
        paragraphs.append("This is not repeated while it lasts.")
    paragraphs.append(f"--\n{one_line(config.title)}, {now:%Y-%m-%d %H:%M} UTC\n")
    story = "; ".join([headings[0], *(text[0].lower() + text[1:] for text in headings[1:])])
    subject = f"{tags}{story} ({one_line(config.title, 60)})"
    text = "\n\n".join(paragraphs)
    fresh_for = (
        _MAIL_FAULT_FRESH_FOR if any(map(is_of_mail, troubles.get("run", ()))) else FRESH_FOR
    )
    return Message(new_message_id(), config.operator or "", now, now + fresh_for, subject, text)
