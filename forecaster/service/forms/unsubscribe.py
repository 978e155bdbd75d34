"""The page on which a reader unsubscribes, or takes that back."""

from dataclasses import dataclass
from datetime import datetime

from fastapi import Response
from sqlalchemy import Connection
from starlette.datastructures import QueryParams

from forecaster.service.forms.pages import Notice, notice_page, page
from forecaster.service.forms.readers import Reader
from forecaster.settings.config import Config
from forecaster.store.unsubscribed import has_unsubscribed, resubscribe, unsubscribe


@dataclass(frozen=True)
class UnsubscribePage:
    config: Config
    reader: Reader
    now: datetime

    def show(self, connection: Connection, query: QueryParams) -> Response:
        # Enough for someone who was forwarded the message to see that it is not hers.
        mailbox, _, domain = self.reader.email.rpartition("@")
        return page(
            "unsubscribe.html",
            title=self.config.title,
            address=f"{mailbox[0]}…@{domain}",
            has_left=has_unsubscribed(connection, self.reader.email),
            has_returned="undo" in query,
        )

    def change(self, connection: Connection, form: QueryParams) -> Response:
        """Any POST but the page's own to undo it unsubscribes. RFC 8058 allows no redirect."""
        if "undo" in form:
            resubscribe(connection, self.reader.email)
        else:
            unsubscribe(connection, self.reader.email, self.now)
        return self.show(connection, form)

    def put_off(self, form: QueryParams, notice: Notice) -> Response:
        return notice_page(notice)
