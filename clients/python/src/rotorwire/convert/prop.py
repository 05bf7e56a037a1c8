"""The scene for a file of triangles: static meshes, or one moving compound."""
from pathlib import Path

import numpy as np
import trimesh

from ..errors import Invalid
from ..rotors import Doubles
from .decomposition import decompose
from .hulls import MIN_SIZE, further_extent, hull_triangles, hulls
from .meshes import Piece, read_pieces
from .poses import Z_UP, floor, inertia_keys, numbers, transform
from .result import Entry, Model, Options, Report, short_name

_Y_UP_SUFFIXES = (".gltf", ".glb", ".obj")
_DENSITY = 1000
_MAX_SIMPLICES = 1 << 20
_MAX_COORDINATE = 1e5
_USUAL_SIZE = 20
"""In m. What moves and is larger was probably drawn in millimetres."""


def _static_body(piece: Piece, dimension: int, half_width: float) -> Entry:
    """Each further axis makes prisms of the simplices. Neighbours cut theirs alike, since they
    take their corners in the same order."""
    points, simplices = piece.points, np.sort(piece.triangles)
    for corners in range(3, dimension):
        if len(simplices) * corners > _MAX_SIMPLICES:
            break
        simplices = np.vstack([np.hstack([simplices[:, :k + 1], simplices[:, k:] + len(points)])
                               for k in range(corners)])
        points = np.concatenate([np.insert(points, corners, end, axis=1)
                                 for end in (-half_width, half_width)])
    if len(simplices) > _MAX_SIMPLICES or simplices.shape[1] < dimension:
        raise Invalid(f'"{piece.name}" has {len(piece.triangles):,} triangles, which in '
                      f"{dimension}D make more than the limit of {_MAX_SIMPLICES:,} simplices")
    return ({"name": short_name(piece.name), "kind": "static"}
            | ({"color": piece.color} if piece.color else {})
            | {"mesh": {"points": numbers(points), "simplices": simplices.ravel().tolist()}})


def _facing_outward(triangles: Doubles) -> Doubles:
    volume = np.linalg.det(triangles - triangles.mean(axis=(0, 1))).sum()
    return triangles if volume >= 0 else triangles[:, ::-1]


def _moving_body(name: str, pieces: list[Piece], options: Options, report: Report) -> Entry:
    """Its mass is that of the solid if the surface is closed, and otherwise that of the hulls."""
    surfaces = [_facing_outward(piece.points[piece.triangles]) for piece in pieces]
    parts, depth = decompose(surfaces)
    if depth:
        report.change("hollows that its convex parts fill", [f"up to {depth:.2g} m deep"])
    is_solid = all(trimesh.Trimesh(**trimesh.triangles.to_kwargs(surface)).is_volume
                   for surface in surfaces)
    solid = trimesh.triangles.mass_properties(
        np.concatenate(surfaces if is_solid else [hull_triangles(points) for points in parts]))
    mass = options.mass or _DENSITY * solid.volume
    color = max(pieces, key=lambda piece: float(np.ptp(piece.points, axis=0).sum())).color
    return ({"name": name}
            | inertia_keys(mass, solid.center_mass, solid.inertia * mass / solid.volume)
            | ({"color": color} if color else {})
            | {"compound": {"parts": hulls(name, parts, options.dimension)}})


def convert_mesh(path: Path, options: Options) -> Model:
    report, scene = Report(), Model()
    is_y_up = options.up == "y" if options.up else path.suffix.lower() in _Y_UP_SUFFIXES
    placed = (np.eye(4) if is_y_up else Z_UP) * (options.scale or 1)
    pieces = [piece._replace(points=transform(placed, piece.points))
              for piece in read_pieces(path, report)]
    points = np.concatenate([piece.points for piece in pieces])
    extents = np.ptp(points, axis=0)
    if extents.max() < MIN_SIZE or np.abs(points).max() > _MAX_COORDINATE:
        raise Invalid(f"it is {extents.max():.3g} m across and reaches {np.abs(points).max():.3g} m"
                      " from the origin, but must be at least 1 mm across and within 100 km; give "
                      "it a scale")
    if options.moving:
        if extents.max() > _USUAL_SIZE and not options.scale:
            report.change("its size, for which a scale may be missing", [f"{extents.max():.3g} m"])
        bodies = [_moving_body(short_name(path.stem), pieces, options, report)]
    else:
        bodies = [_static_body(piece, options.dimension, further_extent(extents / 2))
                  for piece in pieces]
    if options.floor:
        bodies.append(floor(points[:, 1].min()))
    scene.update(name=short_name(path.stem), dimension=options.dimension, bodies=bodies)
    report.write(scene)
    return scene
