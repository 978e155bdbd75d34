"""The warnings with which a command ends."""

import logging
from collections.abc import Iterable, Sequence

import typer

from forecaster.faults import Fault, in_words

log = logging.getLogger(__name__)

MOST_WARNINGS = 20


def warn_of_some(lines: Iterable[str]) -> None:
    warnings = list(lines)
    for line in warnings[:MOST_WARNINGS]:
        log.warning("%s", line)
    if len(warnings) > MOST_WARNINGS:
        log.warning("... and %d more like these.", len(warnings) - MOST_WARNINGS)


def warn_and_fail(faults: Sequence[Fault]) -> None:
    warn_of_some(in_words(faults))
    if faults:
        raise typer.Exit(1)
