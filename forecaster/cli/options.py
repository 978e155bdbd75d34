"""Options that the commands which work on a config share."""

from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated

import typer

from forecaster.errors import InputError

DEFAULT_CONFIG = Path("forecaster.toml")

ConfigFile = Annotated[
    Path, typer.Option("--config", "-c", envvar="FORECASTER_CONFIG", help="The config file.")
]
DataDir = Annotated[
    Path | None,
    typer.Option(
        "--data-dir",
        envvar="FORECASTER_DATA_DIR",
        help="The folder for the database, map and mail. Default: var, beside the config.",
    ),
]

FirstDay = Annotated[str | None, typer.Option("--from", metavar="DATE", help="The first day.")]
LastDay = Annotated[str | None, typer.Option("--to", metavar="DATE", help="The last day.")]
FieldSettings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="A column of the sites file, such as wheat_type=spring. Repeatable.",
    ),
]
Host = Annotated[
    str | None, typer.Option(help="The address to listen on. Default: this machine only.")
]
Port = Annotated[int | None, typer.Option(min=0, max=65535, help="Default: 8000.")]

_EARLIEST_YEAR = 1900


def parse_day(text: str | None, option: str) -> date | None:
    if text is None:
        return None
    try:
        day = date.fromisoformat(text)
    except ValueError:
        day = date.min
    if day.year < _EARLIEST_YEAR:
        raise InputError(f"{option}: {text!r} is not a date such as 2019-06-07")
    return day


def parse_as_of(text: str) -> datetime:
    """A time with its zone, or a date, which stands for the end of that UTC day."""
    try:
        moment = datetime.combine(date.fromisoformat(text) + timedelta(1), time(), UTC)
    except (ValueError, OverflowError):
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            raise InputError(
                f"--as-of: {text!r} is not a date (2019-06-07) or a time (2019-06-07T08:00Z)"
            ) from None
    if moment.tzinfo is None:
        raise InputError(f"--as-of: {text} needs its time zone, as in {text}Z for UTC")
    if moment.year < _EARLIEST_YEAR or moment > datetime.now(UTC) + timedelta(1):
        raise InputError(f"--as-of replays the past, from {_EARLIEST_YEAR} on; {text} is not in it")
    return moment.astimezone(UTC)
