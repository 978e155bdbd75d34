from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from email import message_from_bytes, policy

import pytest
from pydantic import ValidationError

from forecaster.publish.mail.mime import as_bytes
from forecaster.publish.signed_links import Grant, Purpose, SignedLinks, Signer
from forecaster.settings.config import Config
from forecaster.settings.service import ServiceSettings
from forecaster.store.folder import DataFolder
from forecaster.store.runs import Run, RunKind
from tests.publish.mail.post import ANN, message

NOW = datetime(2024, 6, 10, 8, tzinfo=UTC)
SIGNER = Signer(b"secret")
LINKS = SignedLinks("https://example.org/risk/", SIGNER, NOW.date())
TOKEN = LINKS.report(ANN, "north-40").rpartition("/")[2]


@pytest.mark.parametrize(
    ("service", "site_url", "address"),
    [
        ({}, None, None),
        ({}, "https://example.org/", None),
        ({"url": "https://example.org/é"}, None, "https://example.org/%C3%A9/"),
        ({"url": "https://example.org"}, "https://cdn.example.org/", "https://example.org/"),
        ({}, "http://localhost:8000", "http://localhost:8000/"),
        ({}, "http://localhost:8001/", None),
        ({}, "http://localhost:8000/site/", None),
        ({"host": "0.0.0.0"}, "http://127.0.0.1:8000/index.html", "http://127.0.0.1:8000/"),
        ({"host": "0.0.0.0", "port": 80}, "http://static.example.org/", None),
        ({"host": "10.0.0.7", "port": 80}, "http://10.0.0.7/", "http://10.0.0.7/"),
    ],
)
def test_site_url_counts_as_the_server_only_if_it_names_where_that_listens(
    service, site_url, address
):
    assert ServiceSettings(**service).public_address(site_url) == address


@pytest.mark.parametrize(
    "url", ["example.org", "https://me:pw@example.org/", "https://example.org/?a", "https://a/#b"]
)
def test_an_address_that_cannot_take_a_path_is_refused(url):
    with pytest.raises(ValidationError, match="readers reach"):
        ServiceSettings(url=url)


def test_only_a_live_run_with_a_reachable_server_has_links_and_they_share_one_secret(tmp_path):
    config = Config(sites="s.csv", service={"url": "https://example.org/risk"})
    run = Run(1, RunKind.LIVE, NOW, NOW)
    with DataFolder.of(config, tmp_path).writing() as engine, engine.begin() as connection:
        assert SignedLinks.of(connection, Config(sites="s.csv"), run) is None
        assert SignedLinks.of(connection, config, replace(run, kind=RunKind.REPLAY)) is None
        first, second = (SignedLinks.of(connection, config, run) for _ in range(2))
    assert first.report(ANN, "a") == second.report(ANN.upper(), "A") != LINKS.report(ANN, "a")
    assert first.unsubscribe(ANN).startswith("https://example.org/risk/unsubscribe/")


def test_a_token_with_any_character_changed_or_of_another_purpose_or_secret_is_refused():
    aliases = SIGNER.reader_alias(ANN), SIGNER.field_alias("north-40")
    assert SIGNER.read(Purpose.REPORT, TOKEN) == Grant(Purpose.REPORT, *aliases, date(2024, 6, 10))
    forged = {TOKEN[:n] + c + TOKEN[n + 1 :] for n in range(len(TOKEN)) for c in ("", *"01Aé")}
    assert [token for token in forged if SIGNER.read(Purpose.REPORT, token)] == [TOKEN]
    assert SIGNER.read(Purpose.UNSUBSCRIBE, TOKEN) is None
    assert Signer(b"other").read(Purpose.REPORT, TOKEN) is None


def test_a_link_to_report_lasts_120_days():
    grant = SIGNER.read(Purpose.REPORT, TOKEN)
    ages = -121, 0, 120, 121
    assert [age for age in ages if grant.has_expired(NOW + timedelta(age))] == [-121, 121]


def test_the_link_to_unsubscribe_is_in_one_click_headers_unfolded():
    link = LINKS.unsubscribe(ANN)
    sent = as_bytes(replace(message(ANN), unsubscribe=link), Config(sites="s.csv")).decode()
    assert f"\r\nList-Unsubscribe: <{link}>\r\n" in sent
    assert "\r\nList-Unsubscribe-Post: List-Unsubscribe=One-Click\r\n" in sent


def test_without_a_server_a_reader_is_offered_the_operators_address():
    config = Config(sites="s.csv", operator="op@example.org")
    hers, own = (message_from_bytes(as_bytes(message(to), config)) for to in (ANN, config.operator))
    assert hers["List-Unsubscribe"] == "<mailto:op@example.org?subject=Unsubscribe>"
    assert (hers["List-Unsubscribe-Post"], own["List-Unsubscribe"]) == (None, None)


def test_a_picture_travels_inside_the_html_part():
    full = replace(message(ANN), html='<img src="cid:picture">', picture=b"\x89PNG", csv="a\n")
    sent = message_from_bytes(as_bytes(full, Config(sites="s.csv")), policy=policy.default)
    html, picture = sent.get_body(("related",)).iter_parts()
    assert html.get_content().strip() == full.html
    assert (picture["Content-ID"], picture.get_content()) == ("<picture>", b"\x89PNG")
    assert [part.get_filename() for part in sent.iter_attachments()] == ["alerts.csv"]
