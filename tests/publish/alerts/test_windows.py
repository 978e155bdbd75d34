"""Whoever was given a spray window hears when it moves or closes."""

import random
import re
from datetime import datetime

import orjson
import pytest

from forecaster.diseases.head_blight.facts import FloweringBasis
from forecaster.models.levels import Level
from forecaster.store.alerts import alerts
from forecaster.store.outbox import State
from tests.publish.alerts.nights import ANN, blight, estimated, june, site, wheat

# She was told on 8 June that the wheat flowers that day, and may be sprayed until the 14th.
CORRECTIONS = {
    "a day earlier": (wheat("H", 7), "risk high at Home: last day to spray 13 June (changed)"),
    "later, and low": (wheat(".", 12), "expected low at Home: last day to spray 18 June (changed)"),
    "past spraying": (wheat("H", -7), "spray window closed at Home: too late to spray"),
    "retrospective": (wheat("H", -7, retrospective=True), "spray window closed at Home"),
    "long past": (wheat("-", -30), "spray window closed at Home"),
    "far ahead": (wheat("-", 29), "window changed at Home: last day to spray 5 July (changed)"),
    "with no data": (wheat("?", 5), "(no data) at Home: new deadline 11 June"),
    "closed with no data": (wheat("?", -7), "spray window closed at Home"),
    "to an estimate": (estimated("H", 9), "last day to spray about 15 June (changed)"),
    "fewer spray days": (wheat("H", 8, last_spray_day=june(13)), "13 June (changed)"),
    "removed": (wheat(".", None, 9), "outlook low at Home: spray deadline withdrawn"),
    "removed with no data": (wheat("?", None, 9), "spray deadline withdrawn"),
    "removed off season": (wheat("-", None, 9), "spray deadline withdrawn"),
}


@pytest.mark.parametrize(("risk", "subject"), CORRECTIONS.values(), ids=CORRECTIONS)
def test_a_deadline_that_no_longer_holds_is_taken_back_once(nights, risk, subject):
    nights.subscribe(Level.HIGH)
    nights.run(8, wheat("H", 8))
    (message,) = nights.run(9, risk)
    assert subject in message.subject
    for part in (message.text, message.html):
        assert "The spray deadline of 14 June, in the alert of 8 June, no longer holds." in part
    assert nights.run(9, risk) == nights.run(10, risk) == []


def test_a_closed_window_invites_no_spray(nights):
    nights.run(8, wheat("H", 8))
    (message,) = nights.run(9, wheat("H", -7))
    assert "too late to spray for head blight: the last day was Thursday 30 May" in message.text
    assert "fungicide" not in message.text
    assert "HIGH" not in message.text
    assert message.stale_at > message.queued_at


def test_a_window_that_ran_out_is_news_only_if_it_is_open_after_all(nights):
    nights.run(8, wheat("H", 8))
    assert nights.run(15, wheat("H", 8)) == nights.run(16, wheat("H", 5)) == []
    (message,) = nights.run(17, wheat(".", 15))
    assert "21 June" in message.subject


@pytest.mark.parametrize("mistake", [wheat("H", -7), wheat(".", None, 9), wheat("-", 29)])
def test_a_mistake_that_is_put_right_gives_the_window_back(nights, mistake):
    nights.run(8, wheat("H", 8))
    nights.run(9, mistake)
    (message,) = nights.run(10, wheat(".", 8))
    assert "Last day to spray: Friday 14 June" in message.text
    assert len(nights.run(11, wheat("H", 8))) == 1


def test_a_withdrawn_window_is_not_withdrawn_again(nights):
    nights.run(8, wheat("H", 8))
    assert sum(len(nights.run(day, wheat("-", None, day))) for day in range(9, 70)) == 1


def test_a_window_given_with_no_data_is_corrected_too(nights):
    nights.run(8, wheat("?", 8))
    assert "11 June" in nights.run(9, wheat("?", 5))[0].subject


def test_nobody_hears_of_a_window_that_she_was_not_given(nights):
    assert nights.run(8, wheat(".", 8)) == nights.run(9, wheat(".", -7)) == []


@pytest.mark.parametrize(
    ("dates", "mail"),
    [
        ([6, 7, 5, 8, 6], "^"),
        ([6, 5, 4], "^ ^"),
        ([6, 7, 8, 9, 10, 8], "^  ^"),
    ],
)
def test_an_estimate_may_wobble_a_day_earlier_or_two_later(nights, dates, mail):
    assert nights.mailed("H" * len(dates), lambda _, day: estimated("H", dates[day - 1])) == mail


@pytest.mark.parametrize(
    "risk",
    [
        wheat("H", 9),
        estimated("H", 9, FloweringBasis.SCOUTING),
        estimated("H", 8, last_spray_day=june(13)),
    ],
)
def test_only_the_same_estimate_may_wobble(nights, risk):
    nights.run(7, estimated("H", 8))
    assert len(nights.run(7, risk)) == 1


def test_a_window_that_closes_a_day_early_is_told_on_the_day(nights):
    nights.run(8, estimated("H", 8))
    assert nights.run(13, estimated("H", 7)) == []
    assert "window closed" in nights.run(14, estimated("H", 7))[0].subject


def test_a_wobble_is_told_in_a_digest_that_goes_anyway_and_then_counts(nights):
    nights.run(7, estimated("H", 8))
    (message,) = nights.run(8, {site(): estimated("H", 10), site("Maize"): blight("H")})
    assert "Flowering has moved from 8 June to about 10 June" in message.text
    assert "about 14 June" in nights.run(9, estimated("H", 8))[0].subject


def test_the_all_clear_follows_an_early_warning_whose_date_moved(nights):
    nights.run(1, wheat("H", 6))
    nights.run(2, wheat(".", 9))
    assert nights.run(8, wheat(".", 9)) == []
    assert "risk down to low" in nights.run(9, wheat(".", 9))[0].subject


def test_an_outlook_is_taken_back_when_the_wheat_turns_out_to_have_flowered(nights):
    nights.run(20, wheat("H", None, 20))
    (message,) = nights.run(21, wheat("H", 2))
    assert "spray window closed" in message.subject
    assert nights.run(22, wheat("H", 2)) == []


def test_a_correction_is_not_buried_in_a_long_digest(nights):
    nights.run(8, wheat("M", 8))
    others = {site(f"Field {n}"): wheat("H", 4) for n in range(50)}
    (message,) = nights.run(9, others | {site(): wheat(".", -7)})
    assert message.subject.startswith("Head blight spray window closed at Home")


def test_another_deadline_is_another_message(nights):
    (first,) = nights.run(8, wheat("H", 8), State.WAITING)
    (second,) = nights.run(8, wheat("H", 7))
    assert second.id != first.id


@pytest.mark.parametrize("seed", range(40))
def test_whatever_happens_the_deadline_she_last_read_is_the_true_one(nights, seed):
    dice, flowering, read = random.Random(seed), 8, None
    nights.subscribe(dice.choice([Level.LOW, Level.MODERATE, Level.HIGH]))
    for day in range(1, 30):
        if dice.random() < 0.3:
            flowering = dice.choice([None, day - 25, day + 14, *range(day - 8, day + 8)])
        in_season = flowering is None or -10 <= day - flowering <= 21
        risk = wheat(dice.choice("HhMm.?") if in_season else "-", flowering, day)
        for message in nights.run(day, risk):
            if found := re.search(
                r"(?:Last day to spray:|last day was) \w+ (\d+ \w+)", message.text
            ):
                read = datetime.strptime(f"{found[1]} 2019 Z", "%d %B %Y %z").date()
            elif "no last day to spray can be given" in message.text:
                read = None
        if read and read >= june(day):
            assert read == (risk.window and risk.window.deadline)
        assert nights.run(day, risk) == []


@pytest.fixture
def stored_without_deadlines(nights):
    """The rows of six fields that the first release left after 5 and 6 June; the risks now."""
    day = june(5).toordinal()
    spell = [[day, day + 11, "reached", level, 0, 0] for level in (3, 4)]
    told = {
        "fhb:early": [[day, day + 34, "reached", 4, day + 4, 7]],
        "fhb:eased": [[day, day + 31, "reached", 4, day + 1, 7]],
        "fhb:dark": [[day, day + 30, "reached", 4, day, 7]],
        "nlb:maize": spell,
        "fhb:undated": spell,
    }
    telling = {"fhb:eased": [[day + 1, day + 31, "eased", 2, day + 1, 7]]}
    telling |= dict.fromkeys(["fhb:dark", "nlb:maize"], ((day + 1, day + 11, "no_data", 1, 0, 0),))
    row = {"told": orjson.dumps(told), "telling": orjson.dumps(telling), "message_id": "sent"}
    nights.connection.execute(alerts.insert(), {"person": ANN, **row})
    return {
        site("Early"): wheat("H", 9),
        site("Eased"): wheat(".", 6),
        site("Dark"): wheat("?", 5),
        site("Maize"): blight("?"),
        site("Undated"): wheat("H", None, 6),
    }


def test_an_upgrade_repeats_no_mail(nights, stored_without_deadlines):
    days = [day for day in range(6, 20) if nights.run(day, stored_without_deadlines)]
    # Only the early warning's confirmation at flowering.
    assert days == [9]


def test_a_deadline_told_before_an_upgrade_is_taken_back(nights, stored_without_deadlines):
    (message,) = nights.run(7, stored_without_deadlines | {site("Early"): wheat("H", -7)})
    assert "15 June, in the alert of 5 June, no longer holds" in message.text
