"""The engine's shared library, whose functions server/local/local.h describes."""
import ctypes
import os
import threading
import weakref
from collections import deque
from ctypes import c_bool, c_char_p, c_double, c_size_t, c_uint32, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

from .errors import Disconnected, Error

LIBRARY = Path(__file__).with_name("librotorwire-local.so")

_Deliver = ctypes.CFUNCTYPE(None, c_uint32, c_bool, c_void_p, c_size_t)
# The result, and the arguments after the host.
_FUNCTIONS: dict[str, list[Any]] = {
    "close": [None],
    "connect": [c_uint32, c_char_p, c_bool, c_bool],
    "disconnect": [None, c_uint32],
    "send": [None, c_uint32, c_bool, c_char_p, c_size_t],
    "advance": [c_double],
    "has_world": [c_bool, c_uint32],
    "run": [None, c_uint32, c_uint32],
    "read_poses": [ctypes.POINTER(c_uint32), c_uint32],
    "mark": [c_uint32, c_uint32],
    "rewind": [c_bool, c_uint32, c_uint32],
    "free_mark": [None, c_uint32, c_uint32],
}


def has_engine() -> bool:
    return LIBRARY.exists()


@cache
def _library() -> ctypes.CDLL:
    if not has_engine():
        raise Error("this package was built without the engine; in a checkout, run scripts/build "
                    "and install it again")
    library = ctypes.CDLL(str(LIBRARY))
    library.local_open.restype, library.local_open.argtypes = c_void_p, [_Deliver, c_uint32]
    for name, (result, *arguments) in _FUNCTIONS.items():
        function = getattr(library, f"local_{name}")
        function.restype, function.argtypes = result, [c_void_p, *arguments]
    return library


def _close(pointer: int, owner: int, deliver: object) -> None:
    if os.getpid() == owner:  # a forked child has none of the threads that this waits for
        _library().local_close(pointer)


class Host:
    """Worlds in this process, which last as long as it does. Any thread may call it."""

    def __init__(self, threads: int) -> None:
        inboxes: dict[int, deque[bytes]] = {}

        def deliver(client: int, is_json: bool, data: int, size: int) -> None:
            inboxes.setdefault(client, deque()).append(ctypes.string_at(data, size))

        self._callback = _Deliver(deliver)
        self.inboxes = inboxes
        self.lock = threading.RLock()
        self._pointer = _library().local_open(self._callback, threads)
        self._finalizer = weakref.finalize(self, _close, self._pointer, os.getpid(), self._callback)
        self._finalizer.atexit = False

    def call(self, name: str, *arguments: object) -> Any:
        # In a cycle, the collector closes it before it runs the __del__ of an object that uses it.
        if not self._finalizer.alive:
            raise Disconnected("the worlds are closed")
        with self.lock:
            return getattr(_library(), f"local_{name}")(self._pointer, *arguments)
