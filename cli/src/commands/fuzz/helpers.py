"""What the tests below assert with. Those of a converter's meaning need `jsonschema`."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from subject import enforcer, plain

sys.path.insert(0, os.getcwd())


def data(result: Any) -> Any:
    return json.loads(json.dumps(result, default=plain, allow_nan=False))


def objects(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for part in value if isinstance(value, list) else []:
        yield from objects(part)


def returns(call: Callable[[], Any], refusals: list[str]) -> bool:
    """Raises what `call` does, unless that is a declared refusal."""
    try:
        call()
    except Exception as error:
        names = [kind.__name__ for kind in type(error).__mro__]
        if not any(it in names or it in str(error) for it in refusals):
            raise
    return True


def cheap(call: Callable[[], Any], seconds: int) -> bool:
    """Whether `call` ends in time in its own process, within half of what counts as growth."""
    import multiprocessing
    import resource

    def measure() -> None:
        start, memory = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        try:
            output = call()
        except Exception:
            output = None
        grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - memory
        is_quick = time.process_time() - start < 0.5
        is_small = grown < (5e7 if sys.platform == "darwin" else 5e4) and len(str(output)) < 1e7
        os._exit(42 if is_quick and is_small else 1)

    child = multiprocessing.get_context("fork").Process(target=measure)
    child.start()
    child.join(seconds)
    child.kill()
    return child.exitcode == 42


def fits(schema: Any, value: Any) -> bool:
    from jsonschema import Draft202012Validator
    from jsonschema.validators import validator_for
    from referencing import Registry

    kind = validator_for(schema, default=Draft202012Validator)
    kind.check_schema(schema)
    return bool(kind(schema, registry=Registry()).is_valid(value))


def accepts(validator: Any, value: Any) -> bool:
    found = enforcer(validator)
    assert found, f"{validator!r} is no validator"
    said = found[0](value)
    assert isinstance(said, bool), f"{said!r} is no boolean"
    return said


def holds(arrived: Any, sent: Any) -> bool:
    """Whether all of `sent` has arrived. An object may have gained members."""
    if isinstance(sent, dict) and isinstance(arrived, dict):
        return all(name in arrived and holds(arrived[name], it) for name, it in sent.items())
    if isinstance(sent, list) and isinstance(arrived, list):
        return len(arrived) == len(sent) and all(map(holds, arrived, sent))
    return bool(arrived == sent) and isinstance(arrived, bool) == isinstance(sent, bool)


def same(one: Any, other: Any) -> bool:
    return holds(one, other) and holds(other, one)


def mentions(output: Any, note: dict[str, Any]) -> int:
    ((key, kept),) = note.items()
    held = [it[key] for it in objects(output) if key in it]
    return sum(kept in it if key == "description" else same(it, kept) for it in held)


def ordered(output: Any, names: list[str]) -> bool:
    return any([name for name in it if name in names] == names for it in objects(output))
