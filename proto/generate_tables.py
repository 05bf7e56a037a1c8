"""Turn the schema's descriptors into nanopb options and the C tables of server/proto/schema.h.

Usage: generate_tables.py DESCRIPTOR_SET DIRECTORY

nanopb's own arrays stop at 65,535 entries, so every list, string and bytes field becomes a
callback field of a plain C type (server/proto/list.h), and one function serves them all.
"""
import sys
from pathlib import Path
from typing import Any, Iterator

from google.protobuf import descriptor_pb2

Field = descriptor_pb2.FieldDescriptorProto
PACKAGE = "rotorwire.v1"
PREFIX = "msg"
MOST_FIELDS = 256  # SCHEMA_MAX_FIELDS

# Messages with one list, which JSON may write as a bare array.
BARE_ARRAYS = {f"{PACKAGE}.Vector"}

# A field's type: its name in the tables, and the C type of a list of it.
TYPES = {
    Field.TYPE_BOOL: ("BOOL", "LIST(bool)"),
    Field.TYPE_UINT32: ("UINT32", "uint32_list"),
    Field.TYPE_UINT64: ("UINT64", "LIST(uint64_t)"),
    Field.TYPE_INT32: ("INT32", "LIST(int32_t)"),
    Field.TYPE_ENUM: ("ENUM", "LIST(int32_t)"),
    Field.TYPE_FLOAT: ("FLOAT", "float_list"),
    Field.TYPE_DOUBLE: ("DOUBLE", "double_list"),
    Field.TYPE_STRING: ("STRING", "string_list"),
    Field.TYPE_BYTES: ("BYTES", "LIST(span)"),
    Field.TYPE_MESSAGE: ("MESSAGE", "LIST(struct _{})"),
}
SINGLE_CALLBACKS = {Field.TYPE_STRING: "const char *", Field.TYPE_BYTES: "span"}


def c_name(full_name: str) -> str:
    return PREFIX + full_name.lstrip(".").removeprefix(PACKAGE).replace(".", "_")


def walk(scope: str, messages: Any) -> Iterator[tuple[str, Any]]:
    for message in messages:
        yield f"{scope}.{message.name}", message
        yield from walk(f"{scope}.{message.name}", message.nested_type)


def callback_type(field: Any) -> str | None:
    if field.label == Field.LABEL_REPEATED:
        return TYPES[field.type][1].format(c_name(field.type_name))
    return SINGLE_CALLBACKS.get(field.type)


def options(messages: list[tuple[str, Any]]) -> Iterator[str]:
    yield f'*.proto package:"{PREFIX}" anonymous_oneof:true include:"proto/list.h"'
    for name, message in messages:
        for field in filter(callback_type, message.field):
            datatype = f'type:FT_CALLBACK callback_datatype:"{callback_type(field)}"'
            yield f"{PREFIX}{name.removeprefix(PACKAGE)}.{field.name} {datatype}"


def presence(struct: str, message: Any, field: Any) -> str:
    if field.label == Field.LABEL_REPEATED:
        return ".presence = PRESENCE_LIST"
    if field.HasField("oneof_index") and not field.proto3_optional:
        oneof = message.oneof_decl[field.oneof_index].name
        return f".presence = PRESENCE_ONEOF, .presence_offset = offsetof({struct}, which_{oneof})"
    if field.type in SINGLE_CALLBACKS:
        return ".presence = " + ("PRESENCE_POINTER" if field.proto3_optional else "PRESENCE_PLAIN")
    if field.proto3_optional or field.type == Field.TYPE_MESSAGE:
        return f".presence = PRESENCE_FLAG, .presence_offset = offsetof({struct}, has_{field.name})"
    return ".presence = PRESENCE_PLAIN"


def field_row(struct: str, message: Any, field: Any) -> str:
    parts = [
        f'.name = "{field.name}", .json_name = "{field.json_name}", .number = {field.number}',
        f".type = FIELD_{TYPES[field.type][0]}, .offset = offsetof({struct}, {field.name})",
        presence(struct, message, field),
    ]
    if field.type_name:
        member = "message" if field.type == Field.TYPE_MESSAGE else "enumeration"
        parts.append(f".{member} = &{c_name(field.type_name)}_schema")
    return f"    {{{', '.join(parts)}}},"


def message_table(name: str, message: Any) -> Iterator[str]:
    struct = c_name(name)
    fields = sorted(message.field, key=lambda field: int(field.number))  # nanopb's order
    if fields:
        yield f"static const field_schema {struct}_rows[] = {{"
        yield from (field_row(struct, message, field) for field in fields)
        yield "};"
    rows = f"{struct}_rows" if fields else "NULL"
    yield (f"const message_schema {struct}_schema = {{&{struct}_msg, sizeof({struct}), "
           f"{rows}, {len(fields)}, {int(name in BARE_ARRAYS)}}};")
    if any(map(callback_type, fields)):
        yield f"bool {struct}_callback(pb_istream_t *in, pb_ostream_t *out, const pb_field_t *at)"
        yield f"{{ return protobuf_transfer(in, out, at, &{struct}_rows[at->index]); }}"


def enum_table(name: str, enum: Any) -> Iterator[str]:
    yield f"static const enum_value {c_name(name)}_rows[] = {{"
    yield from (f'    {{"{value.name}", {value.number}}},' for value in enum.value)
    yield "};"
    yield f"const enum_schema {c_name(name)}_schema = {{{c_name(name)}_rows, {len(enum.value)}}};"


def check(name: str, message: Any) -> None:
    if len(message.field) > MOST_FIELDS or message.options.map_entry:
        sys.exit(f"{name}: the codec takes no maps, and at most {MOST_FIELDS} fields a message")
    for field in message.field:
        if field.type not in TYPES:
            sys.exit(f"{name}.{field.name}: the codec lacks {Field.Type.Name(field.type)}")


def main(descriptor_set: str, directory: str) -> None:
    files = descriptor_pb2.FileDescriptorSet.FromString(Path(descriptor_set).read_bytes()).file
    messages = [entry for file in files for entry in walk(PACKAGE, file.message_type)]
    scopes = messages + [(PACKAGE, file) for file in files]
    enums = [(f"{name}.{enum.name}", enum) for name, scope in scopes for enum in scope.enum_type]

    header = ["#pragma once", '#include "proto/schema.h"']
    header += [f'#include "{Path(file.name).stem}.pb.h"' for file in files]
    source = ['#include "messages.h"', '#include "proto/protobuf.h"']
    for name, enum in enums:
        header.append(f"extern const enum_schema {c_name(name)}_schema;")
        source += enum_table(name, enum)
    for name, message in messages:
        check(name, message)
        header.append(f"extern const message_schema {c_name(name)}_schema;")
        source += message_table(name, message)

    outputs = {"messages.h": header, "messages.c": source, "nanopb.options": options(messages)}
    for file_name, lines in outputs.items():
        Path(directory, file_name).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
