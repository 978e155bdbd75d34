"""`run` and `demo`."""

from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from forecaster.cli.options import DEFAULT_CONFIG, ConfigFile, DataDir, Host, Port, parse_as_of

commands = typer.Typer()


@commands.command()
def run(
    config: ConfigFile = DEFAULT_CONFIG,
    data_dir: DataDir = None,
    as_of: Annotated[
        str | None,
        typer.Option(
            metavar="WHEN",
            help="Replay the past, at a time (2019-07-05T08:00Z) or the end of a UTC date. "
            "A replay uses no forecast, mails nobody, and needs a data folder of its own.",
        ),
    ] = None,
) -> None:
    """Run one night: get weather, score, publish and send alerts."""
    from dataclasses import replace

    from forecaster.cli.summary import report
    from forecaster.cli.warnings import warn_of_some
    from forecaster.nightly.held_mail import send_held_mail
    from forecaster.nightly.pipeline import run_night
    from forecaster.service.edits import Edits
    from forecaster.settings.setup import load_setup
    from forecaster.store.folder import DataFolder
    from forecaster.store.runs import RunKind

    if as_of is None:
        edits = Edits(config, data_dir)
        edits.withdraw_sites()
        kind, now, setup = RunKind.LIVE, datetime.now(UTC), edits.load()
    else:
        kind, now, setup = RunKind.REPLAY, parse_as_of(as_of), load_setup(config)
        data_dir = data_dir or setup.config.replay_dir
    warn_of_some(setup.warnings)
    folder = DataFolder.claimed(config, setup, data_dir, kind)
    night = run_night(setup, folder, kind, now)
    rest = send_held_mail(setup.config, folder, night.alerts.held, datetime.now(UTC))
    alerts = replace(night.alerts, sent=night.alerts.sent + rest.sent)
    report(setup, folder, replace(night, alerts=alerts, faults=[*night.faults, *rest.faults]))


@commands.command()
def demo(
    data_dir: Annotated[Path, typer.Option(help="Where the demo's files go.")] = Path("var/demo"),
    serve: Annotated[bool, typer.Option("--serve", help="Then stay up with the map.")] = False,
    host: Host = None,
    port: Port = None,
) -> None:
    """Run a night on simulated weather, with no network or set-up."""
    from forecaster.cli.summary import report
    from forecaster.demo.run import run_demo

    setup, folder, outcome = run_demo(data_dir)
    report(setup, folder, outcome)
    if serve:
        from forecaster.service import server

        server.serve(setup.config, folder, host, port, nullcontext())
