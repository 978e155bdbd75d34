"""From an early warning, by one reminder, to the morning itself."""

import random
import re

import pytest

from forecaster.diseases.head_blight.facts import FloweringBasis
from forecaster.diseases.risk import Settled
from forecaster.models.levels import Level
from tests.publish.alerts.nights import blight, estimated, june, site, wheat

BOOK = "Book an applicator now"


def season(nights, risks):
    """The text of each night's mail, from 1 June. A risk of None is a night that was missed."""
    return {
        day: message.text
        for day, risk in enumerate(risks, 1)
        if risk
        for message in nights.run(day, risk)
    }


def days_saying(words, mail):
    return [day for day, text in mail.items() if words in text]


def test_she_is_warned_then_reminded_then_told_on_the_morning(nights):
    nights.run(1, wheat("H", 11))
    assert nights.run(7, wheat("H", 11)) == []
    (message,) = nights.run(8, wheat("H", 11))
    assert message.subject.endswith("expected high at Home: book an applicator for 11 June")
    for part in (message.text, message.html):
        assert "Reminder: flowering is expected in 3 days, and the risk is high." in part
        assert BOOK in part
        assert "Last day to spray: Monday 17 June" in part
    assert [day for day in range(8, 20) if nights.run(day, wheat("H", 11))] == [11]


@pytest.mark.parametrize(
    ("dates", "reminded", "mailed"),
    [
        ([11] * 7 + [11, 13, 12, 12, 12, 12], 8, [1, 8, 12]),
        ([11] * 8 + [13] * 5, 8, [1, 8, 11, 13]),
        ([11] * 6 + [12, 12, 10, 10], 9, [1, 9, 10]),
        ([11] * 7 + [None, 11, 11, 11], 9, [1, 9, 11]),
        ([11] * 8 + [15] * 7, 8, [1, 8, 9, 15]),
    ],
    ids=[
        "wobbles",
        "the day she booked is too soon",
        "jumps past day -3",
        "a night is missed",
        "slips after the reminder",
    ],
)
def test_there_is_exactly_one_reminder(nights, dates, reminded, mailed):
    mail = season(nights, [day and estimated("H", day) for day in dates])
    assert days_saying("Reminder", mail) == days_saying(BOOK, mail) == [reminded]
    assert list(mail) == mailed


def test_an_alert_of_the_last_two_days_has_done_the_reminders_work(nights):
    mail = season(nights, [estimated(letter, 11) for letter in "MMMMMHHHHHH"])
    assert list(mail) == [1, 6, 11]
    assert days_saying(BOOK, mail) == [6]
    assert days_saying("Last day to spray", mail) == [6, 11]


@pytest.mark.parametrize(("letter", "threshold"), [(".", Level.LOW), ("M", Level.HIGH)])
def test_a_field_that_is_no_longer_at_risk_brings_no_reminder(nights, letter, threshold):
    nights.subscribe(threshold)
    assert list(season(nights, [wheat(each, 11) for each in "H" + letter * 9])) == [1]


def test_a_window_that_is_quite_another_has_its_own_reminder(nights):
    mail = season(nights, [wheat("H", day) for day in [9] * 6 + [17] * 9])
    assert days_saying("Reminder", mail) == [6, 14]


def test_a_reminder_that_is_nearly_due_goes_with_other_news(nights):
    nights.run(1, wheat("H", 11))
    (message,) = nights.run(7, {site(): wheat("H", 11), site("Maize"): blight("H")})
    assert "Reminder: flowering is expected in 4 days" in message.text
    assert [day for day in range(8, 12) if nights.run(day, wheat("H", 11))] == [11]


def test_reports_at_boot_and_heading_bring_one_deadline(nights):
    scouted = FloweringBasis.SCOUTING_AND_DEGREE_DAYS
    risks = [estimated("H", day) for day in (11, 13)]
    risks += [estimated("H", day, scouted) for day in (14, 12, 13, 13, 12, 12, 12, 12, 12, 12)]
    mail = season(nights, risks)
    assert list(mail) == [1, 9, 12]
    assert "Flowering is expected about Tuesday 11 June" in mail[1]
    assert (
        "Flowering is now put at about 12 June; the alert of 1 June said about 11 June" in mail[9]
    )
    deadlines = [re.findall(r"Last day to spray: about (\w+ \d+)", text) for text in mail.values()]
    assert deadlines == [[], ["Tuesday 18"], ["Tuesday 18"]]
    assert days_saying("no longer holds", mail) == []


@pytest.mark.parametrize(
    ("risk", "day", "words"),
    [
        (estimated("H", 16), 2, "now put at about 16 June; the alert of 1 June said about 11"),
        (estimated("H", 14), 8, "now put at about 14 June"),
        (estimated(".", 8), 5, "now put at about 8 June"),
        (wheat("H", 12), 2, "Last day to spray: Tuesday 18 June"),
        (estimated("H", -9), 2, "It is probably too late to spray"),
        (wheat(".", None, 2), 2, "The date of about 11 June, in the alert of 1 June, no longer"),
    ],
)
def test_an_expected_date_is_corrected_before_she_would_act_on_it(nights, risk, day, words):
    mail = season(nights, [estimated("H", 11), *[risk] * (day - 1)])
    assert list(mail) == [1, day]
    assert words in mail[day]


def test_a_distant_early_warning_waits_for_her_next_digest(nights):
    both = {site("Maize"): blight("H"), site(): wheat("H", 12)}
    mail = season(nights, [{site("Maize"): blight("H")}, *[both] * 5])
    assert list(mail) == [1, 6]
    assert "Early warning" in mail[6]


@pytest.mark.parametrize("risk", [wheat("H", 7), wheat("H", None, 2), blight("M")])
def test_nothing_nearer_waits(nights, risk):
    nights.run(1, {site("Maize"): blight("H")})
    assert len(nights.run(2, {site("Maize"): blight("H"), site(): risk})) == 1


@pytest.mark.parametrize("seed", range(12))
def test_a_second_run_within_a_day_repeats_nothing(nights, seed):
    dice, flowering = random.Random(seed), 11
    for day in range(1, 20):
        flowering = max(flowering + dice.choice([0, 0, 0, 1, -1, 3, -4]), 1)
        settled = dice.choice([None] * 8 + [Settled(june(day), by, "Done.") for by in (0, 1)])
        risks = {
            site(): estimated(dice.choice("HHM.?"), flowering, settled=settled),
            site("Maize"): blight(dice.choice("HM..?"), counted_from=june(day + 1)),
        }
        nights.run(day, risks)
        assert nights.run(day, risks) == []
