"""What the service's hourly pass makes of reports and of readers who leave."""

from datetime import UTC, datetime, timedelta

import pytest

from forecaster.nightly import grid, pipeline
from forecaster.service.tick import tick
from tests.grid_office import GRID, add_grid
from tests.mail_server import Inbox, mail_server
from tests.office import OFFLINE
from tests.service.forms.desk import ANN, BOB, NOW, SERVICE, Desk, words

pytestmark = pytest.mark.slow
OPERATOR = "admin@example.org"
SEEN = "early heading"
KEYS = f'subscribers = "people.csv"\noperator = "{OPERATOR}"\ndiseases = ["fhb"]\n'


@pytest.fixture
def served(live, feeds, time_machine):
    """Ann follows Omaha and Bob Fargo. Mail waits until a server is started for `served.inbox`."""
    time_machine.move_to(NOW)
    inbox = Inbox()
    mail = (
        f'[mail]\nhost = "127.0.0.1"\nport = {inbox.port}\nsecurity = "none"\nsender = "r@a.org"\n'
    )
    live.configure(KEYS + 'scouting = "scouting.csv"', feeds.config() + SERVICE + mail)
    live.people = [
        {"email": ANN, "regions": "omaha", "level": "low"},
        {"email": BOB, "regions": "fargo", "level": "low"},
    ]
    live.write_table("people.csv", live.people)
    live.write_sites(*(site | {"crop": "wheat", "flowering": "2024-06-14"} for site in live.sites))
    (live.folder / "scouting.csv").write_text("site,date,stage\n")
    desk = Desk(live)
    desk.inbox = inbox
    return desk


def runs(desk):
    return len(desk.office.query("SELECT id FROM runs"))


def page_of(desk, site):
    return (desk.office.data / "site" / "sites" / f"{site}.json").read_text().casefold()


def test_a_report_or_a_scouting_row_counts_from_the_next_pass_and_repeats_no_alert(served):
    live = served.office
    with mail_server(served.inbox) as inbox:
        live.tick("2024-06-10T08:00Z")
        live.tick("2024-06-10T14:10Z")
        assert (runs(served), sorted(inbox.recipients)) == (1, [ANN, BOB])
        assert SEEN not in page_of(served, "omaha")

        served.send(ANN, "omaha", stage=SEEN)
        # Her news is not about the reported field, so it waits for the night.
        live.write_table("people.csv", [*live.people, live.people[1] | {"email": "cy@example.org"}])
        live.tick("2024-06-10T15:10Z")
        live.tick("2024-06-10T16:10Z")
        assert (runs(served), SEEN in page_of(served, "omaha")) == (2, True)
        assert len(inbox.recipients) == 2

        live.tick("2024-06-11T08:00Z")
        assert inbox.recipients[2:] == ["cy@example.org"]

        served.send(ANN, "omaha", withdraw=1)
        live.tick("2024-06-11T09:10Z")
        assert (runs(served), SEEN in page_of(served, "omaha")) == (4, False)

        (live.folder / "scouting.csv").write_text(
            "site,date,stage\nfargo,2024-06-11,early heading\n"
        )
        live.tick("2024-06-11T10:10Z")
        assert (runs(served), SEEN in page_of(served, "fargo")) == (5, True)


def test_a_report_made_during_a_run_is_taken_up_by_the_next_pass(served, monkeypatch):
    pull_weather = pipeline.pull_weather
    monkeypatch.setattr(
        pipeline,
        "pull_weather",
        lambda *arguments: served.send(ANN, "omaha", stage=SEEN) and pull_weather(*arguments),
    )
    with mail_server(served.inbox):
        served.office.tick("2024-06-10T15:00Z")
        assert SEEN not in page_of(served, "omaha")
        served.office.tick("2024-06-10T15:10Z")
    assert SEEN in page_of(served, "omaha")


def test_a_pass_for_one_report_loses_no_digest_that_waits(served):
    served.office.tick("2024-06-10T08:00Z")
    served.send(ANN, "omaha", severity=0)
    with mail_server(served.inbox) as inbox:
        served.office.tick("2024-06-10T15:10Z")
    assert sorted(to for to in inbox.recipients if to != OPERATOR) == [ANN, BOB]


def test_unsubscribing_stops_waiting_mail_holds_is_shown_and_can_be_undone(served):
    live, link = served.office, served.links.unsubscribe(ANN)
    live.tick("2024-06-10T08:00Z")
    assert "Alerts go to a…@example.org" in words(served.web.get(link))
    assert live.query("SELECT * FROM unsubscribed") == []
    one_click = served.web.post(link, files={"List-Unsubscribe": (None, "One-Click")})
    assert (one_click.status_code, one_click.history) == (200, [])
    assert served.send(ANN, "omaha", stage="milk").status_code == 404

    with mail_server(served.inbox) as inbox:
        for moment in ("2024-06-10T15:10Z", "2024-06-11T08:00Z", "2024-06-12T08:00Z"):
            live.tick(moment)
        assert (ANN in inbox.recipients, BOB in inbox.recipients) == (False, True)
        (notice,) = [mail for mail in inbox.accepted if "unsubscribed" in mail["Subject"]]
        assert (notice["To"], ANN in notice.get_content()) == (OPERATOR, True)
        assert f"Unsubscribed, so not mailed: {ANN}." in live.command("status").out

        assert "You are subscribed again" in words(served.web.post(link, data={"undo": "yes"}))
        live.tick("2024-06-13T08:00Z")
        assert inbox.recipients.count(ANN) == 1

    served.web.post(link, data={"List-Unsubscribe": "One-Click"})
    resubscribe = "mail", "resubscribe", ANN.upper(), "-c", live.config, "--data-dir", live.data
    assert [live.cli(*resubscribe).code for _ in range(2)] == [0, 2]


def test_a_pass_for_a_report_keeps_the_grid_until_its_sites_would_fall_silent(office, monkeypatch):
    night = datetime(2019, 6, 10, 8, tzinfo=UTC)
    store, record = add_grid(office, days=70)
    store.write(record)
    office.write_sites({"site": "a", "latitude": 42, "station": "grid", "crop": "wheat"})
    office.configure('scouting = "scouting.csv"\ndiseases = ["fhb"]', OFFLINE + GRID)
    scored, score_grid = [], grid.score_grid
    monkeypatch.setattr(grid, "score_grid", lambda *given: scored.append(1) or score_grid(*given))

    def report(stage, hours):
        (office.folder / "scouting.csv").write_text(f"site,date,stage\na,2019-06-10,{stage}\n")
        tick(office.config, office.data, night + timedelta(hours=hours))
        return sorted(path.read_bytes() for path in office.data.glob("site/surface/*.png"))

    pictures = report("boot", 0)
    assert len(set(pictures)) > 1
    assert (report("heading", 7), len(scored)) == (pictures, 1)
    first, second = office.query("SELECT cells, cell_levels, faults FROM runs")
    assert (first["cells"], first) == (9, second)

    # The grid's weather ended 8 hours before the night's run.
    report("headed", 17)
    assert len(scored) == 2
