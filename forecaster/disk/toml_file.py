"""Reading a TOML file that people write, and naming each of its problems with its line."""

import difflib
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from forecaster.errors import InputError


class FileTable(BaseModel):
    """A table of such a file. An unknown key is a slip, and is refused."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        str_strip_whitespace=True,
        # So that a command pays only for the kinds of file that it reads.
        defer_build=True,
    )


def read_toml(path: Path) -> tuple[str, dict[str, Any]]:
    """The text, in which `problems_in_file` finds lines, and its content."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        return text, tomllib.loads(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text; save it again as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: not a TOML file: {error}. Text goes in straight quotes, and paths use / "
            "rather than \\"
        ) from None


def problems_in(error: ValidationError, model: type[BaseModel]) -> list[str]:
    """Each problem as `table.key: cause`, with the items of a list counted from 1."""
    schema = model.model_json_schema()
    tables = [schema, *schema.get("$defs", {}).values()]
    keys = sorted({key for table in tables for key in table.get("properties", ())})
    problems = []
    for details in error.errors():
        place = ".".join(str(p + 1 if isinstance(p, int) else p) for p in details["loc"])
        cause = _cause(details, keys)
        problems.append(f"{place}: {cause}" if place else cause)
    return problems


def problems_in_file(
    error: ValidationError, model: type[BaseModel], path: Path, text: str
) -> list[str]:
    lines = (_line_of(text, details["loc"]) for details in error.errors())
    return [
        f"{path}, line {line}: {problem}" if line else f"{path}: {problem}"
        for line, problem in zip(lines, problems_in(error, model), strict=True)
    ]


def _cause(details: ErrorDetails, known_keys: list[str]) -> str:
    key = str(details["loc"][-1]) if details["loc"] else ""
    match details["type"]:
        case "extra_forbidden" if key in known_keys:
            return "this key belongs under another [table], or above the first one"
        case "extra_forbidden" if re.search("password|key$|secret|user", key):
            return "unknown key; secrets come from the environment, not from this file"
        case "extra_forbidden":
            close = difflib.get_close_matches(key.lower(), known_keys, n=1)
            return f"unknown key; did you mean {close[0]}?" if close else "unknown key"
        case "missing":
            return "this key is required"
        case "value_error":
            return details["msg"].removeprefix("Value error, ")
        case _:
            return details["msg"].replace("Input should", "this should")


def _line_of(text: str, location: Sequence[str | int]) -> int | None:
    """The line that names the deepest part of `location`; tomllib keeps no positions."""
    lines = text.splitlines()
    found = None
    for part in location:
        if isinstance(part, int):
            # The items of a list have no names, so the list's own line must do.
            break
        names_it = re.compile(rf"""^[^#=]*(?<![\w-]){re.escape(part)}["']?\s*[=.\]]""")
        later = range(found or 0, len(lines))
        found = next((number for number in later if names_it.search(lines[number])), found)
    return None if found is None else found + 1
