"""Which risks each person follows, and from which level."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from forecaster.models.levels import Level
from forecaster.publish.alerts.watch import Watch
from forecaster.risk.results import SiteRisk
from forecaster.settings.subscribers import Subscriber, places_of


@dataclass(frozen=True, slots=True)
class Person:
    key: str
    rows: Sequence[Subscriber]
    follows: dict[Watch, Level]
    """Where two of her rows cover a site, the lower level counts."""


def audience(subscribers: Sequence[Subscriber], results: Sequence[SiteRisk]) -> Iterator[Person]:
    if not (subscribers := [row for row in subscribers if row.alerts]):
        return
    public: list[Watch] = []
    by_place: dict[str, list[Watch]] = defaultdict(list)
    for result in results:
        # A crop that is off season or past spraying may have a spray window to take back.
        watches = [
            Watch.of(result, risk)
            for risk in result.risks
            if risk.about.spray or risk.can_be_acted_on(result.today)
        ]
        if result.site.public:
            public += watches
        for place in places_of(result.site):
            by_place[place] += watches

    people: dict[str, list[Subscriber]] = defaultdict(list)
    for row in subscribers:
        people[row.email.casefold()].append(row)
    for key, rows in people.items():
        follows: dict[Watch, Level] = {}
        for row in sorted(rows, key=lambda row: row.level, reverse=True):
            for group in [by_place[place] for place in sorted(row.places)] or [public]:
                chosen = (w for w in group if w.risk.disease in row.diseases)
                follows.update(dict.fromkeys(chosen if row.diseases else group, row.level))
        yield Person(key, rows, follows)
