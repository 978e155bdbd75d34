"""Prometheus metrics. They are public, so they hold counts and times but no names."""

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from forecaster.faults import in_words
from forecaster.service.status import Status


def render_metrics(status: Status | None) -> bytes:
    """`status` is None if the database could not be read."""
    registry = CollectorRegistry()

    def gauge(name: str, meaning: str, value: float) -> None:
        Gauge(f"forecaster_{name}", meaning, registry=registry).set(value)

    gauge("healthy", "1 if /health passes", bool(status and status.healthy))
    gauge("database_up", "1 if the database could be read", status is not None)
    if status is None:
        return generate_latest(registry)
    gauge("mail_waiting", "Messages in the outbox", status.mail_waiting)
    gauge("feed_faults", "Stations whose feed is failing", len(status.feed_faults))
    if good := status.last_good_run:
        moment = good.as_of.timestamp()
        gauge("last_good_run_timestamp_seconds", "When the last good run was", moment)
    if run := status.last_run:
        gauge("last_run_faults", "What failed in the last run", len(in_words(run.faults)))
    if run and run.finished_at:
        seconds = max((run.finished_at - run.started_at).total_seconds(), 0)
        gauge("last_run_duration_seconds", "How long the last run took", seconds)
        gauge("silent_sites", "Sites whose station is silent", run.silent_sites or 0)
        unknown = len(run.no_data_at_flowering)
        gauge("no_data_at_flowering", "Fields in their spray window with no data", unknown)
        by_place = {"sites": run.levels} | ({"cells": run.cell_levels} if run.cells else {})
        for places, levels in by_place.items():
            name, meaning = f"forecaster_{places}", f"{places.capitalize()} by level"
            counted = Gauge(name, meaning, ["disease", "level"], registry=registry)
            for disease, counts in (levels or {}).items():
                for level, count in counts.items():
                    counted.labels(disease, level).set(count)
        if run.cells:
            gauge("silent_cells", "Cells whose weather is stale or missing", run.silent_cells or 0)
    return generate_latest(registry)
