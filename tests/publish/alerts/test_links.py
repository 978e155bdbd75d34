"""Each reader's own links, to report on a field and to leave."""

import re

import pytest

from forecaster.publish.signed_links import SignedLinks
from forecaster.settings.notes import MAX_TEXT_LENGTH, Note
from forecaster.settings.subscribers import Subscriber
from tests.publish.alerts.nights import ANN, SERVER, june, site, wheat

BOB = "bob@example.org"


def links_of(nights, day):
    setup, run, _ = nights.prepare(day, {})
    return SignedLinks.of(nights.connection, setup.config, run)


def test_every_field_named_has_her_link_and_nobody_elses(nights):
    nights.serve()
    nights.subscribers = [Subscriber(email, places=frozenset({"il"})) for email in (ANN, BOB)]
    fields = [site(f"Field {n}", region="IL", public=n % 2 == 0) for n in range(13)]
    nights.run(4, {fields[0]: wheat("H", 4)})
    messages = nights.run(5, dict.fromkeys(fields, wheat("H", 4)))
    links = links_of(nights, 5)
    assert [message.recipient for message in messages] == [ANN, BOB]
    for message in messages:
        email = message.recipient
        hers = {links.report(email, field.id) for field in fields} | {links.unsubscribe(email)}
        assert message.unsubscribe == links.unsubscribe(email)
        for part in (message.text, message.html):
            assert set(re.findall(rf"{SERVER}[\w/]+", part)) == hers
            assert "If you forward this, its links to report and unsubscribe still act in" in part


@pytest.mark.parametrize(
    ("operator", "way"), [("op@example.org", "write to op@example.org"), (None, "tell whoever")]
)
def test_without_a_server_mail_still_says_how_to_leave(nights, operator, way):
    nights.configure(operator=operator)
    (message,) = nights.run(4, wheat("H", 4))
    for part in (message.text, message.html):
        assert f"To change that or stop, {way}" in part
        assert "Report" not in part and "forward" not in part


@pytest.mark.parametrize(("note", "has_html"), [("Heads are late. " * 60, True), ("<\n", False)])
def test_the_fullest_digest_is_not_cut_off_by_gmail(nights, note, has_html):
    nights.serve()
    nights.configure(site_url="https://plant-pathology.example.org/extension/risk/")
    text = note if has_html else note * (MAX_TEXT_LENGTH // len(note))
    nights.notes = [Note("", f"Clinic {n}", june(1), june(9), text) for n in range(9)]
    risk = wheat("H", 4)._replace(caveats=("no forecast",), notes=("A long note. " * 30,))
    fields = [site(f"The north quarter by the county road, {n}", region="IL") for n in range(70)]
    nights.run(4, dict.fromkeys(fields[:20], risk))
    (message,) = nights.run(5, dict.fromkeys(fields, risk))
    assert len(message.html.encode()) < 100_000
    assert ("Unsubscribe" in message.html) == has_html
    assert "Unsubscribe" in message.text
