"""Nothing is mailed of a field that was sprayed, or is past the stage for it."""

import pytest

from forecaster.diseases.risk import Settled
from tests.publish.alerts.nights import blight, june, site, wheat


def sprayed(day):
    return Settled(june(day), True, "It was sprayed.")


def past(day):
    return Settled(june(day), False, "It was at milk, too late for a spray.")


@pytest.mark.parametrize("settled", [sprayed(8), past(9)])
@pytest.mark.parametrize(
    ("letter", "flowering"), [("H", 8), (".", 8), ("?", 8), ("H", 11), ("H", -7), ("-", None)]
)
def test_nothing_more_is_mailed(nights, settled, letter, flowering):
    nights.run(8, wheat("M", 8))
    risk = wheat(letter, flowering, 9, settled=settled)
    assert [day for day in range(9, 14) if nights.run(day, risk)] == []


def test_it_is_not_listed_as_still_at_risk(nights):
    nights.run(8, wheat("H", 8))
    risks = {site(): wheat("H", 8, settled=sprayed(9)), site("Maize"): blight("H")}
    assert "Home" not in nights.run(9, risks)[0].text


@pytest.mark.parametrize("flowering", [-7, 11, None])
def test_a_window_that_she_still_waits_for_is_taken_back_once(nights, flowering):
    nights.run(2, wheat("H", 11))
    risk = wheat("H", flowering, 3, settled=past(3))
    (message,) = nights.run(3, risk)
    assert message.subject.endswith("spray window closed at Home: too late to spray")
    assert "The spray deadline of 17 June, in the alert of 2 June, no longer holds" in message.text
    assert "It was at milk, too late for a spray." in message.text
    assert "fungicide" not in message.text
    assert [day for day in range(3, 20) if nights.run(day, risk)] == []


def test_an_early_spray_takes_nothing_back(nights):
    nights.run(2, wheat("H", 11))
    assert not any(nights.run(day, wheat("H", 11, settled=sprayed(3))) for day in range(3, 13))


@pytest.mark.parametrize("risk_of", [blight, lambda letter, **kw: wheat(letter, 8, **kw)])
@pytest.mark.parametrize("resumed", [9, 12])
def test_a_high_is_news_again_once_a_spray_is_withdrawn_or_wears_off(nights, risk_of, resumed):
    nights.run(8, risk_of("H"))
    nights.run(9, risk_of("H", settled=sprayed(9)))
    (message,) = nights.run(resumed, risk_of("H"))
    assert "risk high at Home" in message.subject
    assert nights.run(resumed, risk_of("H")) == nights.run(resumed + 1, risk_of("H")) == []


def test_a_window_is_still_corrected_once_a_spray_is_withdrawn(nights):
    nights.run(8, wheat("H", 8))
    nights.run(9, wheat("H", 8, settled=sprayed(9)))
    (message,) = nights.run(10, wheat(".", 5))
    assert "The spray deadline of 14 June, in the alert of 8 June, no longer holds" in message.text


def test_a_stage_that_was_a_mistake_gives_the_window_back(nights):
    nights.run(2, wheat("H", 11))
    for day in (3, 4):
        nights.run(day, wheat("H", -7, settled=past(3)))
    (message,) = nights.run(5, wheat("H", 11))
    assert "The spray window has not closed, though the alert of 3 June said so." in message.text
    assert "Last day to spray: Monday 17 June" in message.text
