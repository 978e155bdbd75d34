"""What all tables share."""

import importlib
import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import fields
from datetime import UTC, datetime
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args

from sqlalchemy import Column, Connection, DateTime, Dialect, MetaData, Table, TypeDecorator, types

# Named constraints can be altered by a later migration, also in SQLite.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class UtcTime(TypeDecorator[datetime]):
    """An aware time, kept as plain UTC because SQLite has no time zones."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def columns_of(row: type, *key: str) -> list[Column[Any]]:
    """One for each field of a dataclass, in order. What has no plain SQL type is JSON."""
    plain = {str: types.Text, float: types.Double, int: types.Integer, datetime: UtcTime}
    plain[bytes] = types.LargeBinary
    columns: list[Column[Any]] = []
    for field in fields(row):
        kinds: Any = get_args(field.type) if isinstance(field.type, UnionType) else [field.type]
        kind, optional = plain.get(kinds[0], types.JSON), NoneType in kinds
        columns.append(Column(field.name, kind, primary_key=field.name in key, nullable=optional))
    return columns


def all_tables() -> list[Table]:
    """Parents before children. Each table lives with its queries, so their modules are loaded."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)], f"{__package__}."):
        importlib.import_module(module.name)
    return metadata.sorted_tables


def upsert(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert rows; where the primary key is taken, replace the columns that they give."""
    if not rows:
        return
    insert = importlib.import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)
    keys = [column.name for column in table.primary_key]
    changes = {name: insert.excluded[name] for name in rows[0] if name not in keys}
    connection.execute(insert.on_conflict_do_update(index_elements=keys, set_=changes), rows)


def upsert_tuples(
    connection: Connection,
    table: Table,
    names: Sequence[str],
    rows: list[tuple[Any, ...]],
    **same: int,
) -> None:
    """`upsert` for millions of rows, whose values go to the driver as they are.

    `same` gives the numbers and booleans that they all share.
    """
    quoted = connection.dialect.identifier_preparer.quote
    keys, columns = (
        [quoted(column.name) for column in table.primary_key],
        list(map(quoted, (*names, *same))),
    )
    marks = ["?" if connection.dialect.name == "sqlite" else "%s"] * len(names)
    marks += map(str, same.values())
    changes = (f"{name} = excluded.{name}" for name in columns if name not in keys)
    connection.exec_driver_sql(
        f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES ({', '.join(marks)}) "
        f"ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {', '.join(changes)}",
        rows,
    )
