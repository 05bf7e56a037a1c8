"""Making messages from what scripts have at hand: dicts as in a scene file, and numpy arrays."""
import difflib
import math
import reprlib
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, SupportsFloat, TypeVar

import numpy as np
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from .errors import Invalid
from .names import Names

Fields = Mapping[str, Any]
M = TypeVar("M", bound=Message)

_VECTOR = "rotorwire.v1.Vector"
# The fields that hold ids, beside the `id` of a body or a joint itself.
_BODY_FIELDS = {"body", "base", "bodies", "contacts", "follow", "ignored_body"}
_JOINT_FIELDS = {"joint", "joints", "remove_joint"}
_INTEGER_RANGES = {FieldDescriptor.CPPTYPE_INT32: range(-2**31, 2**31),
                   FieldDescriptor.CPPTYPE_UINT32: range(2**32),
                   FieldDescriptor.CPPTYPE_UINT64: range(2**64)}
_OTHER_TYPES: dict[int, tuple[Any, str]] = {FieldDescriptor.TYPE_STRING: ((str, bytes), "a string"),
                                            FieldDescriptor.TYPE_BYTES: (bytes, "bytes"),
                                            FieldDescriptor.TYPE_BOOL: (int, "True or False")}


def build(kind: type[M], fields: M | Fields, names: Names | None = None) -> M:
    """Keys are in snake_case or camelCase, enums in any case, and None leaves a field out. With
    `names`, a body or a joint may be given by its name."""
    if not isinstance(fields, Mapping):
        return fields
    arguments = _arguments(kind.DESCRIPTOR, fields, "", names)
    try:
        message: M = kind(**arguments)
    except (TypeError, ValueError) as error:
        raise Invalid(f"{kind.DESCRIPTOR.name}: {error}") from None
    return message


def _arguments(schema: Any, fields: Fields, place: str, names: Names | None) -> dict[str, Any]:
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
        if isinstance(value, str):  # where the server takes a name, it knows better
            field = schema.fields_by_name.get(f"{field.name}_name", field)
        # A scene's bodies are not those of the present world.
        arguments[field.name] = _value(field, value, place + key,
                                       None if schema.name == "Scene" else names)
    return arguments


def _is_list(field: Any) -> bool:
    return bool(field.is_repeated if hasattr(field, "is_repeated")
                else field.label == field.LABEL_REPEATED)


def _value(field: Any, value: Any, place: str, names: Names | None) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if not _is_list(field):
        return _item(field, value, place, names)
    if isinstance(value, (str, bytes, Mapping)) or not isinstance(value, Iterable):
        raise Invalid(f"{place} must be a list, but is {reprlib.repr(value)}")
    items = list(value)
    if _are_plain(field, items):
        return items
    return [_item(field, item, f"{place}[{index}]", names) for index, item in enumerate(items)]


def _are_plain(field: Any, items: list[Any]) -> bool:
    """Spares long lists of numbers the check of each."""
    types, allowed = set(map(type, items)), _INTEGER_RANGES.get(field.cpp_type)
    if allowed is not None:
        return types == {int} and min(items) in allowed and max(items) in allowed
    return field.cpp_type == field.CPPTYPE_FLOAT and types <= {int, float}


def _item(field: Any, value: Any, place: str, names: Names | None) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if field.message_type is None:
        return _scalar(field, value, place, names)
    if isinstance(value, Message):
        return value
    if field.message_type.full_name == _VECTOR and not isinstance(value, Mapping):
        value = {"v": value}
    if not isinstance(value, Mapping):
        raise Invalid(f"{place} must be a dict or a {field.message_type.name}, but is "
                      f"{reprlib.repr(value)}")
    return _arguments(field.message_type, value, place + ".", names)


def _kind_of_id(field: Any) -> str | None:
    if field.name == "id":
        return "joint" if field.containing_type.name == "Joint" else "body"
    if field.name in _JOINT_FIELDS:
        return "joint"
    return "body" if field.name in _BODY_FIELDS else None


def _scalar(field: Any, value: Any, place: str, names: Names | None) -> Any:
    if (allowed := _INTEGER_RANGES.get(field.cpp_type)) is not None:
        if isinstance(value, str) and names and (kind := _kind_of_id(field)):
            return names.find(kind, value, place)
        if isinstance(value, Real) and value % 1 == 0 and math.floor(value) in allowed:
            return math.floor(value)
        wanted = f"a whole number from {allowed[0]} to {allowed[-1]}"
    elif field.enum_type is not None:
        key = value.upper() if isinstance(value, str) else value
        if any(key in (each.name, each.number) for each in field.enum_type.values):
            return key
        wanted = "one of " + ", ".join(each.name.lower() for each in field.enum_type.values)
    else:
        types, wanted = _OTHER_TYPES.get(field.type, (SupportsFloat, "a number"))
        if isinstance(value, types):
            return value
    raise Invalid(f"{place} must be {wanted}, but is {reprlib.repr(value)}")
