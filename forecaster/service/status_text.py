"""What `forecaster status` prints."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from forecaster.faults import in_words
from forecaster.service.status import Status
from forecaster.words import some_of

_MOST_NAMED = 20


def _counts(by_disease: Mapping[str, Mapping[str, int]] | None) -> Iterator[str]:
    for disease, levels in (by_disease or {}).items():
        yield f"  {disease}: {', '.join(f'{n:,} {level}' for level, n in levels.items())}"


def describe(status: Status) -> Iterator[str]:
    """For the operator alone: it names stations, files and readers."""
    yield f"{'Healthy' if status.healthy else 'NOT HEALTHY'}. {status.verdict}"
    if run := status.last_run:
        state = "finished" if run.finished_at else "failed" if run.faults else "not finished"
        yield f"Last run: {run.id} ({run.kind}), as of {run.as_of:%Y-%m-%d %H:%M} UTC, {state}."
        if run.sites is not None and (run.sites or not run.cells):
            yield f"  {run.sites:,} sites, {run.silent_sites:,} of them with a silent station"
        yield from _counts(run.levels)
        if run.cells:
            yield f"  {run.cells:,} cells, {run.silent_cells:,} of them with stale weather or none"
        yield from _counts(run.cell_levels)
        for station in (run.silent_stations or ())[:_MOST_NAMED]:
            yield f"  Silent: {station}"
        if run.no_data_at_flowering:
            yield f"  No data at flowering: {some_of(run.no_data_at_flowering, _MOST_NAMED)}"
        for line in in_words(run.faults):
            yield f"  Fault: {line}"

    yield "Feeds that are failing now:" if status.feed_faults else "No feed is failing."
    ordered = sorted(status.feed_faults, key=lambda fault: (fault.feed, fault.message))
    for (feed, message), group in groupby(ordered, lambda fault: (fault.feed, fault.message)):
        faults = list(group)
        names = some_of([fault.station for fault in faults], _MOST_NAMED)
        since = min(fault.since for fault in faults)
        yield f"  {feed}, since {since:%Y-%m-%d %H:%M} UTC: {message} ({names})"
    yield f"Mail waiting to be sent: {status.mail_waiting:,}."
    if status.mail_error:
        yield f"  {status.mail_error}"
    if status.unsubscribed:
        yield f"Unsubscribed, so not mailed: {some_of(status.unsubscribed, _MOST_NAMED)}."
