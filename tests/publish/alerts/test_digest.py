import csv
import io
import subprocess
import sys

import pytest

from forecaster.models.drivers import Driver
from forecaster.models.levels import Level
from forecaster.publish.mail.mime import as_bytes
from forecaster.settings.notes import Note
from forecaster.store.runs import RunKind
from tests.mail_server import read_mail
from tests.publish.alerts.nights import blight, june, site, wheat

HOSTILE = '=1+1 <img src=x onerror="alert(1)"> Élan\r\nBcc: x@example.org ../{{ 7*7 }}'


@pytest.mark.parametrize(
    ("risk", "subject"),
    [
        (wheat("H", 4), "Fusarium head blight risk high at Home: last day to spray 10 June"),
        (wheat("M", 9), "Fusarium head blight risk expected moderate at Home: flowering 9 June"),
        (
            wheat("H", 9, outlook=True, basis="degree_days"),
            "Fusarium head blight outlook high at Home: flowering about 9 June",
        ),
        (wheat("H", None, 5), "Fusarium head blight outlook high at Home: check the growth stage"),
        (blight("H"), "Northern leaf blight risk high at Home: scout now"),
    ],
)
def test_the_subject_tells_the_story(nights, risk, subject):
    assert nights.run(5, risk)[0].subject == subject


def test_the_most_urgent_comes_first(nights):
    risks = {
        site("Fifth"): wheat("M", 1),
        site("Fourth"): blight("H"),
        site("Third"): wheat("H", 4),
        site("Second"): wheat("H", 3),
        site("First"): wheat("H", 1),
    }
    (message,) = nights.run(5, risks)
    names = ["First", "Second", "Third", "Fourth", "Fifth"]
    glance, _, cards = message.text.partition("Northern leaf blight: scout now")
    assert sorted(names, key=cards.index) == names
    by_crop = ["Wheat:", "First", "Second", "Third", "Fifth", "Maize:", "Fourth"]
    assert sorted(by_crop, key=glance.index) == by_crop
    assert (
        "Fusarium head blight risk high at First and 2 more sites: first spray deadline 7 June. "
        "Northern leaf blight risk high at Fourth (+1 more alert)"
    ) in message.html
    assert (
        message.subject == "Head blight risk high at First and 2 more: first deadline 7 June (+2)"
    )


def test_both_parts_say_all_that_a_decision_needs(nights):
    nights.configure(site_url="https://example.org/")
    nights.run(4, wheat("M", 4))
    ahead = (Level.HIGH, Level.HIGH, Level.MODERATE)
    (message,) = nights.run(
        5, wheat("H", 4, ahead=ahead, drivers=(Driver("corn_residue", 1, 0, 0.1),))
    )
    for words in (
        "Up from moderate in the alert of 4 June",
        "60% chance of an epidemic (range 55% to 70%)",
        "Corn residue",
        "Last day to spray: Monday 10 June (5 days left)",
        "High 6 to 7 June, moderate on 8 June",
        "30% forecast",
        "https://example.org/#site=home",
    ):
        assert words in message.text
        assert words in message.html


def test_leaf_blight_says_scout_and_never_spray(nights):
    (message,) = nights.run(1, blight("H"))
    assert "Scout" in message.text
    assert "spray" not in message.text
    assert "fungicide" not in message.text


def test_lost_data_are_not_passed_off_as_low_risk(nights):
    nights.run(4, wheat("H", 4))
    (message,) = nights.run(5, wheat("?", 4))
    assert "risk unknown (no data) at Home" in message.subject
    assert "It was high in the alert of 4 June" in message.text
    assert "The station is silent." in message.text


def test_caveats_stand_beside_the_level_everywhere(nights):
    def risk(letter):
        return wheat(letter, 4)._replace(caveats=("no forecast", "untested here"))

    words = " (no forecast, untested here)"
    nights.run(4, {site("Told"): risk("H")})
    new = {site(f"Field {n}"): risk("H") for n in range(41)}
    (message,) = nights.run(5, new | {site("Told"): risk("H")})
    assert "risk high (unsure) at 41 sites" in message.subject
    # Forty lines, ten cards, and the site that is still at risk.
    assert message.text.count(f"HIGH{words}: ") == 51
    assert message.html.count(f"High&nbsp;</span><small>{words}") == 51
    assert {row["level"] for row in csv.DictReader(io.StringIO(message.csv))} == {f"high{words}"}


def test_a_subject_carries_the_caveat_of_any_site_that_it_counts(nights):
    unsure = blight("H")._replace(caveats=("no forecast",))
    (message,) = nights.run(1, {site(): blight("H"), site("Unsure"): unsure})
    assert "risk high (no forecast) at Home and Unsure" in message.subject


def test_wheat_of_unknown_stage_gets_no_deadline(nights):
    (message,) = nights.run(5, wheat("H", None, 5))
    assert "Check the growth stage" in message.text
    assert "11 June" not in str(message)


def test_simulated_weather_and_a_replay_say_so(nights):
    nights.configure(simulated=True)
    nights.kind = RunKind.REPLAY
    (message,) = nights.run(1, blight("H"))
    for part in (message.subject, message.text, message.html):
        assert "simulated" in part.lower()
        assert "replay" in part.lower()


def test_a_note_is_shown_for_its_region_until_it_expires(nights):
    nights.notes = [
        Note("IL", "Plant clinic", june(1), june(5), "Heads are late."),
        Note("ND", "Plant clinic", june(1), june(30), "For the north."),
    ]
    (during,) = nights.run(5, {site(region="IL"): blight("M")})
    (after,) = nights.run(6, {site(region="IL"): blight("H")})
    for part in (during.text, during.html):
        assert "Note from Plant clinic, 1 June, for IL" in part
        assert "Heads are late." in part
        assert "For the north." not in part
    assert "Plant clinic" not in after.text


def test_hostile_text_stays_text(nights):
    nights.configure(site_url="https://example.org/", title=HOSTILE)
    nights.notes = [Note("", HOSTILE, june(1), june(5), HOSTILE)]
    (message,) = nights.run(
        1, {site(f"{HOSTILE}{n}", region=HOSTILE): blight("H") for n in range(99)}
    )
    mail = read_mail(as_bytes(message, nights.config))
    assert "Bcc" not in mail
    html = mail.get_body(("html",)).get_content()
    assert "<img" not in html
    assert "&lt;img src=x" in html
    assert "Élan Bcc: x@example.org ../{{ 7*7 }}" in mail.get_body(("plain",)).get_content()
    first = next(csv.DictReader(io.StringIO(message.csv)))
    assert all(first[column].startswith("'=1+1") for column in ("site", "name", "region"))


def test_a_digest_of_thousands_is_short_and_attaches_them_all(nights):
    nights.configure(site_url="https://example.org/")
    (message,) = nights.run(5, {site(f"Field {n}"): wheat("H", 4) for n in range(3000)})
    assert "Field 0 and 2,999 more sites" in message.subject
    assert len(message.html) < 100_000
    (table,) = read_mail(as_bytes(message, nights.config)).iter_attachments()
    assert len(table.get_content().splitlines()) == 3001


def test_templates_and_smtp_are_not_loaded_until_there_is_mail():
    code = (
        "import sys, forecaster.publish.alerts.operator, forecaster.publish.mail.delivery;"
        "sys.exit(bool({'jinja2', 'smtplib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("risk", "value", "shown"),
    [(wheat("M", 4), 0.398, "39.8% chance"), (blight("M"), 0.399, "index 0.39 ")],
)
def test_a_value_is_not_rounded_up_to_the_next_level(nights, risk, value, shown):
    (message,) = nights.run(4, risk._replace(value=value))
    assert shown in message.text


def test_no_probability_is_written_as_certain(nights):
    shares = {"forecast_share": 1.0, "filled_share": 0.996}
    (message,) = nights.run(4, wheat("H", 4)._replace(value=0.997, interval=(0.0, 1.0), **shares))
    assert ">99% chance of an epidemic (range <1% to >99%)" in message.text
    assert "range &lt;1% to &gt;99%" in message.html
    assert "100% forecast, >99% filled in" in message.text
