"""Marking mail that is not about real, present weather."""

from forecaster.settings.config import Config
from forecaster.store.runs import RunKind


def labels(config: Config, kind: RunKind) -> tuple[str, list[str]]:
    """What the subject starts with, and the sentences that open the body."""
    tags, warnings = "", []
    if config.simulated or kind is RunKind.DEMO:
        tags += "[Simulated weather] "
        warnings.append("The weather behind this message is simulated. Do not act on it.")
    if kind is RunKind.REPLAY:
        tags += "[Replay] "
        warnings.append("This is a replay of a past night, not a current alert.")
    return tags, warnings
