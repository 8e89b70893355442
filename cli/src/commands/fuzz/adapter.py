"""Serves a Python function to `toolsieve fuzz`: python3 -c THIS MODULE FUNCTION."""

from __future__ import annotations

import asyncio
import collections
import importlib
import inspect
import json
import linecache
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

STANDARD_LIBRARY = sysconfig.get_path("stdlib")


class Tool(dict[str, Any]):
    """A tool that can be read as JSON is, or as the MCP SDK's objects are."""

    def __getattr__(self, name: str) -> Any:
        if name in ("title", "annotations", "outputSchema", "output_schema", "icons", "meta"):
            return None
        try:
            return self["inputSchema" if name == "input_schema" else name]
        except KeyError:
            raise AttributeError(name) from None


def load(module_name: str, path: str) -> tuple[Callable[[Any], Any], str]:
    """The function, and the expression that calls it, with `{}` for the argument."""
    try:
        found: Any = importlib.import_module(module_name)
    except BaseException as error:
        give_up(f"cannot import {module_name} with {sys.executable}: {describe(error)}")
    for name in path.split("."):
        owner: Any = found
        if not hasattr(owner, name):
            public = [it for it in dir(owner) if it[0] != "_" and callable(getattr(owner, it))]
            has = ", ".join(public[:20]) or "no function"
            give_up(f"{getattr(owner, '__name__', owner)} has no {name!r}; it has {has}")
        found = getattr(owner, name)
    if not callable(found):
        give_up(f"{path} is a {type(found).__name__}, not a function")
    if issubclass(type(owner), type) and inspect.isfunction(
        inspect.getattr_static(owner, name, None)
    ):
        return lambda given: getattr(
            owner(given), name
        )(), f"{path.rpartition('.')[0]}({{}}).{name}()"
    try:
        inspect.signature(found).bind(None)
    except TypeError as error:
        give_up(f"{path} cannot be called with one argument: {error}")
    except ValueError:
        pass  # A built-in function may have no signature.
    if inspect.iscoroutinefunction(found):
        return lambda given: asyncio.run(found(given)), f"asyncio.run({path}({{}}))"
    return found, f"{path}({{}})"


def give_up(why: str) -> NoReturn:
    raise SystemExit(why)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def place(error: BaseException) -> tuple[str, str]:
    """Where `error` came from, and what tells it from others there, whatever lines move."""
    frames = [
        (frame.f_globals.get("__name__", "?"), frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is not globals() and not is_standard(frame.f_code.co_filename)
    ]
    if not frames:
        return "", ""
    if isinstance(error, RecursionError):
        # The stack ends anywhere in the circle, so the circle is the place.
        names = [
            f"{module}.{code.co_name}" for module, code, _ in frames if "<" not in code.co_name
        ]
        circle = [name for name, count in collections.Counter(names).items() if count > 9]
        return min(circle or names[-1:], default=""), ""
    # One library's line can fail for many of its callers, so each package's last line counts.
    last = {module.partition(".")[0]: (code, line) for module, code, line in frames}
    source = (linecache.getline(code.co_filename, line).strip() for code, line in last.values())
    return f"{frames[-1][0]}.{frames[-1][1].co_name}", "\n".join(source)


def is_standard(file: str) -> bool:
    return file.startswith((STANDARD_LIBRARY, "<frozen")) and "-packages" not in file


def plain(value: Any) -> Any:
    """What stands for an object of Pydantic's, or for another mapping or sequence, in JSON."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def answer(convert: Callable[[Any], Any], request: dict[str, Any]) -> str:
    key = "tool" if "tool" in request else "schema"
    try:
        output = convert(Tool(request[key]) if key == "tool" else request[key])
    except Exception as error:
        at, source = place(error)
        types = [kind.__name__ for kind in type(error).__mro__]
        return json.dumps(
            {"error": describe(error)[:2000], "types": types, "at": at, "source": source}
        )
    try:
        return json.dumps({key: output}, default=plain, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        return json.dumps({"invalid": str(error)})


def main() -> None:
    # The subject keeps neither stream: what it prints goes to standard error, and it reads nothing.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    module_name, path = sys.argv[1:]
    del sys.argv[1:]
    sys.path.insert(0, os.getcwd())

    def say(line: str) -> None:
        answers.write(line.encode() + b"\n")
        answers.flush()

    requests.readline()
    try:
        convert, call = load(module_name, path)
    except SystemExit as why:
        say(json.dumps({"error": str(why)}))
        return
    say(json.dumps({"call": call}))
    for line in requests:
        say(answer(convert, json.loads(line)))


main()
