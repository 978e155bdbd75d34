"""One disease at one site tonight, as the alert rules see it."""

from dataclasses import dataclass

from forecaster.diseases.risk import Risk
from forecaster.risk.results import SiteRisk

EARLY_DAYS = 3
"""So long before a spray window opens she is reminded of it, and then hears again when it does."""
BOOKING_DAYS = 5
"""An alert at most this long before it opens does the reminder's work."""
GIVEN = "given"


@dataclass(frozen=True, slots=True, eq=False)
class Watch:
    """Days are date ordinals, as in `Told`."""

    key: str
    result: SiteRisk
    risk: Risk
    today: int
    opens: int = 0
    """0 unless the site has a spray window of its own."""
    deadline: int = 0
    """That window's last day."""
    basis: str = ""
    """Where its opening date came from."""
    horizon: int = 0

    @classmethod
    def of(cls, result: SiteRisk, risk: Risk) -> "Watch":
        key, today = f"{risk.disease}:{result.site.id}", result.today.toordinal()
        if (window := risk.window) is None:
            return cls(key, result, risk, today)
        days = window.opens.toordinal(), window.deadline.toordinal()
        return cls(
            key, result, risk, today, *days, window.estimated_from or GIVEN, risk.horizon or 0
        )

    @property
    def days_off(self) -> int:
        """Until its window opens; 0 once it has, or without one."""
        return max(self.opens - self.today, 0)

    @property
    def is_loose(self) -> bool:
        """An estimate so far off that a last day to spray would only be taken back."""
        return self.basis != GIVEN and self.days_off > BOOKING_DAYS

    @property
    def crop(self) -> str:
        """The site's own, which may borrow the model of another."""
        site = self.result.site
        return site.crops[0] if site.crop else self.risk.about.crop

    @property
    def stage(self) -> str:
        """That which opens a spray window in this crop."""
        window, spray = self.risk.window, self.risk.about.spray
        return (window and window.stage) or self.risk.stage or (spray.stage if spray else "")

    @property
    def has_opened(self) -> bool:
        return 0 < self.opens <= self.today

    @property
    def is_closed(self) -> bool:
        """The last day to spray has passed, or the crop was seen past the stage for one."""
        if (settled := self.risk.settled) and not settled.by_spray:
            return True
        return 0 < self.deadline < self.today
