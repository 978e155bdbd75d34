"""Staying up until told to stop."""

import gc
import logging
import signal
import socket
from contextlib import AbstractContextManager
from pathlib import Path

from forecaster.errors import ServiceError
from forecaster.service.connections import Server
from forecaster.service.web import create_app
from forecaster.settings.config import Config
from forecaster.store.folder import DataFolder

log = logging.getLogger(__name__)


def serve(
    config: Config,
    folder: DataFolder,
    host: str | None,
    port: int | None,
    schedule: AbstractContextManager[None],
    config_path: Path | None = None,
) -> None:
    """Serve the site, and keep `schedule` open, until SIGTERM or Ctrl-C."""
    host = host or config.service.host
    port = config.service.port if port is None else port
    ipv6 = ":" in host
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET
        )
    except OSError as error:
        raise ServiceError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error
    # Else the body of a small reply waits some 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = Server(create_app(config, folder, config_path))
    # Uvicorn raises a signal again once it has stopped, which would otherwise end the process.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, server.handle_exit)
    # Else each full collection walks every imported library, and all requests wait for it.
    gc.freeze()
    with listener, schedule:
        address = f"[{host}]" if ipv6 else host
        log.info("The map is at http://%s:%d/", address, listener.getsockname()[1])
        server.run([listener])
    log.info("Stopped.")
