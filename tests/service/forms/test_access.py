from datetime import timedelta

import pytest

from forecaster.service import edits
from forecaster.service.edits import Edits
from tests.service.forms.desk import ANN, BOB, NOW, words


def refused(desk, link):
    """The status with which it is, after making sure that nothing shows or changes."""
    replies = desk.web.get(link), desk.web.post(link, data={"sprayed": "nlb", "stage": "harvested"})
    for reply in replies:
        shown = words(reply).casefold()
        assert [text for text in ("olson", "open", "cass", "ann", "@") if text in shown] == []
    assert desk.office.query("SELECT * FROM phone_reports") == []
    assert desk.office.query("SELECT * FROM unsubscribed") == []
    (status,) = {reply.status_code for reply in replies}
    return status


def test_a_forged_expired_or_removed_readers_link_changes_and_shows_nothing(desk, time_machine):
    link, leave = desk.links.report(ANN, "olson"), desk.links.unsubscribe(ANN)
    assert "Report on Olson's" in words(desk.web.get(link))
    for forged in (
        link[:-1] + "01"[link[-1] == "0"],
        link[:-9],
        link.replace("/report/", "/unsubscribe/"),
        leave.replace("/unsubscribe/", "/report/"),
        desk.links.report(BOB, "olson"),
        desk.links.report("eve@example.org", "Open"),
    ):
        assert refused(desk, forged) == 404

    time_machine.move_to(NOW + timedelta(121))
    assert refused(desk, link) == 410
    time_machine.move_to(NOW + timedelta(366))
    assert refused(desk, leave) == 410

    time_machine.move_to(NOW)
    desk.office.write_table("people.csv", desk.office.people[1:])
    assert (refused(desk, link), refused(desk, leave)) == (404, 404)


@pytest.mark.slow
def test_a_broken_edit_opens_nothing_but_closes_what_it_takes_away(desk):
    office, broken = desk.office, {"email": "not an address"}
    anns, bobs = desk.links.report(ANN, "olson"), desk.links.report(BOB, "Open")
    Edits(office.config, office.data).accept()

    office.write_table("people.csv", [{"email": BOB, "regions": "Cass"}, broken])
    assert (refused(desk, anns), refused(desk, desk.links.report(BOB, "olson"))) == (404, 404)
    assert desk.web.get(bobs).is_success
    # She is still mailed, from the last valid files.
    assert desk.web.get(desk.links.unsubscribe(ANN)).is_success

    office.write_table("people.csv", office.people)
    office.write_sites(office.sites[0] | {"public": "no"}, office.sites[1] | {"latitude": "north"})
    assert (refused(desk, bobs), desk.web.get(anns).is_success) == (404, True)

    office.config.write_text("not [ a config")
    assert desk.web.get(anns).is_success
    (office.data / "last-valid-settings.zip").unlink()
    assert desk.web.get(anns).status_code == 503


@pytest.mark.slow
def test_the_tables_are_read_again_only_after_an_edit(desk, monkeypatch):
    loads, load_setup = [], edits.load_setup
    monkeypatch.setattr(edits, "load_setup", lambda path: loads.append(path) or load_setup(path))
    link = desk.links.report(ANN, "olson")
    assert (refused(desk, link[:-1]), loads) == (404, [])
    assert all(desk.web.get(link).is_success for _ in range(3))
    assert len(loads) == 1
    desk.office.write_table("people.csv", [{"email": ANN, "regions": "Cass", "diseases": "fhb"}])
    assert (refused(desk, link), len(loads)) == (404, 2)


@pytest.mark.slow
def test_a_reader_of_the_bulletin_alone_follows_no_field_but_can_unsubscribe(desk):
    desk.office.write_table("people.csv", [{"email": ANN, "regions": "Cass", "bulletin": "only"}])
    assert refused(desk, desk.links.report(ANN, "olson")) == 404
    assert desk.web.get(desk.links.unsubscribe(ANN)).is_success
