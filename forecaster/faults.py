"""What fails without stopping a run, and how it is put in words."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from forecaster.words import some_of


class Part(StrEnum):
    """The sources of faults that are not feeds. The values are stored."""

    FILES = "Weather file"
    GRID = "Grid"
    GRID_WEATHER = "Gridded weather"
    GRID_STATIONS = "The grid as a station"
    SETTINGS = "settings"
    BULLETIN = "bulletin"
    RUN = "stopped"
    MAIL = "mail"
    MAIL_PUT_OFF = "mail put off"
    MAIL_REFUSED = "mail refused"


@dataclass(frozen=True, slots=True)
class Fault:
    source: str
    """A feed's name, or a `Part`."""
    cause: str
    station: str = ""
    """The key of the station that it struck or, for a list of stations, the list's name."""
    recipient: str = ""

    def sentence(self) -> str:
        if self.station:
            return f"{self.source}, for {self.station}: {self.cause}"
        if not self.recipient:
            return self.cause
        if self.source == Part.MAIL_REFUSED:
            return f"The mail server refused the message to {self.recipient}: {self.cause}"
        return (
            f"The mail server put off a message: the one to {self.recipient} waits ({self.cause})."
        )


def by_sentence(faults: Iterable[Fault]) -> dict[str, list[Fault]]:
    """One sentence for each cause, however many stations it struck."""
    alike = defaultdict(list)
    for fault in dict.fromkeys(faults):
        alike[fault.source, fault.cause, fault.recipient].append(fault)
    return {
        replace(group[0], station=some_of([fault.station for fault in group])).sentence(): group
        for group in alike.values()
    }


def in_words(faults: Iterable[Fault]) -> list[str]:
    return list(by_sentence(faults))
