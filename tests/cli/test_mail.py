from datetime import UTC, datetime, timedelta

import pytest

from forecaster.nightly.pipeline import run_night
from forecaster.nightly.rehearsal import rehearse
from forecaster.settings.mail import PASSWORD_VARIABLE, USER_VARIABLE
from forecaster.settings.setup import load_setup
from forecaster.store.folder import DataFolder
from forecaster.store.runs import RunKind
from tests.mail_server import Inbox, free_port, mail_server, read_mail
from tests.office import OFFLINE, weather_table

ANN, BOB = "ann@example.org", "bob@example.org"


def configure(office, port):
    office.configure(
        'subscribers = "people.csv"\noperator = "operator@example.org"',
        f'{OFFLINE}[mail]\nhost = "127.0.0.1"\nport = {port}\nsecurity = "none"\nsender = "{ANN}"',
    )


@pytest.fixture
def inbox(office):
    """Of a server that is not yet up, for an office with one damp field in flower on 7 June."""
    inbox = Inbox()
    office.write_weather(weather_table(dampness=6, days=90))
    field = {"crop": "wheat", "flowering": "2019-06-05", "resistance": "VS", "corn_residue": "yes"}
    office.write_sites({"site": "home", **field})
    office.write_table("people.csv", [{"email": ANN}, {"email": BOB}])
    configure(office, inbox.port)
    return inbox


def preview(office, *arguments):
    where = ("--config", office.config, "--data-dir", office.data, "--as-of", "2019-06-07")
    return office.cli("mail", "preview", *where, *arguments)


def test_a_preview_shows_what_the_run_then_writes_and_changes_nothing(office, inbox):
    shown = preview(office, "--to", ANN.upper(), "--out", office.folder / "out")
    assert (shown.code, shown.out.count("Subject:")) == (0, 1)
    assert sorted(path.suffix for path in (office.folder / "out").iterdir()) == [".eml", ".html"]
    assert not office.data.exists()

    office.replay("2019-06-07")
    ann, _ = (read_mail(path.read_bytes()) for path in sorted((office.data / "mail").iterdir()))
    assert "\n".join(ann.get_body(("plain",)).get_content().splitlines()) in shown.out
    assert preview(office).out == ""
    assert len(office.query("SELECT * FROM runs")) == 1


def test_a_preview_for_a_stranger_is_refused(office, inbox):
    assert preview(office, "--to", "nobody@example.org").code == 2


def test_alerts_outlast_a_night_without_the_mail_server(office, inbox):
    setup, now = load_setup(office.config), datetime(2019, 6, 7, 8, tzinfo=UTC)
    folder = DataFolder.of(setup.config, office.data)
    assert run_night(setup, folder, RunKind.LIVE, now).faults
    with mail_server(inbox):
        for day in (1, 1, 2):
            assert not run_night(setup, folder, RunKind.LIVE, now + timedelta(day)).faults
    assert sorted(inbox.recipients) == [ANN, BOB, *["operator@example.org"] * 2]
    alarm, mended = (m["Subject"] for m in inbox.accepted if m["To"].startswith("operator"))
    assert "failed" in alarm
    assert "recovered" in mended


def test_what_was_only_written_to_files_is_mailed_once_there_is_a_server(office, inbox):
    def night(day):
        setup, now = load_setup(office.config), datetime(2019, 6, day, 8, tzinfo=UTC)
        return run_night(setup, DataFolder.of(setup.config, office.data), RunKind.LIVE, now).alerts

    office.configure('subscribers = "people.csv"')
    assert [night(day).written for day in (6, 7)] == [2, 0]
    configure(office, inbox.port)
    setup, now = load_setup(office.config), datetime(2019, 6, 8, 8, tzinfo=UTC)
    previewed, _ = rehearse(setup, DataFolder.of(setup.config, office.data), RunKind.LIVE, now)
    assert len(previewed) == 2
    with mail_server(inbox):
        assert [night(day).sent for day in (8, 9)] == [2, 0]


def test_a_test_message_goes_to_the_operator_or_the_address_given(office):
    with mail_server() as inbox:
        configure(office, inbox.port)
        for address in ([], [BOB]):
            assert office.cli("mail", "test", "--config", office.config, *address).code == 0
    assert inbox.recipients == ["operator@example.org", BOB]


def test_a_test_message_says_why_it_failed(office):
    without = office.cli("mail", "test", "--config", office.config, ANN)
    assert (without.code, "no [mail] table" in without.err) == (2, True)
    configure(office, free_port())
    down = office.cli("mail", "test", "--config", office.config)
    assert (down.code, "Connection refused" in down.err) == (1, True)
    assert office.cli("mail", "test", "--config", office.config, "ann").code == 2


def test_the_server_s_reason_for_refusing_a_login_is_shown(office, inbox, monkeypatch):
    monkeypatch.setenv(USER_VARIABLE, "office")
    with mail_server(inbox, auth_require_tls=False):
        configure(office, inbox.port)
        assert "a login needs both" in office.cli("check", "--config", office.config).err
        monkeypatch.setenv(PASSWORD_VARIABLE, "correct-horse")
        inbox.fail("passwords off")
        refused = office.cli("mail", "test", "--config", office.config)
    assert (refused.code, "550 5.7.30 Basic authentication" in refused.err) == (1, True)
