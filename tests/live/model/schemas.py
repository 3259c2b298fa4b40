"""What the strictest model APIs refuse in a tool's schema. `tests/suite/schemas.rs` has the rules for our own list."""

from __future__ import annotations

from collections.abc import Iterator

from model.script import Json

#: Clients add `additionalProperties` themselves.
KEYWORDS = {"type", "description", "properties", "required", "items", "maxLength", "additionalProperties"}
TYPES = ("string", "integer", "number", "boolean", "array", "object")


def faults(path: str, schema: Json) -> Iterator[str]:
    if "anyOf" in schema:
        if len(schema) > 1:
            yield f"{path} has a keyword beside anyOf"
        for choice in schema["anyOf"]:
            yield from faults(path, choice)
        return
    kind, properties = schema.get("type"), schema.get("properties", {})
    if kind not in TYPES:
        yield f"{path} has no single type"
    for keyword in sorted(schema.keys() - KEYWORDS):
        yield f"{path} has {keyword}"
    for keyword, only_for in ("properties", "object"), ("required", "object"), ("items", "array"):
        if keyword in schema and kind != only_for:
            yield f"{path} has {keyword}"
    if kind == "array":
        yield from faults(f"{path}[]", schema.get("items", {}))
    for name in schema.get("required", []):
        if name not in properties:
            yield f"{path} requires {name}, and lacks it"
    for name, inner in properties.items():
        yield from faults(f"{path}.{name}", inner)
