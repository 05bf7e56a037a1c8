"""Poses as 4 by 4 matrices, and how a scene file writes them and other numbers."""
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..rotors import Doubles, rotor_from_matrix
from .result import Entry

Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
"""Turns x, y, z into x, z, -y."""

_PLANES = np.array([[0.0, 0, 1], [0, -1, 0], [1, 0, 0]])
"""Turns an axis of rotation into the bivector e12, e13, e23."""


def pose(position: ArrayLike = (0, 0, 0), rotation: ArrayLike = (1, 0, 0, 0, 1, 0, 0, 0, 1)
         ) -> Doubles:
    matrix = np.eye(4)
    matrix[:3, :3] = np.reshape(rotation, (3, 3))
    matrix[:3, 3] = position
    return matrix


def relative(frame: Doubles, placed: Doubles) -> Doubles:
    return np.linalg.solve(frame, placed)


def transform(matrix: Doubles, points: Doubles) -> Doubles:
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


def numbers(values: ArrayLike, noise: float = 1e-12) -> Any:
    """Plain floats with the digits that the engine keeps, and 0 for what is below `noise`."""
    given = np.asarray(values, np.float64)
    short = [float(f"{value:.8g}") if abs(value) > noise else 0.0
             for value in given.ravel().tolist()]
    return np.reshape(short, given.shape).tolist()


def placement(matrix: Doubles) -> Entry:
    """`position` and `rotor`, unless they are the defaults."""
    position, rotor = numbers(matrix[:3, 3]), numbers(rotor_from_matrix(matrix[:3, :3]))
    return (({"position": position} if any(position) else {})
            | ({"rotor": rotor} if any(rotor[1:]) else {}))


def inertia_keys(mass: float, center: Doubles, tensor: Doubles) -> Entry:
    planes = _PLANES @ tensor @ _PLANES.T
    return {"mass": numbers(mass, 0), "centerOfMass": numbers(center),
            "inertia": numbers(planes[np.tril_indices(3)], 1e-10 * planes.max())}


def floor(lowest: float) -> Entry:
    """At 0, unless something reaches below that."""
    return {"name": "floor", "kind": "static", "position": numbers([0, min(lowest, 0), 0]),
            "halfSpace": {}}


def color(channels: ArrayLike) -> str:
    return "#" + bytes(np.rint(np.clip(channels, 0, 1)[:3] * 255).astype(np.uint8)).hex()
