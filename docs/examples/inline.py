"""Writes out a schema's references without changing its meaning.

Try `toolsieve fuzz --python inline:inline` in this folder, then break something and try again.
"""

from typing import Any
from urllib.parse import unquote

HOLD_ONE_OR_A_LIST = {
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "contentSchema"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
}
HOLD_BY_NAME = {"properties", "patternProperties", "dependentSchemas", "dependencies"}
IDENTIFIERS = {"id", "$id", "$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveRef"}
# References can double a schema at each step, so only this many subschemas are written out.
MOST_SUBSCHEMAS = 2_000


class HasIdentifiers(Exception):
    """The schema gives references a meaning that a copy would lose."""


def inline(root: dict[str, Any]) -> Any:
    """`root` with no reference but those that are recursive, or too costly to write out."""
    is_old = "draft-0" in root.get("$schema", "")
    definitions = "definitions" if is_old else "$defs"
    kept: list[str] = []
    room = MOST_SUBSCHEMAS

    def find(reference: str) -> Any:
        if reference != "#" and not reference.startswith("#/"):
            raise HasIdentifiers
        found: Any = root
        for step in unquote(reference).split("/")[1:]:
            key = step.replace("~1", "/").replace("~0", "~")
            found = found[int(key) if isinstance(found, list) else key]
            if isinstance(found, dict) and any(
                isinstance(found.get(it), str) for it in IDENTIFIERS
            ):
                raise HasIdentifiers
        return found

    def follow(reference: str, within: tuple[str, ...]) -> Any:
        if reference not in within and room > 0:
            return write(find(reference), (*within, reference))
        if reference not in kept:
            kept.append(reference)
        return {"$ref": f"#/{definitions}/{kept.index(reference)}"}

    def write(schema: Any, within: tuple[str, ...]) -> Any:
        nonlocal room
        room -= 1
        if isinstance(schema, list):
            return [write(item, within) for item in schema]
        if not isinstance(schema, dict):
            return schema
        if IDENTIFIERS & schema.keys() - ({"$id"} if schema is root else set()):
            raise HasIdentifiers
        written: dict[str, Any] = {}
        # Until 2019-09, whatever stands beside a reference is ignored.
        for keyword, held in {}.items() if is_old and "$ref" in schema else schema.items():
            if keyword in HOLD_BY_NAME:
                written[keyword] = {name: write(it, within) for name, it in held.items()}
            elif keyword in HOLD_ONE_OR_A_LIST:
                written[keyword] = write(held, within)
            elif keyword not in ("$ref", "$defs", "definitions", "$schema", "$id", "$vocabulary"):
                written[keyword] = held
        if "$ref" not in schema:
            return written
        target = follow(schema["$ref"], within)
        if written or schema is root:
            return {**written, "allOf": [*written.get("allOf", []), target]}
        return target

    try:
        output = write(root, ("#",))
        # Writing one definition can add others to the list.
        for number, reference in enumerate(kept):
            output.setdefault(definitions, {})[str(number)] = write(find(reference), tuple(kept))
    except HasIdentifiers:
        return root
    return {"$schema": root["$schema"], **output} if "$schema" in root else output
