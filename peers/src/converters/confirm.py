"""Asks Python's jsonschema, which shares no code with toolsieve, about each find of a report.

Usage: confirm.py REPORT [FLAGS OF THE RUN]
Prints a list with true or false for each find; null is one that it cannot judge.
"""

from __future__ import annotations

import json
import re
import sys
import urllib.parse
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError
from jsonschema.validators import extend, validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

GOOGLES_NAMES = {"any_of": "anyOf", "defs": "$defs", "ref": "$ref"}


def multiple_of(checker: Any, step: Any, value: Any, _: Any) -> Iterator[Any]:
    """In exact arithmetic. jsonschema divides doubles, and so shares a bug with its subjects."""
    if checker.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value} is no multiple of {step}")


def validator(schema: Any) -> Any:
    kind = validator_for(schema, default=Draft202012Validator)
    kind.check_schema(schema)
    if kind is Draft202012Validator and isinstance(schema, dict):
        # jsonschema leaves a root with no identifier out of the dynamic scope.
        schema = {"$id": "https://tool.invalid/schema", **schema}
    # An empty registry fetches nothing.
    return extend(kind, {"multipleOf": multiple_of})(schema, registry=Registry())


def is_valid(schema: Any) -> bool:
    def resolve(resource: Any, resolver: Any) -> None:
        resolver = resolver.in_subresource(resource)
        if isinstance(resource.contents, dict) and "$ref" in resource.contents:
            resolver.lookup(resource.contents["$ref"])
        for inner in resource.subresources():
            resolve(inner, resolver)

    try:
        checker = validator(schema)
        root = Resource.from_contents(schema, default_specification=DRAFT202012)
        resolve(root, Registry().resolver_with_root(root))
        for value in ({}, {"a": 0}, {"a": {"a": 0}}, {"a": [0]}):
            list(checker.iter_errors(value))
    except (SchemaError, Unresolvable, RecursionError, TypeError):
        return False
    return True


def from_google(schema: Any) -> Any:
    """Google's `Schema` message as JSON Schema."""
    if not isinstance(schema, dict):
        return schema
    read = {GOOGLES_NAMES.get(key, key): value for key, value in schema.items()}
    if "type" in read:
        read["type"] = read["type"].lower()
    for key in read.keys() & {"properties", "$defs"}:
        read[key] = {name: from_google(inner) for name, inner in read[key].items()}
    for key in read.keys() & {"items", "additionalProperties"}:
        read[key] = from_google(read[key])
    if "anyOf" in read:
        read["anyOf"] = [from_google(inner) for inner in read["anyOf"]]
    return {"anyOf": [read, {"type": "null"}]} if read.get("nullable") else read


def schema_of(tool: Any, is_googles: bool) -> Any:
    """The schema of a tool in a provider's form."""
    if "functionDeclarations" in tool:
        tool = tool["functionDeclarations"][0]
    if is_googles:
        return from_google(tool.get("parameters", {"type": "OBJECT"}))
    if "toolSpec" in tool:
        return tool["toolSpec"]["inputSchema"]["json"]
    tool = tool.get("function", tool)
    places = ("parameters", "parametersJsonSchema", "input_schema", "inputSchema")
    return next(tool[key] for key in places if key in tool)


def confirm(find: dict[str, Any], flags: list[str]) -> bool | None:
    # Python's patterns are not ECMAScript's, and jsonschema lets an identifier stand twice.
    if '"pattern' in json.dumps(find["schema"]) or find["cause"] == "invalid/repeated-identifier":
        return None
    if not is_valid(find["schema"]):
        return False
    if find["kind"] in ("raised", "crashed", "hung", "grew"):
        return True
    if find["kind"] == "refused-by-provider":
        return None
    # It is no second opinion on itself.
    if report["subject"].endswith("python_jsonschema"):
        return None
    if "validator" in flags:
        fits = validator(find["schema"]).is_valid(find["value"])
        return bool(fits == (find["kind"] == "narrowed"))
    output = schema_of(find["output"], "gemini" in flags) if "--tool" in flags else find["output"]
    # Ajv's and boon's draft-07 meta-schema wants an enum's items unique, and this one does not.
    if find["cause"] == "invalid/malformed/enum" and is_valid(output):
        return None
    if find["kind"] == "invalid" or not is_valid(output):
        return find["kind"] == "invalid" and not is_valid(output)
    before, after = (validator(it).is_valid(find["value"]) for it in (find["schema"], output))
    return bool(before != after and before == (find["kind"] == "narrowed"))


report = json.loads(Path(sys.argv[1]).read_bytes())
finds = report["finds"]
# RFC 3986 resolves a relative reference under any scheme, and urllib only under a few.
for scheme in re.findall(r'"([A-Za-z][\w+.-]*):/', json.dumps(finds)):
    urllib.parse.uses_relative.append(scheme.lower())
    urllib.parse.uses_netloc.append(scheme.lower())
print(json.dumps([confirm(find, sys.argv[2:]) for find in finds]))
