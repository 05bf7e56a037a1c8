"""What there is to draw in a scene: convex solids and surfaces of simplices, in the world frame.

A 2D scene is given some depth along z, so that there are always at least three axes.
"""
import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import proto
from .arrays import Floats, padded, rotor_length
from .local import Local
from .rotors import rotor_to_matrix
from .solids import Capsule, Cylinder, Polyhedron, Solid

_PALETTE = ["#ff7a59", "#4cb5ff", "#ffc145", "#4fd1a5", "#a78bfa", "#ff7eb6", "#c6e25c", "#45cfe0"]
_GROUND_COLOR, _STATIC_COLOR = "#9aa5b1", "#c9bda8"
_FLAT_SURFACE_DEPTH = 0.5  # m, to each side


@dataclass
class Piece:
    solid: Solid
    position: Floats
    axes: Floats  # as columns
    color: Floats
    is_static: bool = False
    is_sensor: bool = False


@dataclass
class Surface:
    corners: Floats  # by simplex, then by corner
    color: Floats
    is_static: bool = False


def _repeated(values: ArrayLike, length: int) -> Floats:
    return np.asarray(values, np.float32).take(np.arange(length), mode="clip")


def _color(body: Any, default: str = "") -> Floats:
    text = body.color or default or _PALETTE[body.id % len(_PALETTE)]
    return np.array(list(bytes.fromhex(text[1:])), np.float32)


def _pose(placed: Any, n: int) -> tuple[Floats, Floats]:
    """The server writes rotors, and never rotations."""
    axes = rotor_to_matrix(padded(placed.rotor[:] or [1], rotor_length(n)))
    return padded(placed.position[:], n), axes.astype(np.float32)


def _polyhedron(facets: Floats, offsets: Floats, vertices: Floats) -> Polyhedron:
    reach = float(np.linalg.norm(vertices, axis=1).max())
    if facets.shape[1] > 2:
        return Polyhedron(facets, offsets, reach)
    depth = np.ptp(vertices, axis=0).min() / 2
    return Polyhedron(np.vstack([padded(facets, 3), padded([[0, 0, 1], [0, 0, -1]], 3)]),
                      np.append(offsets, [depth, depth]), float(np.hypot(reach, depth)))


@lru_cache(1024)
def _hull(body: bytes, n: int) -> Polyhedron:
    """The engine finds the facets, and tells them to the clients of a world that gets the body."""
    with Local({"dimension": n}, threads=1) as scratch:
        scratch.request(spawn=proto.Body.FromString(body))
        found = scratch.receive().changes.geometries[0].polyhedra[0]
    facets, vertices = (np.array(each[:], np.float32).reshape(-1, n)
                        for each in (found.normals, found.vertices))
    return _polyhedron(facets, np.array(found.offsets[:], np.float32), vertices)


def _solid(holder: Any, n: int) -> Solid:
    """Of a body or a part."""
    kind = holder.WhichOneof("shape")
    shape = getattr(holder, kind)
    match kind:
        case "ball":
            return Capsule(shape.radius)
        case "capsule":
            return Capsule(shape.radius, shape.half_length)
        case "cylinder":
            return Cylinder(shape.radius, shape.half_length)
        case "box":
            half, axes = _repeated(shape.half_extents[:], n), np.eye(n, dtype=np.float32)
            return _polyhedron(np.vstack([axes, -axes]), np.tile(half, 2), np.stack([half, -half]))
        case "half_space":
            normal = padded([shape.normal[:] or [0, 1]], max(n, 3))
            return Polyhedron(normal, np.zeros(1, np.float32), np.inf)
    return _hull(proto.Body(kind="STATIC", **{kind: shape}).SerializeToString(), n)


def _height_field(field: proto.HeightField, n: int) -> Floats:
    counts = np.array(field.counts[:])
    strides = np.cumprod([1, *counts[:-1]])
    places = np.arange(counts.prod())[:, None] // strides % counts
    level = (places - (counts - 1) / 2) * _repeated(field.spacing[:] or [1], n - 1)
    points = np.insert(level, 1, field.heights[:], axis=1).astype(np.float32)
    cells = np.flatnonzero((places < counts - 1).all(axis=1))
    paths = np.array([np.cumsum([0, *steps]) for steps in itertools.permutations(strides)])
    return np.asarray(points[(cells[:, None, None] + paths).reshape(-1, n)])


def _with_depth(corners: Floats) -> Floats:
    """Segments in 2D become two triangles each."""
    if corners.shape[2] > 2:
        return corners
    triangles = padded(corners[:, [[0, 1, 1], [0, 1, 0]]], 3)
    triangles[..., 2] = _FLAT_SURFACE_DEPTH * np.array([[-1, -1, 1], [1, 1, -1]])
    return triangles.reshape(-1, 3, 3)


@lru_cache(16)
def _simplices(kind: str, shape: bytes, n: int) -> Floats:
    if kind == "height_field":
        return _with_depth(_height_field(proto.HeightField.FromString(shape), n))
    mesh = proto.Mesh.FromString(shape)
    points = padded([point.v[:] for point in mesh.points], n)
    return _with_depth(points[np.reshape(mesh.simplices[:], (-1, n))])


def _rigid(body: proto.Body, n: int) -> Iterator[Piece | Surface]:
    position, axes = _pose(body, max(n, 3))
    is_static = body.kind == proto.Body.STATIC
    kind = body.WhichOneof("shape")
    color = _color(body, _GROUND_COLOR if kind == "half_space"
                   else _STATIC_COLOR if is_static else "")
    if kind in ("mesh", "height_field"):
        corners = _simplices(kind, getattr(body, kind).SerializeToString(), n)
        yield Surface(corners @ axes.T + position, color, is_static)
    elif kind == "compound":
        for part in body.compound.parts:
            offset, turn = _pose(part, max(n, 3))
            yield Piece(_solid(part, n), position + axes @ offset, axes @ turn, color, is_static,
                        body.sensor)
    else:
        yield Piece(_solid(body, n), position, axes, color, is_static, body.sensor)


def rod(start: Floats, end: Floats, radius: float, color: Floats) -> Piece:
    axes = np.linalg.qr((end - start)[:, None], "complete")[0]
    return Piece(Capsule(radius, float(np.linalg.norm(end - start)) / 2), (start + end) / 2,
                 np.roll(axes, 1, axis=1), color)


def _soft(body: proto.SoftBody, n: int) -> Iterator[Piece | Surface]:
    """Its surface, or else its links, or else its nodes."""
    nodes = padded([node.position[:] for node in body.nodes], n)
    sides = Counter(side for cell in body.cells
                    for side in itertools.combinations(sorted(cell.nodes), n))
    faces = ([tuple(face.nodes) for face in body.faces]
             or [side for side, cells in sides.items() if cells == 1])
    if faces:
        yield Surface(_with_depth(nodes[np.array(faces)]), _color(body))
        return
    nodes = padded(nodes, max(n, 3))
    for a, b in [(link.a, link.b) for link in body.links] or list(enumerate(range(len(nodes)))):
        yield rod(nodes[a], nodes[b], body.node_radius, _color(body))


def figures_of(scene: proto.Scene) -> Iterator[Piece | Surface]:
    """The scene must be one that a server wrote."""
    for body in scene.bodies:
        yield from _rigid(body, scene.dimension)
    for soft_body in scene.soft_bodies:
        yield from _soft(soft_body, scene.dimension)
