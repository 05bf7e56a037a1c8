"""What a world reports of itself, as numpy arrays."""
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import packed, proto
from .errors import NotFound

Floats = NDArray[np.float32]

_WIRE_FLOAT = np.dtype("<f4")
_OBSERVATION_FIELDS = {field.name: field.number for field in proto.Observation.DESCRIPTOR.fields}


def plane_count(dimension: int) -> int:
    return dimension * (dimension - 1) // 2


def plane_index(low_axis: int, high_axis: int) -> int:
    """The place in a bivector of the plane whose positive turn takes one axis toward the other."""
    return plane_count(high_axis) + low_axis


def rotor_length(dimension: int) -> int:
    return 1 << dimension - 1


def padded(values: ArrayLike, length: int) -> Floats:
    """With zeros along the last axis."""
    given = np.asarray(values, np.float32)
    whole = np.zeros((*given.shape[:-1], length), np.float32)
    whole[..., :given.shape[-1]] = given
    return whole


def clipped(values: NDArray[Any], low: ArrayLike, high: ArrayLike) -> NDArray[Any]:
    """As np.clip, which before numpy 1.25 spends most of a small array's time in Python."""
    return np.asarray(np.minimum(np.maximum(values, low), high))


class State:
    """A row for each body by ascending id, static ones included. `message` has all the rest."""

    def __init__(self, message: proto.State) -> None:
        self.message = message
        self.tick: int = message.tick
        self.dimension: int = message.dimension
        self.hash: str = message.hash
        self.ids = np.array([body.id for body in message.bodies], np.uint32)
        self.positions = self._column("position", self.dimension)
        self.velocities = self._column("velocity", self.dimension)
        self.rotors = self._column("rotor", rotor_length(self.dimension))
        self.spins = self._column("spin", plane_count(self.dimension))

    def _column(self, field: str, width: int) -> Floats:
        rows = [getattr(body, field)[:] for body in self.message.bodies]
        return np.array(rows, np.float32).reshape(-1, width)

    def row(self, body: int | str) -> int:
        """The row of the body with this id, or of the first with this name."""
        for row, each in enumerate(self.message.bodies):
            if body in (each.id, each.name):
                return row
        raise NotFound(f"no body {body!r}")

    def nodes(self, soft_body: int | str) -> Floats:
        """The positions of the nodes of the soft body with this id or name."""
        for each in self.message.soft_bodies:
            if soft_body in (each.id, each.name):
                return np.array(each.positions[:], np.float32).reshape(-1, self.dimension)
        raise NotFound(f"no soft body {soft_body!r}")

    def __repr__(self) -> str:
        return f"<State at tick {self.tick}: {len(self.ids)} bodies, hash {self.hash}>"


class Observation:
    """Arrays indexed by world, then by the observed id. What a world lacks, or has lost, is NaN."""

    def __init__(self, message: proto.Observation, worlds: int) -> None:
        self.message = message
        self._worlds = worlds
        self._columns = dict(packed.delimited_fields(bytearray(message.SerializeToString())))
        n, bodies, joints = message.dimension, message.missing_bodies[:], message.missing_joints[:]
        self.positions = self._column("positions", bodies, n)
        self.rotors = self._column("rotors", bodies, rotor_length(n))
        self.velocities = self._column("velocities", bodies, n)
        self.spins = self._column("spins", bodies, plane_count(n))
        self.joint_positions = self._column("joint_positions", joints, 1)[..., 0]
        self.joint_speeds = self._column("joint_speeds", joints, 1)[..., 0]
        self.contact_forces = self._column("contact_forces", message.missing_contacts, n)

    def _column(self, field: str, missing: Sequence[int], width: int) -> Floats:
        content = self._columns.get(_OBSERVATION_FIELDS[field], b"")
        shape = self._worlds, len(content) // (4 * self._worlds * width), width
        column: Floats = np.ndarray(shape, _WIRE_FLOAT, content)
        if missing:
            column.reshape(-1, width)[list(missing)] = np.nan
        return column

    @cached_property
    def ticks(self) -> NDArray[np.uint64]:
        return np.array(self.message.ticks[:], np.uint64)

    @cached_property
    def hashes(self) -> list[str]:
        """As State.hash. Empty unless they were asked for."""
        return [f"{number:016x}" for number in self.message.hashes]
