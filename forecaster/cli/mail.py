"""`mail preview`, `test` and `resubscribe`."""

import logging
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from forecaster.cli.options import DEFAULT_CONFIG, ConfigFile, DataDir, parse_as_of
from forecaster.cli.store import changing_store
from forecaster.errors import InputError

log = logging.getLogger(__name__)

commands = typer.Typer()
mail = typer.Typer(
    help="Preview tonight's mail, send a test, or resubscribe a reader.", no_args_is_help=True
)
commands.add_typer(mail, name="mail")


@mail.command()
def preview(
    config: ConfigFile = DEFAULT_CONFIG,
    data_dir: DataDir = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="WHEN", help="A night of a replay, as for `run`.")
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Only the mail to this address.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Also save each message in this folder, as .eml and .html.")
    ] = None,
) -> None:
    """Print the mail that a run would send now. Nothing is sent, stored or published."""
    from email import message_from_bytes, policy

    from forecaster.faults import in_words
    from forecaster.nightly.rehearsal import rehearse
    from forecaster.settings.setup import load_setup
    from forecaster.store.folder import DataFolder
    from forecaster.store.runs import RunKind

    now = datetime.now(UTC) if as_of is None else parse_as_of(as_of)
    setup = load_setup(config)
    people = {row.email.casefold() for row in setup.subscribers}
    if to and to.casefold() not in {*people, (setup.config.operator or "").casefold()}:
        raise InputError(f"--to: {to} is neither a subscriber nor the operator")
    kind = RunKind.LIVE if as_of is None else RunKind.REPLAY
    if kind is RunKind.REPLAY:
        data_dir = data_dir or setup.config.replay_dir

    files, faults = rehearse(setup, DataFolder.of(setup.config, data_dir), kind, now)
    shown = 0
    for name, content in files.items():
        message = message_from_bytes(content, policy=policy.default)
        if to and message["To"].casefold() != to.casefold():
            continue
        shown += 1
        parts = {part.get_content_type(): part for part in message.walk()}
        print(f"To: {message['To']}\nSubject: {message['Subject']}\n")
        print(*parts["text/plain"].get_content().splitlines(), "", sep="\n")
        if out:
            out.mkdir(parents=True, exist_ok=True)
            (out / name).write_bytes(content)
            if html := parts.get("text/html"):
                (out / name).with_suffix(".html").write_text(html.get_content(), encoding="utf-8")
    log.info("Messages that a run would send now: %d. None was sent.", shown)
    for fault in in_words(faults):
        log.warning("%s", fault)
    if faults:
        raise typer.Exit(1)


@mail.command()
def test(
    address: Annotated[str | None, typer.Argument(help="Default: the operator.")] = None,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Send one message through the config's mail server, and say why if that fails."""
    from forecaster.publish.mail.delivery import send_now
    from forecaster.publish.mail.text import new_message_id, one_line
    from forecaster.settings.config import load_config
    from forecaster.settings.section import parse_address
    from forecaster.store.outbox import Message

    settings = load_config(config)
    if settings.mail is None:
        raise InputError(f"{config}: there is no [mail] table, so there is no server to test")
    if not (address := address or settings.operator):
        raise InputError(f"Give an address to send to, or set operator in {config}")
    try:
        recipient = parse_address(address.strip())
    except ValueError as error:
        raise InputError(str(error)) from None
    title, now = one_line(settings.title), datetime.now(UTC)
    text = (
        f"This is a test of {title}. It says nothing about disease risk.\n\n"
        f"Alerts come from {settings.mail.sender}. If this went to your junk folder, mark that "
        "address as safe.\n"
    )
    message = Message(new_message_id(), recipient, now, now, f"Test message ({title})", text)
    send_now(message, settings, settings.mail)
    print(f"{settings.mail.host} accepted a test message to {recipient}.")


@mail.command()
def resubscribe(
    address: Annotated[str, typer.Argument(help="As `status` lists it.")],
    config: ConfigFile = DEFAULT_CONFIG,
    data_dir: DataDir = None,
) -> None:
    """Mail a reader again who had unsubscribed, at her own request."""
    from forecaster.store import unsubscribed

    with changing_store(config, data_dir) as connection:
        if not unsubscribed.has_unsubscribed(connection, address):
            raise InputError(f"{address} has not unsubscribed. `forecaster status` lists who has.")
        unsubscribed.resubscribe(connection, address)
    print(f"{address} is mailed again from the next run, if the subscribers file lists her.")
