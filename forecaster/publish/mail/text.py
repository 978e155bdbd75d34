"""Making users' and servers' text fit for a message."""

import re
import secrets
import time

# Control characters, and those that reverse the direction of the text after them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str, most: int | None = None) -> str:
    line = " ".join(_UNPRINTABLE.sub(" ", text).split())
    return line if most is None or len(line) <= most else f"{line[: most - 1].rstrip()}…"


def new_message_id() -> str:
    """Ids sort in the order of their making, so that an all-clear never overtakes its alarm."""
    return f"{time.time_ns():x}.{secrets.token_hex(6)}"
