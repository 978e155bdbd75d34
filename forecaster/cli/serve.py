"""`serve` and `status`."""

import logging
from contextlib import nullcontext
from datetime import UTC, datetime
from typing import Annotated

import typer

from forecaster.cli.options import DEFAULT_CONFIG, ConfigFile, DataDir, Host, Port
from forecaster.errors import InputError

log = logging.getLogger(__name__)
commands = typer.Typer()


@commands.command()
def serve(
    config: ConfigFile = DEFAULT_CONFIG,
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
    schedule: Annotated[
        bool, typer.Option(help="--no-schedule only serves: use it to look at a replay.")
    ] = True,
) -> None:
    """Run every night, and serve the map and the API.

    It also pulls weather hourly, takes reports from phones, and serves /health and /metrics.
    """
    from forecaster.service.edits import Edits
    from forecaster.service.schedule import scheduled
    from forecaster.service.server import serve
    from forecaster.store.database import open_database
    from forecaster.store.folder import DataFolder
    from forecaster.store.runs import RunKind, refuse_other_kinds

    edits = Edits(config, data_dir)
    if not schedule:
        settings = edits.config()
        serve(settings, DataFolder.of(settings, data_dir), host, port, nullcontext(), config)
        return
    edits.refuse_others_folder()
    setup = edits.load_or_last_valid()
    folder = DataFolder.claimed(config, setup, data_dir, RunKind.LIVE)
    # Made now: if the first run and a health check both make it, the run may lose.
    folder.path.mkdir(parents=True, exist_ok=True)
    with open_database(folder.database_url) as engine, engine.connect() as connection:
        try:
            refuse_other_kinds(connection, RunKind.LIVE)
        except InputError as error:
            raise InputError(f"{error} To look at this one, add --no-schedule.") from None
        folder.refuse_others_database(connection)
    hourly = scheduled(config, setup, folder, _listening(host, port))
    serve(setup.config, folder, host, port, hourly, config)


@commands.command(hidden=True)
def tick(
    config: ConfigFile = DEFAULT_CONFIG,
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
) -> None:
    """What `serve` does each hour: a run if one is due, else a pull of weather."""
    from forecaster.service.tick import tick

    tick(config, data_dir, datetime.now(UTC), _listening(host, port))


def _listening(host: str | None, port: int | None) -> dict[str, str | int]:
    return {name: value for name, value in (("host", host), ("port", port)) if value is not None}


@commands.command()
def status(config: ConfigFile = DEFAULT_CONFIG, data_dir: DataDir = None) -> None:
    """Show the last run, failing feeds and waiting mail.

    Exits with 1 if the service is not healthy.
    """
    from forecaster.service.status import read_status
    from forecaster.service.status_text import describe
    from forecaster.settings.config import load_config
    from forecaster.store.folder import DataFolder

    settings = load_config(config)
    found = read_status(settings, DataFolder.of(settings, data_dir), datetime.now(UTC))
    print("\n".join(describe(found)))
    if not found.healthy:
        raise typer.Exit(1)
