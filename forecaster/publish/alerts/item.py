"""One piece of news for one person."""

from typing import NamedTuple

from forecaster.models.levels import Level
from forecaster.publish.alerts.watch import Watch
from forecaster.store.alerts import News, Told


class Item(NamedTuple):
    """One entry of a digest."""

    watch: Watch
    news: News
    before: Told | None
    """What she last heard of it."""
    replaces: Told | None = None
    """The spray window, or the outlook for a crop with no date, that it takes back."""
    opening_only: bool = False
    """It gives the day on which the window is expected to open, and leaves its end for later."""
    books: bool = False
    """It says to book an applicator."""

    @property
    def corrects(self) -> bool:
        """It takes back the dates of a spray window."""
        return bool(self.replaces and self.replaces.deadline)

    @property
    def changes_deadline(self) -> bool:
        """Those dates included a last day to spray."""
        return bool(self.replaces and self.replaces.deadline and not self.replaces.opening_only)


def gives_window(item: Item) -> bool:
    """A low risk needs no deadline, unless it corrects one."""
    return item.watch.risk.level is not Level.LOW or item.replaces is not None
