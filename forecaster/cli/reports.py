"""`reports list`, `withdraw`, `reinstate` and `revoke-links`."""

from datetime import UTC, date, datetime
from typing import Annotated

import typer

from forecaster.cli.options import DEFAULT_CONFIG, ConfigFile, DataDir
from forecaster.cli.store import changing_store

commands = typer.Typer()
reports = typer.Typer(help="See or withdraw reports from phones.", no_args_is_help=True)
commands.add_typer(reports, name="reports")

MOST_LISTED = 50
ReportNumber = Annotated[
    int, typer.Argument(min=1, max=2**31 - 1, help="As `reports list` gives it.")
]


@reports.command("list")
def list_reports(
    site: Annotated[list[str] | None, typer.Option(help="Only this site id; repeatable.")] = None,
    config: ConfigFile = DEFAULT_CONFIG,
    data_dir: DataDir = None,
) -> None:
    """Print the latest reports. `export reports` writes them all."""
    from forecaster.publish.report_words import reports_in_words
    from forecaster.settings.config import load_config
    from forecaster.store.folder import DataFolder
    from forecaster.store.phone_reports import reports_between

    folder = DataFolder.of(load_config(config), data_dir)
    with folder.reading() as engine, engine.connect() as connection:
        found = reports_between(connection, date.min, date.max, site or ())
    for report in found[-MOST_LISTED:]:
        seen, text = report.findings.seen, reports_in_words(report.findings.reports(), {})
        fate = "" if report.counts else f" Withdrawn by {report.withdrawn_by}."
        print(f"{report.id}  {seen.day}  {seen.site}  {report.reader}  {text}{fate}")
    print(f"Reports: {len(found):,}, of which {sum(report.counts for report in found):,} count.")


@reports.command()
def withdraw(
    number: ReportNumber, config: ConfigFile = DEFAULT_CONFIG, data_dir: DataDir = None
) -> None:
    """Stop a wrong report from counting. It is kept, and can be reinstated."""
    from forecaster.store.phone_reports import withdraw_report

    with changing_store(config, data_dir) as connection:
        withdraw_report(connection, number, "the operator", datetime.now(UTC))
    print(f"Report {number} is withdrawn, from the next hourly pass or run.")


@reports.command()
def reinstate(
    number: ReportNumber, config: ConfigFile = DEFAULT_CONFIG, data_dir: DataDir = None
) -> None:
    """Let a withdrawn report count again."""
    from forecaster.store.phone_reports import reinstate_report

    with changing_store(config, data_dir) as connection:
        reinstate_report(connection, number)
    print(f"Report {number} counts, from the next hourly pass or run.")


@reports.command()
def revoke_links(config: ConfigFile = DEFAULT_CONFIG, data_dir: DataDir = None) -> None:
    """Replace the secret that signs links, as after a backup has been lost."""
    from forecaster.store.link_secret import replace_secret

    with changing_store(config, data_dir) as connection:
        replace_secret(connection)
    print("No link in earlier mail works now, to report or to unsubscribe. New mail has new ones.")
