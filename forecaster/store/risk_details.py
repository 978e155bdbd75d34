"""The rest of each stored risk: its interval, its words and its disease's own facts.

They are most of a risk's bytes and recur from site to site, so they are compressed together.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from sqlalchemy import (
    Column,
    Connection,
    Integer,
    LargeBinary,
    Table,
    bindparam,
    delete,
    insert,
    select,
    update,
)

from forecaster.store.schema import metadata

risk_details = Table(
    "risk_details",
    metadata,
    Column("id", Integer, primary_key=True),
    # How many rows of `risks` point here.
    Column("uses", Integer, nullable=False),
    # Compressed with zlib: a line of JSON for each risk, or for several that are alike.
    Column("lines", LargeBinary, nullable=False),
)

# Twice as many would save little more, and make one risk slower to read.
LINES_PER_ROW = 128
_ROWS_PER_QUERY = 500


Address = tuple[int, int]
"""A row's id, and a line of it."""


class Block(NamedTuple):
    """A row of the table."""

    uses: int
    lines: bytes


def in_blocks(lines: Sequence[bytes], uses: Sequence[int]) -> list[Block]:
    """`uses` is how many risks have each line."""
    parts = (slice(n, n + LINES_PER_ROW) for n in range(0, len(lines), LINES_PER_ROW))
    return [Block(sum(uses[part]), zlib.compress(b"\n".join(lines[part]))) for part in parts]


def save_details(connection: Connection, blocks: Sequence[Block]) -> list[Address]:
    """The address of each line, in order."""
    saved = insert(risk_details).returning(risk_details.c.id, sort_by_parameter_order=True)
    ids = connection.scalars(saved, [block._asdict() for block in blocks])
    return list(product(ids, range(LINES_PER_ROW)))


def load_details(connection: Connection, addresses: Sequence[Address]) -> list[bytes]:
    """The line at each address. Each row is decompressed once, and none is kept."""
    wanted = defaultdict(list)
    for position, (id_, line) in enumerate(addresses):
        wanted[id_].append((position, line))
    c, ids, found = risk_details.c, list(wanted), [b""] * len(addresses)
    for start in range(0, len(ids), _ROWS_PER_QUERY):
        query = select(c.id, c.lines).where(c.id.in_(ids[start : start + _ROWS_PER_QUERY]))
        for id_, compressed in connection.execute(query):
            lines = zlib.decompress(compressed).split(b"\n")
            for position, line in wanted[id_]:
                found[position] = lines[line]
    return found


def release_details(connection: Connection, ids: Iterable[int]) -> None:
    """Given the `details_id` of each deleted risk, deletes the rows that no risk uses now."""
    # In order, so that two workers never wait for each other's rows.
    released = [{"row": id_, "risks": count} for id_, count in sorted(Counter(ids).items())]
    if released:
        c = risk_details.c
        row = c.id == bindparam("row")
        fewer = update(risk_details).values(uses=c.uses - bindparam("risks"))
        connection.execute(fewer.where(row), released)
        connection.execute(delete(risk_details).where(row, c.uses == 0), released)
