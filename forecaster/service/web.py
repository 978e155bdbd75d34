"""The web server: the map site, the API, readers' forms, health and metrics."""

import logging
from datetime import UTC, datetime
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST

from forecaster.errors import InputError, ServiceError
from forecaster.service.api import api
from forecaster.service.api_examples import show_examples
from forecaster.service.content import SiteFiles
from forecaster.service.edits import Edits
from forecaster.service.forms.routes import form_routes
from forecaster.service.metrics import render_metrics
from forecaster.service.place_api import place_api
from forecaster.service.status import Status, read_status
from forecaster.settings.config import Config
from forecaster.store.folder import DataFolder

log = logging.getLogger(__name__)


def create_app(config: Config, folder: DataFolder, config_path: Path | None = None) -> FastAPI:
    """With `config_path`, edits to the settings are followed, and readers' links are answered."""
    app: FastAPI = FastAPIOffline(title=config.title, version="1", redoc_url=None)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=["*"],
        allow_methods=["GET", "HEAD"],
        allow_headers=["If-None-Match"],
        expose_headers=["ETag"],
    )
    files = SiteFiles(folder.site)
    app.include_router(api(files))
    latest_config = Edits(config_path, folder.path).config if config_path else lambda: config
    app.include_router(
        place_api(latest_config, config_path or Path("forecaster.toml"), folder, files)
    )
    if config_path:
        app.include_router(form_routes(config_path, folder))
    show_examples(app, files)

    def status() -> Status | None:
        try:
            return read_status(config, folder, datetime.now(UTC))
        except (ServiceError, InputError) as error:
            log.warning("%s", error)
            return None

    @app.head("/health", include_in_schema=False)
    @app.get("/health", tags=["Operation"], responses={503: {"description": "Not healthy."}})
    def health() -> JSONResponse:
        """Fails when the last good run is too old, or there has been none."""
        found = status()
        good = found and found.last_good_run
        healthy = bool(found and found.healthy)
        body = {
            "healthy": healthy,
            "reason": found.verdict if found else "The database cannot be read.",
            "last_good_run": good.as_of.isoformat() if good else None,
        }
        return JSONResponse(body, 200 if healthy else 503, {"Cache-Control": "no-store"})

    @app.get("/metrics", tags=["Operation"], response_class=Response)
    def metrics() -> Response:
        """Metrics in Prometheus's text format."""
        return Response(render_metrics(status()), media_type=CONTENT_TYPE_LATEST)

    @app.api_route("/{name:path}", methods=["GET", "HEAD"], include_in_schema=False)
    async def published(request: Request, name: str) -> Response:
        return (await files.get(name or "index.html")).reply(request)

    return app
