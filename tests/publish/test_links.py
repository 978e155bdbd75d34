import re
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecaster.publish.links import detail_path, site_link


@pytest.mark.parametrize(
    ("hosted", "page"),
    [
        ("https://example.org", "https://example.org/"),
        ("https://example.org/risk", "https://example.org/risk/"),
        ("https://example.org/risk/#old", "https://example.org/risk/"),
        ("https://example.org/risk/index.html", "https://example.org/risk/index.html"),
    ],
)
def test_a_link_keeps_the_folder_that_the_map_is_hosted_in(hosted, page):
    assert site_link(hosted, "fargo", "fhb") == f"{page}#site=fargo&disease=fhb"


@given(st.text(min_size=1))
def test_any_id_comes_back_from_its_link(site):
    link = site_link("https://example.org/", site, "nlb")
    assert parse_qs(urlsplit(link).fragment) == {"site": [site], "disease": ["nlb"]}


def test_a_plain_id_names_its_own_file():
    assert detail_path("fargo-wheat_2") == "sites/fargo-wheat_2.json"


@given(st.text(min_size=1, max_size=100))
def test_any_id_gives_a_short_plain_name_inside_the_folder(site):
    assert re.fullmatch(r"sites/[a-z0-9][a-z0-9_~-]{0,99}\.json", detail_path(site))


def test_ids_that_a_file_system_would_confuse_get_files_of_their_own():
    ids = ["field", "Field", "../field", "field.", "field\n", "fiéld", "fie\u0301ld", "田", "畑"]
    assert len({detail_path(site).casefold() for site in ids}) == len(ids)


def test_no_file_is_named_for_a_windows_device():
    assert detail_path("aux").startswith("sites/aux~")
