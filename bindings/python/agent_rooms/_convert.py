"""Between wasmtime's values and ours."""

import dataclasses
import json
from typing import Any, get_args

from wasmtime.component import Record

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
        # wasmtime would turn it into some other number without a word.
        raise ValidationError("VALIDATION_ERROR", f"{name} must be a whole number from 0 to {2**32 - 1}, not {value}")
    if isinstance(value, list):
        return [lower(name, item) for item in value]
    return record(**vars(value)) if dataclasses.is_dataclass(value) else value


def lift(kind: Any, value: Any) -> Any:
    if not isinstance(value, Record | list):
        return value
    while get_args(kind):
        kind = get_args(kind)[0]
    if isinstance(value, list):
        return [lift(kind, item) for item in value]
    fields = {field.name: lift(field.type, getattr(value, _wit_name(field.name))) for field in dataclasses.fields(kind)}
    if fields.get("metadata") is not None:
        fields["metadata"] = json.loads(fields["metadata"])
    return kind(**fields)
