"""A year of `serve` with every fault, beside an undisturbed office on the same weather.

YEAR_SEED chooses other weather and other nights for the faults. `-rP` shows the figures.
"""

import os
import re
from collections import Counter
from statistics import median

import pytest

from forecaster.settings.mail import CLIENT_SECRET_VARIABLE
from forecaster.sources.open_meteo import API_KEY_VARIABLE
from tests.mail_server import CLIENT_SECRET
from tests.office import Office
from tests.service.year.faults import EVERY_FAULT, FULL_DISK, draw_calendar
from tests.service.year.world import LEVELS, NIGHTS
from tests.service.year.years import served_year, undisturbed_year

pytestmark = pytest.mark.slow

SEED = int(os.environ.get("YEAR_SEED", 0))
API_KEY = "a-made-up-key"
QUIET_NIGHTS = 10
MB = 1_000_000
ALL_CLEAR = re.compile("recovered|again|mended")
OLD_DATES = "some sites have last season's dates"


def test_a_year_with_every_fault(tmp_path, cli, monkeypatch, small_disk_if_root):
    monkeypatch.setenv(CLIENT_SECRET_VARIABLE, CLIENT_SECRET)
    monkeypatch.setenv(API_KEY_VARIABLE, API_KEY)
    offices = []
    for name in ("twin", "served"):
        (tmp_path / name).mkdir()
        offices.append(Office(tmp_path / name, cli))
        offices[-1].data = (small_disk_if_root or tmp_path) / f"{name}-data"
    twin = undisturbed_year(offices[0], SEED)
    # An all-clear is not sure to go, as an earlier fault may have held up its warning.
    warned = {alert[:2] for alert in twin.alerts if "down from" not in alert.news}
    digests = Counter(night for night, _ in warned)
    faults = [fault for fault in EVERY_FAULT if small_disk_if_root or fault is not FULL_DISK]
    calendar = draw_calendar(faults, digests, SEED)
    check(served_year(offices[1], SEED, calendar), twin, calendar)


def check(year, twin, calendar):
    print(*(f"Night {night}: {fault.name}" for night, fault in calendar.items()), sep="\n")
    print(f"Faults: {len(calendar)}. Ticks: {year.ticks}.")
    problems = [
        *alert_problems(year, twin, calendar),
        *operator_problems(year, twin, calendar),
        *map_and_health_problems(year, twin, calendar),
        *growth_problems(year),
        *output_problems(year),
    ]
    assert not problems, "\n".join(problems)


def nights_of(calendar, with_rest):
    """The night on which its fault began, for each night that has one."""
    return {
        night: start
        for start, fault in calendar.items()
        for night in range(start, start + fault.nights + fault.rest * with_rest)
    }


def misled(calendar):
    return [night for night, fault in calendar.items() if fault.misleads]


def height(level):
    return LEVELS.index(level) if level in LEVELS else -1


def alert_problems(year, twin, calendar):
    """Each of the twin's alerts is due on its night or, in a fault, on the first night after."""
    struck, unsettled = nights_of(calendar, False), nights_of(calendar, True)
    extra, missed, late = list(year.alerts), [], 0
    for alert in twin.alerts:
        start = struck.get(alert.night)
        due = alert.night if start is None else start + calendar[start].nights
        same = [a for a in extra if a[1:5] == alert[1:5] and alert.night <= a.night <= due]
        if same:
            extra.remove(same[0])
            late += same[0].night > alert.night
        else:
            missed.append((alert, due))
    print(
        f"Alerts: {len(twin.alerts)} from the twin, of which {late} came late and {len(missed)} "
        f"were overtaken; {len(extra)} others."
    )
    if late < 10:
        yield "The faults delayed too few alerts to prove much."

    def heard(alert, by):
        return [a for a in year.alerts if a[1:4] == alert[1:4] and a.night <= by]

    for alert, due in missed:
        holds = twin.levels[due][alert.site, alert.disease] == alert.level
        last = next(reversed(heard(alert, due)), None)
        heard_sooner = last in extra and last.level == alert.level
        nothing_to_ease = "down from" in alert.news and not (
            last and height(last.level) > height(alert.level)
        )
        heard_worse = (
            last and last.night >= alert.night and height(last.level) > height(alert.level)
        )
        # A warning that came late, a night or two before the reminder was due, did its work.
        booked = alert.news.startswith("Reminder") and last and last.books
        booked = booked and alert.night - last.night <= 2
        if holds and not (heard_sooner or heard_worse or nothing_to_ease or booked):
            yield f"Lost: {alert}"

    for alert in (alert for alert in extra if alert.night not in misled(calendar)):
        earlier = heard(alert, alert.night)
        # What was mailed for the wrong date is rightly told again when that date comes.
        earlier = [a for a in earlier if a is not alert and a.night not in misled(calendar)]
        if last := next((a for a in reversed(earlier) if a.level == alert.level), None):
            between = (year.levels[night] for night in range(last.night, alert.night))
            below = [height(levels[alert[2:4]]) < height(alert.level) for levels in between]
            confirms = alert.news.startswith("Flowering") and not last.news.startswith("Flowering")
            ends_gap = earlier[-1].level == "no data" != alert.level
            if sum(below) < QUIET_NIGHTS and not (confirms or ends_gap):
                yield f"Repeated: {alert}, after {last}"
        if alert.night not in unsettled and twin.levels[alert.night][alert[2:4]] != alert.level:
            yield f"Untrue: {alert}"
    if len(set(year.message_ids)) < len(year.message_ids):
        yield "A message came twice."


def operator_problems(year, twin, calendar):
    starts = nights_of(calendar, True)
    alarms, all_clears = ({start: [] for start in calendar} for _ in range(2))
    for night, subject, text in year.to_operator:
        for heading in subject.rpartition(" (")[0].lower().split("; "):
            if heading == OLD_DATES:
                continue
            if night in starts:
                (all_clears if ALL_CLEAR.search(heading) else alarms)[starts[night]].append(text)
            else:
                yield f"Told for no fault, on night {night}: {text}"
    print(
        f"To the operator: {sum(map(len, alarms.values()))} alarms and "
        f"{sum(map(len, all_clears.values()))} all-clears."
    )
    for start, fault in calendar.items():
        told, cleared = alarms[start], all_clears[start]
        if fault.misleads:
            # One run has taken its stations for silent. Those alarms must each be taken back.
            told = [text for text in told if fault.told in text]
            cleared = cleared[len(alarms[start]) - len(told) :]
        if [fault.told in text for text in told] != [True] * bool(fault.told):
            yield f"{fault.name}: told {len(told)} times: {told}"
        if len(cleared) != bool(fault.told and fault.all_clear):
            yield f"{fault.name}: {len(cleared)} all-clears: {cleared}"

    def old_dates(year, nights=range(NIGHTS)):
        texts = (text for night, _, text in year.to_operator if night in nights)
        return Counter(line for text in texts for line in re.findall("- .*season's.*", text))

    heard, due, too_soon = old_dates(year), old_dates(twin), old_dates(year, misled(calendar))
    if wrong := (due - heard) + (heard - due - too_soon):
        yield f"Of last season's dates, not told once: {wrong}"


def map_and_health_problems(year, twin, calendar):
    struck, unsettled = nights_of(calendar, False), nights_of(calendar, True)
    for night in range(NIGHTS):
        may_fail = night in struck and calendar[struck[night]].told
        if not set(year.health[night]) <= {200, 503 if may_fail else 200}:
            yield f"/health gave {year.health[night]} on night {night}"
        if night not in unsettled and not twin.levels[night].items() <= year.levels[night].items():
            yield f"Night {night}: {twin.levels[night].items() - year.levels[night].items()}"


def growth_problems(year):
    memory = [median(year.memory[night - 10 : night]) / MB for night in (30, 183, NIGHTS)]
    descriptors = min(year.descriptors[:30]), min(year.descriptors[-30:])
    start, middle, end = (year.database[night] for night in (0, 182, 364))
    print(
        f"Memory after 1, 6 and 12 months: {', '.join(f'{mb:.1f}' for mb in memory)} MB. "
        f"Open files at the start and the end: {descriptors}. "
        f"The database: {start / MB:.2f}, {middle / MB:.2f} and {end / MB:.2f} MB."
    )
    # The first killed run loads the mail libraries, and the allocator keeps what the flood took.
    if memory[-1] > 1.1 * memory[0]:
        yield "Memory grows."
    if descriptors[1] > descriptors[0]:
        yield "Files stay open."
    if not 0.7 < (end - middle) / (middle - start) < 1.4:
        yield "The database does not grow in step with the nights."


def output_problems(year):
    for text in ("\x1b", "Traceback", API_KEY, CLIENT_SECRET):
        if text in year.printed or text in year.mailed:
            yield f"{text!r} was printed or mailed."
    if r"\x1b" not in year.printed:
        yield "No name with an escape was printed."
