"""The service and `run` under a mail server's limits."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from forecaster.service.status import read_status
from forecaster.service.status_text import describe
from forecaster.settings.config import load_config
from forecaster.settings.mail import MailSettings
from forecaster.store.folder import DataFolder
from tests.mail_server import FAULTS, mail_server

NIGHT = datetime(2024, 6, 10, 8, tzinfo=UTC)
OPERATOR = "admin@example.org"
PEOPLE = [f"agent{number:02}@example.org" for number in range(26)]


@pytest.fixture
def inbox(live):
    live.write_table("people.csv", [{"email": email, "level": "low"} for email in PEOPLE])
    with mail_server() as inbox:
        with live.config.open("a") as config:
            config.write(
                f'\n[mail]\nhost = "127.0.0.1"\nport = {inbox.port}\nsecurity = "none"\n'
                'sender = "risk@example.org"\n'
            )
        yield inbox


@pytest.fixture
def clock(live, inbox, monkeypatch):
    """A limit of two a minute, on a clock that only a sleep moves."""
    with live.config.open("a") as config:
        config.write("messages_per_minute = 2\n")
    clock = SimpleNamespace(seconds=0, sent_by_pause=[])

    def sleep(seconds):
        # This fails if the sleeper holds the lock.
        with DataFolder.of(load_config(live.config), live.data).writing():
            clock.sent_by_pause.append(len(inbox.accepted))
        clock.seconds += seconds

    clock.sleep = sleep
    clock.time = clock.monotonic = lambda: clock.seconds
    for module in ("nightly.held_mail", "publish.mail.pace", "service.tick"):
        monkeypatch.setattr(f"forecaster.{module}.time", clock)
    return clock


def to_operator(inbox):
    return [m["Subject"].partition(" (")[0] for m in inbox.accepted if m["To"] == OPERATOR]


def to_others(inbox):
    return sorted(address for address in inbox.recipients if address != OPERATOR)


def status(live):
    config = load_config(live.config)
    return list(describe(read_status(config, DataFolder.of(config, live.data), NIGHT)))


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["gmail quota", "unexplained"])
def test_after_a_sender_s_fault_everyone_and_the_operator_hear_once(live, inbox, fault, caplog):
    inbox.fail(fault, after=3)
    for hour in (0, 1, 7):
        live.tick(NIGHT + timedelta(hours=hour))
    assert FAULTS[fault][1] in caplog.text
    assert status(live)[-2] == "Mail waiting to be sent: 24."
    assert FAULTS[fault][1] in status(live)[-1]
    assert live.query("SELECT id FROM outbox WHERE state = 'refused'") == []

    inbox.mend()
    live.tick(NIGHT + timedelta(hours=8))
    assert to_others(inbox) == PEOPLE
    live.tick(NIGHT + timedelta(days=1))
    assert to_operator(inbox) == ["The run failed or had faults", "The run has recovered"]


@pytest.mark.slow
# The second fails the server while many messages wait, but only puts off a few.
@pytest.mark.parametrize("fault", ["busy", "unexplained"])
def test_the_operator_hears_once_of_an_outage_that_outlasts_the_mail_it_held_up(live, inbox, fault):
    inbox.fail(fault)
    live.tick(NIGHT)
    live.write_table("people.csv", [{"email": PEOPLE[0], "regions": "fargo", "level": "high"}])
    live.tick(NIGHT + timedelta(4))
    inbox.mend()
    live.tick(NIGHT + timedelta(5))
    assert to_others(inbox) == []
    assert to_operator(inbox) == ["The run failed or had faults", "The run has recovered"]
    assert FAULTS[fault][1] in inbox.accepted[0].get_content()


def test_mail_keeps_to_the_limit_with_the_lock_free_and_yields_to_the_next_tick(live, inbox, clock):
    live.tick(NIGHT)
    assert (clock.seconds, len(inbox.accepted)) == (540, 20)
    # The limit holds from one process to the next.
    live.tick(NIGHT + timedelta(minutes=10))
    assert clock.sent_by_pause == list(range(2, 26, 2))
    assert inbox.recipients == PEOPLE
    assert len(live.query("SELECT id FROM runs")) == 1


def test_the_operator_hears_once_of_what_fails_in_a_later_minute(live, inbox, clock):
    inbox.replies[PEOPLE[4]] = "550 5.1.1 No such user"
    inbox.fail("microsoft quota", after=10)
    for minutes in (0, 10, 70):
        live.tick(NIGHT + timedelta(minutes=minutes))
    inbox.mend()
    live.tick(NIGHT + timedelta(minutes=130))
    assert to_operator(inbox) == ["A subscriber cannot be reached", "The run failed or had faults"]
    assert Counter(PEOPLE) - Counter(to_others(inbox)) == {PEOPLE[4]: 1}
    assert len(to_others(inbox)) == 25


@pytest.mark.slow
def test_a_fault_that_spares_each_night_s_first_batch_is_one_fault(live, inbox, clock):
    for night in range(5):
        # Newcomers, so that every night has three batches.
        people = [{"email": f"{night}{email}", "level": "low"} for email in PEOPLE[:6]]
        live.write_table("people.csv", people)
        clock.seconds += 3600
        if night < 3:
            inbox.fail("microsoft quota", after=4)
        live.tick(NIGHT + timedelta(night))
        inbox.mend()
        live.tick(NIGHT + timedelta(night, hours=7))
        assert len(to_others(inbox)) == 6 * (night + 1)
        if night == 2:
            assert to_operator(inbox) == ["The run failed or had faults"]
    assert to_operator(inbox) == ["The run failed or had faults", "The run has recovered"]


def test_a_run_by_hand_stays_until_all_is_sent(live, inbox, clock, feeds):
    feeds.now = datetime.now(UTC)
    live.write_sites(live.sites[0] | {"flowering": feeds.now.date().isoformat()})
    outcome = live.cli("run", "--config", live.config, "--data-dir", live.data)
    assert (outcome.code, to_others(inbox)) == (0, PEOPLE)
    assert "Alerts sent: 26" in outcome.out


@pytest.mark.parametrize(
    ("host", "limit"),
    [
        ("smtp.office365.com", 30),
        ("SMTP.Office365.us.", 30),
        ("smtp-mail.outlook.com", 30),
        ("example-edu.mail.protection.outlook.com", None),
        ("smtp.gmail.com", None),
        ("relay.example.edu", None),
    ],
)
def test_only_microsoft_s_mailboxes_are_paced_unasked(host, limit):
    assert MailSettings(host=host, sender=OPERATOR).limit_per_minute == limit
