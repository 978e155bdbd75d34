"""The entry point: gathers the commands, and turns failures into messages and exit codes."""

import io
import logging
import sys

import typer

from forecaster.cli import (
    configure,
    fit_events,
    fit_infection,
    infection,
    mail,
    records,
    run,
    score,
    serve,
    train,
    weather,
)
from forecaster.errors import InputError, ServiceError

app = typer.Typer(
    help="Crop disease risk from hourly station weather.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (
    run,
    configure,
    serve,
    records,
    mail,
    weather,
    infection,
    score,
    train,
    fit_infection,
    fit_events,
):
    app.add_typer(module.commands)


def main() -> None:
    # Results are data, so their encoding must not depend on the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("forecaster").setLevel(logging.INFO)
    try:
        app()
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except ServiceError as error:
        print(error, file=sys.stderr)
        sys.exit(1)
    except OSError as error:
        print(f"{error.filename}: {error.strerror}" if error.filename else error, file=sys.stderr)
        sys.exit(1)
