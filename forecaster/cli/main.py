"""The entry point: gathers the commands, and turns failures into messages and exit codes."""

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
    logging.basicConfig(format="%(message)s")
    logging.getLogger("forecaster").setLevel(logging.INFO)
    try:
        app()
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except (ServiceError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(1)
