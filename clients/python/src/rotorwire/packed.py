"""Packed columns to and from numpy, with no Python object for each number."""
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

_VARINT, _FIXED64, _DELIMITED, _FIXED32 = 0, 1, 2, 5


@lru_cache(256)
def _varint(number: int) -> bytes:
    digits = bytearray()
    while number >= 0x80:
        digits.append(number & 0x7f | 0x80)
        number >>= 7
    digits.append(number)
    return bytes(digits)


def delimited(number: int, content: bytes) -> bytes:
    """A field that holds a message, a string or a packed list."""
    return _varint(number << 3 | _DELIMITED) + _varint(len(content)) + content


def floats(number: int, values: ArrayLike) -> bytes:
    return delimited(number, np.asarray(values, "<f4").tobytes())


def _read_varint(data: memoryview, at: int) -> tuple[int, int]:
    number = shift = 0
    while data[at] & 0x80:
        number |= (data[at] & 0x7f) << shift
        shift += 7
        at += 1
    return number | data[at] << shift, at + 1


def delimited_fields(message: bytearray) -> Iterator[tuple[int, memoryview]]:
    """The number and the content of each field of that kind, in a message that is well formed."""
    data, at = memoryview(message), 0
    while at < len(data):
        tag, at = _read_varint(data, at)
        if tag & 7 == _DELIMITED:
            size, at = _read_varint(data, at)
            yield tag >> 3, data[at:at + size]
            at += size
        elif tag & 7 == _VARINT:
            _, at = _read_varint(data, at)
        else:
            at += {_FIXED64: 8, _FIXED32: 4}[tag & 7]
