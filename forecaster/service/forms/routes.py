"""The forms' addresses. Mail scanners follow links, so only a POST changes anything."""

import logging
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from fastapi import APIRouter, Request, Response
from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect

from forecaster.errors import InputError, ServiceError
from forecaster.publish.signed_links import Purpose
from forecaster.service.forms.access import check_link
from forecaster.service.forms.limits import MOST_WAITING, Allowance, read_body
from forecaster.service.forms.pages import NOT_A_FORM, OUT_OF_ORDER, TOO_OFTEN, Refusal, notice_page
from forecaster.service.forms.readers import CurrentReaders
from forecaster.service.forms.report import ReportPage
from forecaster.service.forms.unsubscribe import UnsubscribePage
from forecaster.service.work_queue import QueueFull, WorkQueue
from forecaster.store.database import brief_write
from forecaster.store.folder import DataFolder

log = logging.getLogger(__name__)

# Less than the minute after which we, and most proxies, give up on a reply.
WAIT_FOR_RUN_S = 40
_URL_ENCODED = "application/x-www-form-urlencoded"

Page = ReportPage | UnsubscribePage


class _Forms:
    def __init__(self, config_path: Path, folder: DataFolder) -> None:
        self._folder, self._readers = folder, CurrentReaders(config_path, folder.path)
        # Apart, so that a form opens while a report waits for the database.
        self._reading, self._writing = WorkQueue(MOST_WAITING), WorkQueue(MOST_WAITING)
        self._allowance = Allowance()

    async def answer(self, purpose: Purpose, request: Request) -> Response:
        deadline, token = time.monotonic() + WAIT_FOR_RUN_S, request.path_params["token"]
        form = await _read_form(request, purpose) if request.method == "POST" else None
        page = await self._reading.run(partial(self._open, purpose, token))
        if form is None:
            return await self._reading.run(partial(self._show, page, request.query_params))
        if not self._allowance.take((purpose, page.reader.email)):
            return page.put_off(form, TOO_OFTEN)
        try:
            return await self._writing.run(partial(self._change, page, form, deadline))
        except ServiceError as error:
            log.warning("A reader's form could not be saved. %s", error)
            return page.put_off(form, OUT_OF_ORDER)

    def _open(self, purpose: Purpose, token: str) -> Page:
        now = datetime.now(UTC)
        access = check_link(self._folder, self._readers, purpose, token, now)
        if access.field:
            return ReportPage(access.config, access.reader, access.field, now)
        return UnsubscribePage(access.config, access.reader, now)

    def _show(self, page: Page, query: QueryParams) -> Response:
        with self._folder.reading() as engine, engine.connect() as connection:
            return page.show(connection, query)

    def _change(self, page: Page, form: QueryParams, deadline: float) -> Response:
        with self._folder.reading() as engine, brief_write(engine, deadline) as connection:
            return page.change(connection, form)


async def _read_form(request: Request, purpose: Purpose) -> QueryParams:
    body = await read_body(request)
    if request.headers.get("Content-Type", "").lower().startswith(_URL_ENCODED):
        return QueryParams(body)
    # A mail provider's one click may come as multipart, and says nothing that the link does not.
    if purpose is Purpose.UNSUBSCRIBE:
        return QueryParams()
    raise Refusal(NOT_A_FORM)


def form_routes(config_path: Path, folder: DataFolder) -> APIRouter:
    router, forms = APIRouter(), _Forms(config_path, folder)

    def endpoint(purpose: Purpose) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            try:
                return await forms.answer(purpose, request)
            except Refusal as refusal:
                return notice_page(refusal.notice)
            except QueueFull:
                return notice_page(TOO_OFTEN)
            except ClientDisconnect:
                return notice_page(NOT_A_FORM)
            except (InputError, ServiceError, OSError) as error:
                # Its words may name the server's files.
                log.warning("A reader's form could not be opened. %s", error)
                return notice_page(OUT_OF_ORDER)

        return answer

    for purpose in Purpose:
        path, methods = f"/{purpose}/{{token}}", ["GET", "HEAD", "POST"]
        router.add_api_route(path, endpoint(purpose), methods=methods, include_in_schema=False)
    return router
