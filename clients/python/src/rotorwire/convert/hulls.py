"""Convex hulls that are within the engine's limits, in any dimension."""
import itertools
from functools import lru_cache

import mujoco
import numpy as np
from numpy.typing import NDArray

from ..errors import Invalid
from ..rotors import Doubles
from .poses import numbers
from .result import Entry

MIN_SIZE = 1e-3
"""The least radius or half extent that a shape may have, in m."""

# Each further axis doubles them, and multiplies the simplices of the boundary by more.
_MAX_VERTICES = {3: 256, 4: 128, 5: 64, 6: 24}
_MAX_POINTS_OF_BODY = 4096


def _principal(points: Doubles) -> tuple[Doubles, Doubles]:
    """The principal axes as rows, and the half extents along them."""
    centered = points - points.mean(axis=0)
    axes = np.linalg.eigh(centered.T @ centered)[1].T
    return axes, np.ptp(centered @ axes.T, axis=0) / 2


def further_extent(half_extents: Doubles) -> float:
    """How far a shape reaches along w and beyond: a rod stays thin, and a plate wide."""
    return max(float(np.median(half_extents)), MIN_SIZE)


def thickened(points: Doubles) -> Doubles:
    for axis, half in zip(*_principal(points)):
        if half < MIN_SIZE:
            points = np.concatenate([points + sign * MIN_SIZE * axis for sign in (-1, 1)])
    return points


def hull_faces(model: mujoco.MjModel, mesh: int) -> NDArray[np.intp]:
    """The triangles of the hull that MuJoCo made of a mesh, as indices of the mesh's vertices."""
    graph = model.mesh_graph[model.mesh_graphadr[mesh]:]
    vertices, faces = graph[:2]
    return np.reshape(graph[2 + 3 * vertices + 3 * faces:][:3 * faces], (-1, 3))


def _qhull(points: Doubles, most: int) -> NDArray[np.intp]:
    """The Qhull in MuJoCo's compiler, which stops when it has `most` vertices."""
    spec = mujoco.MjSpec()
    unit = (points - points.mean(axis=0)) / np.ptp(points, axis=0).max()
    spec.add_mesh(name="hull", uservert=unit.ravel(), maxhullvert=most)
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="hull")
    return hull_faces(spec.compile(), 0).copy()


def _outermost(points: Doubles, count: int) -> Doubles:
    """Takes, time and again, the point that reaches farthest beyond those taken so far. Directions
    are spread over the points' principal box, so that a thin shape keeps its thickness."""
    axes, half_extents = _principal(points)
    directions = sphere_points(2000) / np.sqrt(half_extents) @ axes
    ends = points[np.concatenate([(some @ points.T).argmax(axis=1)
                                  for some in np.array_split(directions, 20)])]
    gaps = np.full(len(ends), np.inf)
    reaches, taken = np.sum(ends * directions, axis=1), []
    for _ in range(count):
        taken.append(ends[gaps.argmax()])
        gaps = np.minimum(gaps, reaches - directions @ taken[-1])
    return np.asarray(np.unique(taken, axis=0))


def hull_triangles(points: Doubles, most: int = _MAX_VERTICES[3]) -> Doubles:
    """Wound counterclockwise, with at most so many vertices."""
    points = thickened(np.unique(points, axis=0))
    faces = _qhull(points, most + 1)
    if len(np.unique(faces)) > most:
        points = _outermost(points, most)
        faces = _qhull(points, most)
    return np.asarray(points[faces])


@lru_cache(64)
def _vertices(points: bytes, most: int) -> Doubles:
    triangles = hull_triangles(np.frombuffer(points).reshape(-1, 3), most)
    return np.asarray(np.unique(triangles.reshape(-1, 3), axis=0))


def hull_vertices(points: Doubles, most: int = _MAX_VERTICES[3]) -> Doubles:
    """Many bodies may have the same mesh."""
    return _vertices(points.tobytes(), most)


def most_hulls(dimension: int) -> int:
    """In one body, if each is to have the vertices of a box."""
    return (_MAX_POINTS_OF_BODY >> dimension - 3) // 8


def _extruded(vertices: Doubles, dimension: int) -> Entry:
    half = further_extent(_principal(vertices)[1])
    corners = numbers(list(itertools.product((-half, half), repeat=dimension - 3)))
    return {"hull": {"points": [vertex + corner for vertex in numbers(vertices)
                                for corner in corners]}}


def hulls(name: str, clouds: list[Doubles], dimension: int) -> list[Entry]:
    """The shapes for the hulls of one body. If they have too many vertices together, those with
    the most lose some."""
    if len(clouds) > most_hulls(dimension):
        raise Invalid(f'"{name}" has {len(clouds):,} hulls, but the limit for a body in '
                      f"{dimension}D is {most_hulls(dimension)}")
    found = [hull_vertices(points, _MAX_VERTICES[dimension]) for points in clouds]
    most = _MAX_VERTICES[dimension]
    while sum(min(len(each), most) for each in found) << dimension - 3 > _MAX_POINTS_OF_BODY:
        most -= 1
    return [_extruded(each if len(each) <= most else hull_vertices(each, most), dimension)
            for each in found]


def sphere_points(count: int = 400) -> Doubles:
    """Spread evenly by the golden angle, with the ends of the axes."""
    height = 1 - (2 * np.arange(count) + 1) / count
    angle, radius = np.pi * (3 - 5 ** 0.5) * np.arange(count), np.sqrt(1 - height ** 2)
    spiral = np.stack([radius * np.cos(angle), height, radius * np.sin(angle)], axis=1)
    return np.concatenate([np.eye(3), -np.eye(3), spiral])
