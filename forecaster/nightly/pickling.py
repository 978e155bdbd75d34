"""Pickling the many small results of a batch quickly."""

import pickle
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from io import BytesIO
from operator import attrgetter
from typing import Any


def pickled(content: object) -> bytes:
    file = BytesIO()
    # With protocol 5 each small array comes back as a view of a buffer, at twice the memory.
    _Pickler(file, protocol=4).dump(content)
    return file.getvalue()


class _Pickler(pickle.Pickler):
    """A frozen dataclass with slots would look up its fields for each instance, on both sides."""

    def reducer_override(self, obj: Any) -> Any:
        kind: Any = type(obj)
        arguments = _arguments_of(kind)
        return (kind, arguments(obj)) if arguments else NotImplemented


@cache
def _arguments_of(kind: type) -> Callable[[Any], tuple[Any, ...]] | None:
    """None unless an instance is no more than the positional arguments that made it."""
    if not is_dataclass(kind) or "__slots__" not in vars(kind) or hasattr(kind, "__post_init__"):
        return None
    own = fields(kind)
    plain = len(own) > 1 and all(field.init and not field.kw_only for field in own)
    return attrgetter(*(field.name for field in own)) if plain else None
