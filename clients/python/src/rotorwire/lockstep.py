"""Many paused worlds that act, step and are observed in one request."""
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import packed, proto
from .arrays import Observation
from .client import Client, SceneLike, scene_fields
from .errors import Error, Invalid, NotFound
from .local import Local
from .messages import build
from .names import Id, Names


@dataclass
class Resets:
    """Worlds that go back to their scene, and what some bodies and then some joints are given.

    `worlds` are ascending indices, or a mask. Each array is indexed by reset world, then by body or
    joint. A joint's position and speed move its body, and all that hangs on that.
    """

    worlds: ArrayLike
    bodies: Sequence[Id] = ()
    positions: ArrayLike | None = None
    rotations: ArrayLike | None = None
    rotors: ArrayLike | None = None
    velocities: ArrayLike | None = None
    spins: ArrayLike | None = None
    masses: ArrayLike | None = None
    joints: Sequence[Id] = ()
    joint_positions: ArrayLike | None = None
    joint_speeds: ArrayLike | None = None


@cache
def _number(kind: Any, field: str) -> int:
    return int(kind.DESCRIPTOR.fields_by_name[field].number)


def _first_state(client: Client, worlds: Sequence[str]) -> proto.State:
    with client.connect(worlds[0]) as first:
        return first.request(get_state={}).state


def _encode(names: Names, kind: Any, **fields: Any) -> bytes:
    return bytes(build(kind, fields, names).SerializeToString())


def _encode_columns(kind: Any, worlds: int, columns: Mapping[str, ArrayLike | None]) -> bytes:
    """Fields of floats. The server checks their whole lengths."""
    parts = []
    for name, values in columns.items():
        if values is None:
            continue
        column = np.asarray(values)
        if column.shape[:1] != (worlds,):
            raise Invalid(f"{name} needs a row for each of {worlds} worlds, but has the shape "
                          f"{column.shape}")
        parts.append(packed.floats(_number(kind, name), column))
    return b"".join(parts)


def _encode_resets(resets: Resets, encode_recurring: Callable[..., bytes]) -> bytes:
    columns = dict(vars(resets))
    chosen = np.asarray(columns.pop("worlds"))
    worlds = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
    head = bytes(build(proto.Resets, {"worlds": worlds}).SerializeToString())
    head += encode_recurring(proto.Resets, bodies=tuple(columns.pop("bodies")),
                             joints=tuple(columns.pop("joints")))
    return head + _encode_columns(proto.Resets, len(worlds), columns)


class Worlds:
    """Existing worlds by name, or with `create` new ones.

    Each step observes the state of `bodies` and of `joints`, and the contact force on `contacts`.
    A name stands for the id that it has in the first world, when a name is first used.
    """

    def __init__(self, client: Client, names: Sequence[str], *, bodies: Sequence[Id] = (),
                 joints: Sequence[Id] = (), contacts: Sequence[Id] = (),
                 hashes: bool = False) -> None:
        self.client = client
        self.names = list(names)
        self._created: list[str] = []
        observe = {"bodies": bodies, "joints": joints, "contacts": contacts, "hashes": hashes}
        self._ids = Names(partial(_first_state, client, self.names))
        self._constant_part = _encode(self._ids, proto.Lockstep, worlds=self.names, observe=observe)
        self._encode_recurring = lru_cache(16)(partial(_encode, self._ids))

    @classmethod
    def create(cls, client: Client | None, scene: SceneLike, count: int, *,
               prefix: str | None = None, dimension: int | None = None,
               **observed: Any) -> "Worlds":
        """Paused worlds named PREFIX-0000 and so on, which `close` deletes. Without a client, they
        are in this process."""
        client = client or Local()
        prefix = prefix or uuid.uuid4().hex[:8]
        command = build(proto.ClientMessage, {
            "create_world": {"paused": True, "dimension": dimension, **scene_fields(scene)}})
        made = cls(client, [])
        try:
            for index in range(count):
                command.create_world.name = f"{prefix}-{index:04}"
                client.request(command)
                made._created.append(command.create_world.name)
            worlds = cls(client, made._created, **observed)
        except (Error, TypeError):
            with suppress(Error):
                made.close()
            raise
        worlds._created = made._created
        return worlds

    def __len__(self) -> int:
        return len(self.names)

    def step(self, ticks: int = 1, *, bodies: Sequence[Id] = (), forces: ArrayLike | None = None,
             torques: ArrayLike | None = None, joints: Sequence[Id] = (),
             efforts: ArrayLike | None = None, motor_speeds: ArrayLike | None = None,
             resets: Resets | None = None) -> Observation:
        """Acts and steps, or for the worlds in `resets` starts anew. All of it happens, or none.

        `forces` and `torques` are indexed by world, then by `bodies`. `efforts` and `motor_speeds`
        are indexed by world, then by `joints`. Each lasts until it is changed.
        """
        actions = self._encode_recurring(proto.Actions, bodies=tuple(bodies), joints=tuple(joints))
        actions += _encode_columns(proto.Actions, len(self), {
            "forces": forces, "torques": torques, "efforts": efforts, "motor_speeds": motor_speeds})
        orders = [self._constant_part, self._encode_recurring(proto.Lockstep, ticks=ticks),
                  packed.delimited(_number(proto.Lockstep, "actions"), actions)]
        if resets:
            orders.append(packed.delimited(_number(proto.Lockstep, "resets"),
                                           _encode_resets(resets, self._encode_recurring)))
        command = packed.delimited(_number(proto.ClientMessage, "lockstep"), b"".join(orders))
        return Observation(self.client.request_encoded(command).observation, len(self))

    def close(self) -> None:
        while self._created:
            with suppress(NotFound):
                self.client.delete_world(self._created.pop())

    def __enter__(self) -> "Worlds":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
