"""Serves a Python function to `toolsieve fuzz`: python3 -c THIS FOLDER MODULE FUNCTION."""

from __future__ import annotations

import collections
import importlib
import inspect
import json
import linecache
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

from subject import Tool, enforcer, plain, settled

STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def load(module_name: str, path: str, count: int) -> tuple[Callable[..., Any], str]:
    """The function, and the expression that calls it, with `{}` for its `count` arguments."""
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
        call = f"{path.rpartition('.')[0]}({{}}).{name}()"
        return lambda *given: getattr(owner(*given), name)(), call
    try:
        inspect.signature(found).bind(*[None] * count)
    except TypeError as error:
        give_up(f"{path} cannot be called with {'one argument' if count == 1 else 'two'}: {error}")
    except ValueError:
        pass  # A built-in function may have no signature.
    return found, f"{path}({{}})"


def sources(call: Callable[[], Any]) -> list[str]:
    """The first few files that `call` runs through."""
    files: dict[str, None] = {}
    sys.setprofile(lambda frame, *_: files.setdefault(frame.f_code.co_filename))
    call()
    sys.setprofile(None)
    return [it for it in files if os.path.isfile(it) and not is_standard(it)][:6]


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


def thrown(error: Exception) -> dict[str, Any]:
    at, source = place(error)
    types = [kind.__name__ for kind in type(error).__mro__]
    return {"error": describe(error)[:1_000_000], "types": types, "at": at, "source": source}


def verdicts(validator: Any, values: list[Any]) -> dict[str, Any]:
    found = enforcer(validator)
    if not found:
        return {"invalid": f"it gave a {type(validator).__name__}, which is no validator"}
    accepts, check = found

    def verdict(value: Any) -> Any:
        try:
            said = accepts(value)
        except Exception as error:
            return thrown(error)
        wrong = {"invalid": f"the validator gave a {type(said).__name__}, which is no boolean"}
        return said if isinstance(said, bool) else wrong

    return {"accepts": [verdict(value) for value in values], "check": check}


def answer(convert: Callable[..., Any], line: bytes) -> str:
    request = json.loads(line)
    key = "tool" if "tool" in request else "schema"
    given = Tool(request[key]) if key == "tool" else request[key]
    is_async = False
    try:
        output = convert(given, request["arguments"]) if "arguments" in request else convert(given)
        is_async = inspect.isawaitable(output)
        output = settled(output)
        if "values" in request:
            whole = verdicts(output, request["values"])
        elif "arguments" in request:
            whole = {"arguments": output}
        else:
            whole = {key: output, "mutated": given != json.loads(line)[key]}
    except Exception as error:
        whole = thrown(error)
    whole["async"] = is_async
    try:
        return json.dumps(whole, default=plain, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        return json.dumps({"invalid": str(error)})


def main() -> None:
    # The subject keeps neither stream: what it prints goes to standard error, and it reads nothing.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    folder, module_name, path = sys.argv[1:]
    del sys.argv[1:]
    sys.path[:0] = [os.path.abspath(folder), os.getcwd()]

    def say(line: str) -> None:
        answers.write(line.encode() + b"\n")
        answers.flush()

    greeting = requests.readline()
    try:
        convert, call = load(module_name, path, 1 + ("arguments" in json.loads(greeting)))
    except SystemExit as why:
        say(json.dumps({"error": str(why)}))
        return
    # The first call may import what it needs, and gets the time of a start for that.
    if json.loads(answer(convert, greeting)).get("async"):
        call = f"asyncio.run({call})"
    say(json.dumps({"call": call, "sources": sources(lambda: answer(convert, greeting))}))
    for line in requests:
        say(answer(convert, line))


main()
