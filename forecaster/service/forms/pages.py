"""Replies in HTML. A page's address is its reader's key, so it is neither cached nor passed on."""

from dataclasses import dataclass
from typing import Any

from fastapi import Response
from fastapi.responses import HTMLResponse, RedirectResponse

from forecaster.publish.templating import templates_of

_TEMPLATES = templates_of(__package__)
_PRIVATE = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
}
_RETRY_AFTER_S = 60


@dataclass(frozen=True)
class Notice:
    status: int
    heading: str
    text: str


NOT_VALID = Notice(
    404,
    "This link does not work",
    "It may have been cut short, or be for something that you no longer follow. Use the link in "
    "your latest message, or reply to that message.",
)
EXPIRED = Notice(
    410, "This link has expired", "Use the link in your latest message, or reply to that message."
)
TOO_LONG = Notice(413, "That is too long", "Nothing was saved. Go back, and shorten it.")
NOT_A_FORM = Notice(415, "That is not this page's form", "Nothing was saved.")
TOO_OFTEN = Notice(429, "Too many at once", "Nothing was saved. Please try again later.")
OUT_OF_ORDER = Notice(
    503, "This cannot be done just now", "Nothing was saved. Please try again in a few minutes."
)


class Refusal(Exception):
    def __init__(self, notice: Notice) -> None:
        self.notice = notice


def page(template: str, status: int = 200, **values: Any) -> Response:
    retry = {"Retry-After": str(_RETRY_AFTER_S)} if status in (429, 503) else {}
    return HTMLResponse(_TEMPLATES.get_template(template).render(values), status, _PRIVATE | retry)


def notice_page(notice: Notice) -> Response:
    return page("notice.html", notice.status, notice=notice, title="")


def same_page(query: str) -> Response:
    """So that reloading sends nothing again. It is relative, as a proxy may add to the path."""
    return RedirectResponse(f"?{query}", 303, _PRIVATE)
