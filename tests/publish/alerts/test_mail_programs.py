"""The HTML keeps to what Outlook for Windows (Word's engine) and Gmail both support.

The limits are those of caniemail.com's data of 9 September 2025.
"""

import re
from html.parser import HTMLParser

import pytest

from forecaster.settings.notes import Note
from forecaster.store.runs import RunKind
from tests.publish.alerts.nights import blight, june, site, wheat

BLOCKS = {"p", "h1", "h2", "h3"}
TAGS = BLOCKS | {"html", "head", "meta", "title", "body", "div", "table", "tr", "td"}
TAGS |= {"a", "b", "small", "span"}
ATTRIBUTES = {"lang", "charset", "name", "content", "style", "href", "role"}
ATTRIBUTES |= {"align", "valign", "width", "cellpadding", "cellspacing"}
HONOURED_ON = {
    **dict.fromkeys(("color", "background-color", "font-family", "font-size"), TAGS),
    **dict.fromkeys(("font-weight", "line-height"), TAGS),
    **dict.fromkeys(("padding", "border", "border-left", "border-top"), frozenset({"td"})),
    "margin": BLOCKS,
    "max-width": {"table"},
}
# Outlook ignores these. They only keep a very long word from widening the page elsewhere.
DISPENSABLE = {"table-layout", "overflow-wrap"}
UNSUPPORTED_VALUE = re.compile(r"auto|rem\b|-\d|var\(|calc\(|url\(")


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found, self.open = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))
        self.open += [tag] * (tag != "meta")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag


@pytest.mark.parametrize("kind", [RunKind.LIVE, RunKind.REPLAY])
def test_a_digest_with_every_part_uses_only_what_both_support(nights, kind):
    nights.kind = kind
    nights.serve()
    nights.configure(site_url="https://example.org/")
    nights.notes = [Note("", "Plant clinic", june(1), june(9), "Heads are late.")]
    told = {site("Maize"): blight("H")}
    nights.run(4, told)
    risk = wheat("H", 4, caveats=("no forecast",))
    new = {site(f"F{n}", region="IL", crop=["wheat", "durum"][n % 2]): risk for n in range(41)}
    elements = Elements(nights.run(5, told | new)[0].html)

    assert elements.open == []
    for tag, attributes in elements.found:
        assert tag in TAGS
        assert set(attributes) <= ATTRIBUTES
        style = dict(rule.split(":") for rule in attributes.get("style", "").split(";") if rule)
        for name in style.keys() - DISPENSABLE:
            assert tag in HONOURED_ON[name], f"{name} on {tag}"
            assert not UNSUPPORTED_VALUE.search(style[name])
        assert tag != "table" or "font-family" in style
