"""Worlds inside this process, with no daemon and no socket."""
import os
import time
import weakref
from collections import deque
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import proto
from .arrays import Floats, rotor_length
from .client import DEFAULT_TIMEOUT, Client, SceneLike
from .errors import Disconnected, Invalid, NotFound, Timeout
from .host import Host

_MAX_TICKS = 100_000_000
_WORLD_DELETED = 4404


class Poses(NamedTuple):
    """A row for each body that is not static, by ascending id."""

    tick: int
    ids: NDArray[np.uint32]
    positions: Floats
    rotors: Floats
    soft_bodies: dict[int, Floats]  # by id, a row for each node


class Mark:
    """A moment of a local world. It takes memory for as long as it is referred to."""

    def __init__(self, link: "_Link", number: int) -> None:
        self._link, self._number = link, number
        # The collector may run in the middle of a call, so the next call frees it.
        weakref.finalize(self, link.dropped_marks.append, number)


class _Link:
    """Stands in for a client's connection."""

    address = ""

    def __init__(self, host: Host, world: str) -> None:
        self.host, self.world = host, world
        self.settings: dict[str, proto.ClientMessage] = {}
        self.dropped_marks: list[int] = []
        self.welcome = proto.Welcome()
        self._client = host.call("connect", world.encode(), False, True)
        self._inbox = host.inboxes.setdefault(self._client, deque())

    def call(self, name: str, *arguments: object) -> Any:
        """Calls a function that needs the client's world."""
        with self.host.lock:
            if not self._client or not self.host.call("has_world", self._client):
                raise (Disconnected("the world was deleted", _WORLD_DELETED) if self._client
                       else Disconnected("the world is closed"))
            while self.dropped_marks:
                self.host.call("free_mark", self._client, self.dropped_marks.pop())
            return self.host.call(name, self._client, *arguments)

    def has_world(self) -> bool:
        return bool(self.host.call("has_world", self._client))

    def start_request(self, seq: int, command: bytes, deadline: float | None) -> None:
        self.send(command + proto.ClientMessage(seq=seq).SerializeToString(), deadline)

    def end_request(self) -> None:
        pass

    def send(self, message: bytes, deadline: float | None) -> None:
        if self.welcome.world:
            self.call("send", False, message, len(message))
        else:
            self.host.call("send", self._client, False, message, len(message))

    def has_unread(self) -> bool:
        return bool(self._inbox)

    def receive(self, deadline: float | None) -> proto.ServerMessage:
        """A world that is not paused runs while this waits."""
        while not self._inbox:
            wait = self.host.call("advance")
            left = float("inf") if deadline is None else deadline - time.monotonic()
            if not self._inbox and (wait < 0 or left <= 0):
                raise Timeout("no message has come")
            time.sleep(0 if self._inbox else min(wait, left))
        message: proto.ServerMessage = proto.ServerMessage.FromString(self._inbox.popleft())
        return message

    def close(self) -> None:
        if self._client:
            self.host.call("disconnect", self._client)
            del self.host.inboxes[self._client]
        self._client = 0


class Local(Client):
    """A paused world in this process, with the methods of a Client and the bits of a daemon.

    `scene` is a file, a dict or a Scene, and `dimension` lifts it. `Worlds` steps on `threads`, by
    default one for each core.
    """

    def __init__(self, scene: SceneLike | None = None, *, dimension: int | None = None,
                 threads: int | None = None) -> None:
        if threads is not None and threads < 1:
            raise Invalid(f"threads must be at least 1, but is {threads}")
        self._attach(_Link(Host(threads or len(os.sched_getaffinity(0))), "default"))
        self.create_world(self.world, scene, dimension=dimension, paused=True)
        self._link.welcome = self.receive().welcome

    def _attach(self, link: _Link) -> None:
        self._link = self._connection = link
        self.world = link.world
        self._begin(DEFAULT_TIMEOUT)

    def connect(self, world: str, *, name: str = "") -> "Local":
        """A client of another of this one's worlds."""
        other = Local.__new__(Local)
        other._attach(_Link(self._link.host, world))
        if not other._link.has_world():
            other.close()
            raise NotFound(f'no world "{world}"')
        other._link.welcome = other.receive().welcome
        return other

    def request_encoded(self, command: bytes) -> proto.Reply:
        return self._exchange(command, None)

    def run(self, ticks: int = 1) -> None:
        """Like `step`, but it makes no State, and so costs no more than the ticks."""
        if not 0 <= ticks <= _MAX_TICKS:
            raise Invalid(f"run: ticks must be from 0 to {_MAX_TICKS}, but is {ticks}")
        self._link.call("run", ticks)
        self._keep_unread()

    def poses(self) -> Poses:
        with self._link.host.lock:
            words = self._link.call("read_poses")
            low, high, n, count, soft_count = words[:5]
            sizes = [5, count, count * n, count * rotor_length(n)]
            for _ in range(soft_count):
                sizes += [2, words[sum(sizes) + 1]]
            copy = np.ctypeslib.as_array(words, (sum(sizes),)).copy()
        _, ids, positions, rotors, *soft = np.split(copy, np.cumsum(sizes[:-1]))
        return Poses(high << 32 | low, ids, positions.view(np.float32).reshape(-1, n),
                     rotors.view(np.float32).reshape(-1, rotor_length(n)),
                     {int(head[0]): nodes.view(np.float32).reshape(-1, n)
                      for head, nodes in zip(soft[::2], soft[1::2])})

    def mark(self) -> Mark:
        return Mark(self._link, self._link.call("mark"))

    def rewind(self, mark: Mark) -> None:
        """Goes back, or forward, to a mark. All marks stay valid until a reset or a restore."""
        if mark._link.host is not self._link.host or not self._link.call("rewind", mark._number):
            raise NotFound("rewind: the mark is another world's, or is from before a reset or a "
                           "restore")
        self._keep_unread()

    def _keep_unread(self) -> None:
        while self._link.has_unread():
            self._keep(self._link.receive(None))
