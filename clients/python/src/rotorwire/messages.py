"""Making messages from what scripts have at hand: dicts as in a scene file, and numpy arrays."""
import difflib
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from google.protobuf.message import Message

from .errors import Invalid

Fields = Mapping[str, Any]
M = TypeVar("M", bound=Message)

_VECTOR = "rotorwire.v1.Vector"


def build(kind: type[M], fields: M | Fields) -> M:
    """Keys are in snake_case or camelCase, enums in any case, and None leaves a field out."""
    if not isinstance(fields, Mapping):
        return fields
    arguments = _arguments(kind.DESCRIPTOR, fields, "")
    try:
        message: M = kind(**arguments)
    except (TypeError, ValueError) as error:
        raise Invalid(f"{kind.DESCRIPTOR.name}: {error}") from None
    return message


def _arguments(schema: Any, fields: Fields, place: str) -> dict[str, Any]:
    arguments = {}
    chosen: dict[str, str] = {}
    for key, value in fields.items():
        field = schema.fields_by_name.get(key) or schema.fields_by_camelcase_name.get(key)
        if field is None:
            near = difflib.get_close_matches(key, list(schema.fields_by_name), 1)
            hint = f'; did you mean "{near[0]}"?' if near else ""
            raise Invalid(f'{place}{key}: a {schema.name} has no such field{hint}')
        if value is None:
            continue
        if field.containing_oneof and chosen.setdefault(field.containing_oneof.name, key) != key:
            raise Invalid(f"{place}{key}: cannot be given together with "
                          f"{chosen[field.containing_oneof.name]}")
        arguments[field.name] = _value(field, value, place + key)
    return arguments


def _value(field: Any, value: Any, place: str) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        if value.dtype.kind in "iu" and field.message_type is None:
            return value.tolist()
        value = value.tolist()
    if not isinstance(value, (list, tuple)):
        return _item(field, value, place)
    if field.message_type is None and field.enum_type is None and not _is_integer(field):
        return value
    return [_item(field, item, f"{place}[{index}]") for index, item in enumerate(value)]


def _is_integer(field: Any) -> bool:
    return field.cpp_type in (field.CPPTYPE_INT32, field.CPPTYPE_UINT32, field.CPPTYPE_UINT64)


def _item(field: Any, value: Any, place: str) -> Any:
    if isinstance(value, float) and _is_integer(field) and value.is_integer():
        return int(value)
    if field.enum_type is not None and isinstance(value, str):
        return value.upper()
    if field.message_type is None or isinstance(value, Message):
        return value
    if field.message_type.full_name == _VECTOR and not isinstance(value, Mapping):
        value = {"v": value}
    if not isinstance(value, Mapping):
        raise Invalid(f"{place} must be a dict or a {field.message_type.name}, but is {value!r}")
    return _arguments(field.message_type, value, place + ".")
