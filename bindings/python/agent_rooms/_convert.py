"""Converts values: `lower` from Python's to wasmtime's, and `lift` back."""

import dataclasses
import json
from typing import Any, get_args

from wasmtime.component import Record, Variant

from .errors import ValidationError

_REFERENCES = {"before", "after", "reply_to", "thread"}


def _wit_name(name: str) -> str:
    return name.rstrip("_").replace("_", "-")


def record(**fields: object) -> Record:
    lowered = Record()
    for name, value in fields.items():
        is_reference = name in _REFERENCES and value is not None
        setattr(lowered, _wit_name(name), str(value) if is_reference else lower(name, value))
    return lowered


def lower(name: str, value: object) -> object:
    if value is None:
        return None
    if name == "metadata":
        try:
            return json.dumps(value, ensure_ascii=False)
        except (TypeError, ValueError, RecursionError) as error:
            raise ValidationError("VALIDATION_ERROR", f"metadata: {error}") from error
    if isinstance(value, int) and not 0 <= value < 2**32:
        # wasmtime would silently turn it into some other number.
        raise ValidationError("VALIDATION_ERROR", f"{name} must be a whole number from 0 to {2**32 - 1}, not {value}")
    if isinstance(value, list):
        return [lower(name, item) for item in value]
    return record(**vars(value)) if dataclasses.is_dataclass(value) else value


def one_of(name: str, value: str | None, words: Any) -> str | None:
    """The word of an enum, which `words` lists as a `Literal`."""
    if value is None:
        return None
    word = str(value).strip().lower()
    if word not in get_args(words):
        raise ValidationError("VALIDATION_ERROR", f"{name} must be one of {', '.join(get_args(words))}")
    return word


def lift(kind: Any, value: Any) -> Any:
    if not isinstance(value, Record | Variant | list):
        return value
    while get_args(kind):
        kind = get_args(kind)[0]
    if isinstance(value, list):
        return [lift(kind, item) for item in value]
    # A variant's dataclass has the fields of all its cases, and a flag for some of them.
    given = {value.tag: True, **vars(value.payload)} if isinstance(value, Variant) else vars(value)
    present = [field for field in dataclasses.fields(kind) if _wit_name(field.name) in given]
    fields = {field.name: lift(field.type, given[_wit_name(field.name)]) for field in present}
    if fields.get("metadata") is not None:
        fields["metadata"] = json.loads(fields["metadata"])
    return kind(**fields)
