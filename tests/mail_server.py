"""A real SMTP server on loopback, which can be told to misbehave."""

import asyncio
import socket
import ssl
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller


def read_mail(content):
    return message_from_bytes(content, policy=policy.default)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def certificate_for(authority, name):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    return context


class Inbox:
    def __init__(self):
        self.port = free_port()
        self.accepted = []
        self.offered = []
        self.replies = {}
        """By recipient: what to say to RCPT, or "hang"."""
        self.data_reply = None
        self.most_per_connection = None

    @property
    def recipients(self):
        return [message["To"] for message in self.accepted]

    async def handle_RCPT(self, server, session, envelope, address, options):
        session.count = getattr(session, "count", 0) + 1
        if self.most_per_connection and session.count > self.most_per_connection:
            return "421 Too many messages"
        if self.replies.get(address) == "hang":
            await asyncio.sleep(60)
        if address in self.replies:
            return self.replies[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = read_mail(envelope.content)
        self.offered.append(message)
        if self.data_reply:
            return self.data_reply
        assert envelope.rcpt_tos == [message["To"]]
        self.accepted.append(message)
        return "250 OK"


@contextmanager
def mail_server(inbox=None, **options):
    inbox = inbox or Inbox()
    controller = Controller(
        inbox, hostname="127.0.0.1", port=inbox.port, server_hostname="localhost", **options
    )
    controller.start()
    try:
        yield inbox
    finally:
        controller.stop()
