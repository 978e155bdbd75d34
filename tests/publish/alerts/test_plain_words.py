"""An agent can forward an alert to a grower as it is."""

import pytest

from forecaster.diseases.head_blight.terms import drivers_timed_from
from forecaster.models.drivers import Driver
from forecaster.models.levels import Level
from forecaster.publish.alerts.advice import advice_by_day
from forecaster.publish.alerts.watch import Watch
from forecaster.settings.subscribers import Subscriber
from forecaster.store.runs import RunKind
from tests.publish.alerts.nights import ANN, blight, estimated, june, site, wheat

LONG_NAME = "Johnson Brothers' north quarter by the county road"
RISING = (Level.MODERATE, Level.HIGH, Level.HIGH)


def test_barley_is_timed_from_head_emergence_in_every_sentence(nights):
    field = site(crop="barley", variety="ND Genesis")
    drivers = drivers_timed_from("head emergence", (Driver("RH7", 81, 70, 0.1),))
    details = {"ahead": RISING, "drivers": drivers}
    dates = {1: 11, 2: 17, 14: 17, 17: 17, 18: 16}
    messages = [
        message
        for day, date in dates.items()
        for message in nights.run(
            day, {field: estimated("H", date, stage="head emergence", **details)}
        )
    ]
    assert len(messages) == 4
    for message in messages:
        assert "flower" not in (message.subject + message.text + message.html).lower()
        assert "Head emergence: Feekes 10.5, when half the main heads of barley" in message.text
        assert "Crop: Barley\n  Variety: ND Genesis" in message.text


def test_a_list_is_headed_by_each_sites_own_crop(nights):
    crops = ["barley", "durum", "wheat", None]
    risks = {site(f"Field {n}", crop=crop): wheat("H", 4) for n, crop in enumerate(crops)}
    headings = [line for line in nights.run(4, risks)[0].text.splitlines() if line.endswith(":")]
    assert headings == ["Barley:", "Durum:", "Wheat:"]


def test_a_site_may_be_in_several_regions(nights):
    nights.subscribers = [Subscriber(ANN, places=frozenset({"cass county"}))]
    (message,) = nights.run(4, {site(region="ND;Cass County"): wheat("H", 4)})
    assert "Home (ND, Cass County)" in message.text
    assert "You follow Cass County from moderate risk" in message.text


def test_terms_are_defined_once_and_only_where_they_are_used(nights):
    risk = wheat("H", 4, drivers=(Driver("RH7", 81, 70, 0.1),))
    (message,) = nights.run(4, {site(): risk, site("Next"): risk})
    (other,) = nights.run(5, {site("Maize"): blight("H")})
    for words in ("Feekes 10.5.1", "10% or more of all the spikelets", "not what is normal"):
        assert message.text.count(words) == message.html.count(words) == 1
        assert words not in other.text + other.html


def test_outlook_means_only_a_date_that_is_not_the_fields_own(nights):
    risks = {site(): wheat("H", 4, ahead=RISING), site("Maize"): blight("H", ahead=RISING)}
    (message,) = nights.run(4, risks)
    assert "outlook" not in (message.subject + message.text + message.html).lower()
    assert "If it flowers later: Moderate on 5 June, high 6 to 7 June." in message.text
    assert "Days ahead: Moderate on 5 June, high 6 to 7 June." in message.text
    (undated,) = nights.run(5, {site("Undated"): wheat("H", None, 5)})
    assert "Outlook: The risk for another date than the field's own" in undated.text


def test_only_later_dates_are_given_as_later(nights):
    (message,) = nights.run(4, wheat("H", 6, ahead=RISING))
    assert "If it flowers later: High on 7 June." in message.text


def test_a_low_leaf_blight_says_that_it_is_forecast_to_be_high(nights):
    nights.subscribe(Level.LOW)
    (message,) = nights.run(4, blight(".", ahead=RISING))
    assert message.subject == "Northern leaf blight risk low at Home: forecast high on 6 June"
    for part in (message.text, message.html):
        assert "It is forecast to rise to high on Thursday 6 June." in part


def test_a_low_risk_is_no_warning_and_calls_for_no_spray_with_or_without_a_date(nights):
    nights.subscribe(Level.LOW)
    (message,) = nights.run(4, {site(): wheat(".", 5), site("Undated"): wheat(".", None, 4)})
    assert "Early warning" not in message.text
    assert message.text.count("The weather does not call for a spray at present.") == 2


def test_the_days_left_of_an_estimated_window_are_not_exact(nights):
    assert "about Monday 10 June (about 6 days left)" in nights.run(4, estimated("H", 4))[0].text


TOO_LATE = "It is too late to spray for head blight."
NO_SPRAY = "The weather does not call for a spray at present."


@pytest.mark.parametrize(
    ("risk", "by_day"),
    [
        (wheat(".", 8), {4: NO_SPRAY, 15: TOO_LATE}),
        (estimated(".", 2), {4: NO_SPRAY, 9: "It is probably too late to spray for head blight."}),
        (wheat("H", -3), {4: TOO_LATE}),
        (wheat("H", 2, retrospective=True), {9: TOO_LATE}),
        (
            wheat("H", None, 4),
            {4: "Only if the wheat is starting to flower, consider a fungicide."},
        ),
        (wheat("-", 30), {}),
    ],
)
def test_advice_for_the_days_after_a_run_ends_with_the_window(nights, risk, by_day):
    (result,) = nights.prepare(4, risk)[2]
    assert advice_by_day(Watch.of(result, risk)) == {june(n): text for n, text in by_day.items()}


def test_a_later_flowering_date_is_no_forecast_for_this_field(nights):
    nights.subscribe(Level.LOW)
    assert "rise" not in nights.run(4, wheat(".", 4, ahead=RISING))[0].text


@pytest.mark.parametrize("kind", [RunKind.LIVE, RunKind.DEMO])
@pytest.mark.parametrize("fields", [1, 2, 12])
@pytest.mark.parametrize("flowering", [3, 12])
def test_a_subject_is_short_and_no_surer_than_its_alerts(nights, kind, fields, flowering):
    nights.kind = kind
    doubts = {"outlook": True, "caveats": ("no forecast", "approximate for barley")}
    risk = estimated("H", flowering, stage="head emergence", **doubts)
    risks = {site(f"{LONG_NAME} {n}"): risk for n in range(fields)}
    (message,) = nights.run(4, risks | {site("Maize"): blight("M")})
    assert len(message.subject.rpartition("] ")[2]) <= 78
    assert "Head blight outlook high (unsure) at " in message.subject
    assert "June" not in message.subject or "about" in message.subject
    assert message.subject.endswith("(+1)")


def test_a_subject_loses_the_least_that_it_can(nights):
    risk = wheat("H", 4)._replace(outlook=True, caveats=("no forecast",))
    assert nights.run(4, {site("Kansas City"): risk})[0].subject == (
        "Head blight outlook high (no forecast) at Kansas City: spray until 10 June"
    )


def test_a_subject_is_an_outlook_if_any_site_that_it_counts_is(nights):
    risks = {site(): wheat("H", 4), site("Next"): wheat("H", 4, outlook=True)}
    assert "outlook high at Home and Next" in nights.run(4, risks)[0].subject
