"""The entry point: gathers the commands, and turns failures into messages and exit codes."""

import atexit
import gc
import io
import logging
import os
import sys
import traceback
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from forecaster.cli import (
    at,
    bulletin,
    configure,
    fit_events,
    fit_infection,
    infection,
    mail,
    records,
    reports,
    risk,
    run,
    score,
    serve,
    train,
    verify,
    weather,
)
from forecaster.cli.output import escaped_output, escaping
from forecaster.errors import InputError, ServiceError, reporting_lack_of_memory


class _Command(TyperCommand):
    """Only the command's own work is escaped, since help and usage come in colour."""

    def invoke(self, ctx: Any) -> Any:
        with escaped_output():
            return super().invoke(ctx)


def _escape_output_of(group: typer.Typer) -> None:
    for command in group.registered_commands:
        command.cls = _Command
    for inner in group.registered_groups:
        if inner.typer_instance:
            _escape_output_of(inner.typer_instance)


app = typer.Typer(
    help="Crop disease risk from hourly station weather. To see it work: forecaster demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_PANELS = {
    "Set up and run": (configure, run, serve, at, bulletin, mail, reports),
    "Past seasons and backups": (verify, records),
    "Look at a weather file": (risk, weather, infection),
    "Fit and test models": (train, score, fit_infection, fit_events),
}
for panel, modules in _PANELS.items():
    for module in modules:
        for entry in (*module.commands.registered_commands, *module.commands.registered_groups):
            entry.rich_help_panel = panel
        app.add_typer(module.commands)
_escape_output_of(app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"forecaster {version('forecaster')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the release.")
    ] = False,
) -> None:
    pass


def tune_process() -> None:
    # The matrices are small: more threads only spin, and change a fit's last digits.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pydantic would otherwise read every installed package's metadata, to look for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # A run keeps many objects and leaves few cycles. Looking for those as often as Python does,
    # and once more on the way out, adds a tenth to it.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)


def main() -> None:
    # Results are data, so their encoding must not depend on the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    tune_process()
    errors = escaping(sys.stderr)
    logging.basicConfig(format="%(message)s", stream=errors)
    logging.getLogger("forecaster").setLevel(logging.INFO)
    sys.excepthook = lambda _, error, __: traceback.print_exception(error, file=errors)
    try:
        with reporting_lack_of_memory():
            app()
    except InputError as error:
        print(error, file=errors)
        sys.exit(2)
    except ServiceError as error:
        print(error, file=errors)
        sys.exit(1)
    except OSError as error:
        print(f"{error.filename}: {error.strerror}" if error.filename else error, file=errors)
        sys.exit(1)
