from datetime import date, timedelta

import pytest

from forecaster.crops import Rating, Spraying
from forecaster.faults import Fault, Part
from forecaster.models.stages import parse_stage, stages_of
from forecaster.service.forms import limits
from forecaster.store.clock import undo_future
from tests.service.forms.desk import ANN, BOB, NOW, Desk, words

TODAY, FHB = date(2024, 6, 10), frozenset({"fhb"})


def stages(desk, site="Open"):
    return [seen.stage.name for seen in desk.site(site).stages]


def test_a_report_reaches_the_field_once_and_says_who_made_it(desk):
    entries = {"stage": "wheat headed", "sprayed": "fhb", "disease": "fhb", "severity": "2,5"}
    for _ in range(2):
        reply = desk.send(ANN, "Open", **entries, incidence="10%", don="<0.5")
    assert "Your report is saved" in words(reply)
    assert [(r.status_code, r.headers["Location"]) for r in reply.history] == [(303, "?done=saved")]
    site = desk.site("Open")
    assert (stages(desk), site.sprays) == (["headed"], (Spraying(TODAY, FHB),))
    assert site.ratings == (Rating(TODAY, FHB, 2.5, 10, 0),)
    (row,) = desk.exported()
    assert (row["reader"], row["name"], row["stage"]) == (ANN, "'=Ann <b>", "wheat headed")

    bobs = desk.web.get(desk.links.report(BOB, "Open"))
    assert "10 June 2024, by =Ann <b> Wheat: headed." in words(bobs)
    assert [text for text in (ANN, "<b>", "<i>", "Withdraw") if text in bobs.text] == []
    assert (bobs.headers["Cache-Control"], bobs.headers["Referrer-Policy"]) == (
        "no-store",
        "no-referrer",
    )


def test_a_fault_is_named_and_the_form_comes_back_as_it_was_sent(desk):
    cases = [
        ("Open", {"stage": ""}, "nothing to report yet"),
        ("Open", {"date": "2024-06-11", "sprayed": "fhb"}, "Date: it is in the future"),
        ("Open", {"date": "2023-06-10", "sprayed": "fhb"}, "Is the year right?"),
        ("Open", {"written_stage": "10"}, "does '10' mean Feekes 10 or Zadoks 10?"),
        ("Open", {"stage": "wheat milk", "written_stage": "F10.1"}, "is it milk or Feekes 10.1?"),
        ("Open", {"written_stage": "1" * 81}, "at most 80 characters"),
        ("Open", {"sprayed": "nlb"}, "only diseases that are listed"),
        ("Open", {"severity": "101"}, "Severity: it must be a number from 0 to 100."),
        ("Open", {"severity": "30", "incidence": "20"}, "above the incidence"),
        ("olson", {"severity": "3"}, "which disease was rated?"),
        ("Open", {"stage": "wheat milk", "don": '"><script>'}, "DON: it is not a number."),
    ]
    for site, entries, fault in cases:
        reply = desk.send(ANN, site, **entries)
        assert (reply.status_code, fault in words(reply)) == (422, True), words(reply)
    assert 'value="wheat milk" selected' in reply.text
    assert 'value="&#34;&gt;&lt;script&gt;"' in reply.text
    assert desk.exported() == []


@pytest.mark.parametrize("crop", ["wheat", "durum", "barley", "maize", "soybean", "potato"])
def test_every_stage_on_offer_is_read_back_from_the_store_as_itself(crop):
    assert [parse_stage(stage.name, (crop,)) for stage in stages_of(crop)] == stages_of(crop)


@pytest.mark.slow
def test_she_corrects_and_withdraws_only_her_own_and_nothing_is_lost(desk):
    link = desk.links.report(ANN, "Open")
    desk.send(ANN, "Open", written_stage="F10.1", date="2024-06-09")
    assert 'value="wheat Feekes 10.1"' in desk.web.get(f"{link}?correct=1").text
    for attempt in ({"withdraw": 1}, {"corrects": 1, "stage": "wheat milk"}):
        assert desk.send(BOB, "Open", **attempt).status_code == 403
        assert desk.send(ANN, "olson", **attempt).status_code == 403
    desk.web.get(f"{link}?withdraw=1&stage=wheat+milk")
    assert stages(desk) == ["Feekes 10.1"]

    # A double tap, and then another correction from the same old page.
    for stage in ("headed", "headed", "late boot"):
        desk.send(ANN, "Open", corrects=1, stage=stage)
    assert stages(desk) == ["late boot"]
    assert "Withdrawn Wheat: late boot. Send again" in words(desk.send(ANN, "Open", withdraw=3))
    assert stages(desk) == []
    assert [(row["stage"], row["corrects"], row["withdrawn_by"]) for row in desk.exported()] == [
        ("wheat Feekes 10.1", "", ANN),
        ("wheat headed", "1", ANN),
        ("wheat late boot", "2", ANN),
    ]


@pytest.mark.slow
def test_the_operator_sees_withdraws_and_reinstates_a_report(desk):
    def reports(*arguments):
        office = desk.office
        return office.cli("reports", *arguments, "-c", office.config, "--data-dir", office.data)

    desk.send(BOB, "Open", stage="milk", sprayed="fhb")
    assert f"1  2024-06-10  open  {BOB}  Wheat: milk. Sprayed against fhb." in reports("list").out
    assert (reports("withdraw", 1).code, stages(desk)) == (0, [])
    assert "Withdrawn by the operator" in reports("list", "--site", "Open").out
    assert (reports("reinstate", 1).code, stages(desk)) == (0, ["milk"])
    assert "There is no report 2" in reports("withdraw", 2).err
    assert reports("revoke-links").code == 0
    assert desk.send(BOB, "Open", stage="dough").status_code == 404


@pytest.mark.slow
def test_reports_and_links_outlast_a_backup_and_restore(desk, monkeypatch):
    office, backup = desk.office, desk.office.folder / "backup.db"
    desk.send(ANN, "Open", stage="milk")
    before = desk.exported()
    assert office.command("backup", backup).code == 0
    assert backup.stat().st_mode & 0o077 == 0
    monkeypatch.delenv("FORECASTER_DATABASE_URL", raising=False)
    office.data = office.folder / "restored"
    assert office.command("restore", backup).code == 0
    restored = Desk(office)
    assert restored.exported() == before
    assert restored.web.post(desk.links.report(ANN, "Open"), data={"stage": "dough"}).is_success
    assert stages(restored) == ["milk", "dough"]


@pytest.mark.slow
def test_size_and_rate_are_limited_for_each_reader(desk):
    link = desk.links.report(ANN, "Open")
    assert desk.send(ANN, "Open", stage="x" * limits.LONGEST_FORM).status_code == 413
    assert desk.web.post(link, content=iter([b"x" * 5000] * 2)).status_code == 413
    assert desk.web.post(link, json={"stage": "milk"}).status_code == 415
    replies = [desk.send(ANN, "Open", severity=n) for n in range(limits.MOST_PER_MINUTE + 1)]
    assert [reply.status_code for reply in replies] == [200] * 30 + [429]
    assert 'value="30"' in replies[-1].text
    assert len(desk.exported()) == 30
    assert desk.send(BOB, "Open", stage="milk").is_success
    assert desk.web.post(desk.links.unsubscribe(ANN)).is_success


def test_a_reader_has_500_changes_a_day(monkeypatch):
    allowance, taken = limits.Allowance(), []
    for second in range(0, 86_410, 10):
        monkeypatch.setattr(limits.time, "monotonic", lambda second=second: second)
        taken += [second] * allowance.take(ANN)
    assert taken == [*range(0, 5000, 10), 86_400]


@pytest.mark.slow
def test_a_report_that_a_wrong_clock_dated_ahead_is_withdrawn(desk, time_machine):
    time_machine.move_to(NOW + timedelta(30))
    desk.send(ANN, "Open", stage="milk")
    desk.send(ANN, "Open", stage="headed", date="2024-06-10")
    with desk.folder.writing() as engine, engine.begin() as connection:
        undo_future(connection, NOW, Fault(Part.RUN, "The clock was ahead."))
    assert stages(desk) == ["headed"]
    assert {row["made_at"] for row in desk.exported()} == {"2024-06-10T15:00:00Z"}
