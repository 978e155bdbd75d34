from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from forecaster.faults import Fault, Part
from forecaster.publish.alerts.operator import tell_operator, tell_operator_without_store
from forecaster.publish.alerts.run_troubles import tell_operator_of_run
from forecaster.settings.config import Config
from forecaster.store.folder import DataFolder
from forecaster.store.outbox import State
from tests.mail_server import Inbox, mail_server
from tests.publish.alerts.nights import ANN, blight, site

NOW = datetime(2019, 6, 7, 8, tzinfo=UTC)
OPERATOR = "operator@example.org"


@pytest.fixture
def tell(nights):
    nights.configure(operator=OPERATOR)

    def tell(kind, *keys, state=State.SENT):
        troubles = {key: f"{key} is broken." for key in keys}
        tell_operator(nights.connection, nights.config, NOW, kind, troubles)
        return nights.collect(NOW, state)

    return tell


@pytest.fixture
def night(nights):
    nights.configure(operator=OPERATOR)

    def night(*faults, silent=False, **fields):
        setup, run, (result,) = nights.prepare(7, {site(**fields): blight(".")})
        result = replace(result, last_observed=NOW - timedelta(2 * silent))
        tell_operator_of_run(nights.connection, setup, run, [result], faults)
        return [message.subject.partition(" (")[0] for message in nights.collect(NOW)]

    return night


def test_one_email_for_all_that_is_new_and_one_for_all_that_cleared(tell):
    (alarm,) = tell("station", "A", "B")
    assert (alarm.recipient, alarm.text.count("is broken")) == (OPERATOR, 2)
    assert tell("station", "A", "B") == []
    mended, alarm = tell("station", "B", "C")
    assert "recovered" in mended.subject
    assert [f"{key} is" in mended.text for key in "ABC"] == [True, False, False]
    assert [f"{key} is" in alarm.text for key in "ABC"] == [False, False, True]
    assert len(tell("station")) == 1
    assert tell("station") == []


def test_one_failure_giving_way_to_another_is_no_recovery(tell):
    tell("run", "Disk")
    (message,) = tell("run", "Feed")
    assert "failed" in message.subject


def test_an_alarm_that_went_stale_is_raised_again(tell):
    tell("run", "Disk", state=State.DROPPED)
    assert len(tell("run", "Disk")) == 1


def test_with_no_operator_nothing_is_queued(nights):
    tell_operator(nights.connection, nights.config, NOW, "run", {"a": "A is broken."})
    assert nights.collect(NOW) == []


def failing(cause, *codes):
    return [Fault("IEM", cause, f"iem:{code}") for code in codes]


def test_a_feed_that_is_down_for_days_is_one_cause(night):
    assert night(*failing("HTTP 503", *"ABCDEFG", "ORD")) == ["The run failed or had faults"]
    assert night(*failing("timed out", "ORD"), silent=True) == []
    assert night(*failing("timed out", *"ABCDEFG", "ORD"), silent=True) == []
    assert night() == ["The run has recovered"]


def test_a_feed_that_fails_for_one_station_hides_no_wider_failure(night):
    night(*failing("HTTP 500", "A"))
    assert night(*failing("HTTP 500", "A", "ORD"), silent=True) == ["The run failed or had faults"]


def test_a_silent_station_is_told_though_another_feed_is_down(night):
    fault = Fault("Open-Meteo", "HTTP 503", "iem:ORD")
    night(fault)
    assert night(fault, silent=True) == ["Weather station silent"]
    assert night() == ["The run has recovered; weather station recovered"]


@pytest.fixture
def station(nights):
    """One letter a night; the subjects by night. S is silent and covered, F is much filled in."""
    nights.configure(operator=OPERATOR)

    def station(letters):
        subjects = {}
        for day, letter in enumerate(letters, 1):
            risk = blight(".")._replace(filled_share=0.6) if letter in "SF" else blight(letter)
            setup, run, (result,) = nights.prepare(day, risk)
            result = replace(result, last_observed=run.as_of - timedelta(2 * (letter == "S")))
            tell_operator_of_run(nights.connection, setup, run, [result], [])
            for message in nights.collect(run.as_of):
                subjects[day] = message.subject.partition(" (")[0]
        return subjects

    return station


NO_DATA, SILENT = "Sites in season have no data", "Weather station silent"


@pytest.mark.parametrize(
    ("letters", "subjects"),
    [
        (".?????....", {2: NO_DATA, 9: "Sites have data again"}),
        ("?.?.?..?.?", {1: NO_DATA}),
        ("???------", {1: NO_DATA}),
        ("SSFFS..", {1: SILENT, 6: "Weather station recovered"}),
        ("S??.", {1: SILENT, 2: NO_DATA, 4: "Weather station recovered"}),
        ("FF.FF.....", {1: "Much of a station's weather is missing or rejected"}),
    ],
)
def test_a_station_s_trouble_is_told_once_and_its_recovery_only_when_true(
    station, letters, subjects
):
    assert station(letters) == subjects


def test_last_seasons_dates_are_told_once_with_no_all_clear(night):
    old = date(2018, 6, 1)
    assert night(flowering=old) == ["Some sites have last season's dates"]
    assert night(flowering=old) == night() == []


def test_a_refused_subscriber_is_told_once(night):
    refusal = Fault(Part.MAIL_REFUSED, "550 No such user", recipient=ANN)
    assert night(refusal) == ["A subscriber cannot be reached"]
    assert night() == night(refusal) == []


def test_a_failed_database_gives_one_email_and_its_recovery_another(tmp_path):
    inbox = Inbox()
    mail = {"host": "127.0.0.1", "port": inbox.port, "security": "none", "sender": ANN}
    config = Config(sites="sites.csv", operator=OPERATOR, mail=mail)
    folder = DataFolder.of(config, tmp_path)
    tell_operator_without_store(config, folder, NOW, "The mail server is down as well.")
    with mail_server(inbox):
        for cause in (None, "The disk is full.", "The disk is full.", None, None):
            tell_operator_without_store(config, folder, NOW, cause)
    alarm, mended = inbox.accepted
    assert "The disk is full." in alarm.get_content()
    assert "recovered" in mended["Subject"]
