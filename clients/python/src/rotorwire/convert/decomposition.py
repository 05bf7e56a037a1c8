"""Cutting a concave surface into parts that are nearly their own hulls.

A triangle's depth is how far its normal runs before it leaves the hull, as in Mamou and Ghorbel's
HACD. The part with the largest pockets is cut next, by the plane that leaves the smallest.
"""
from collections.abc import Iterator

import numpy as np
from trimesh.intersections import slice_faces_plane

from ..rotors import Doubles
from .hulls import hull_triangles

_TOLERANCE = 0.03
"""The depth that is let pass, as a fraction of the whole's longest side."""
_MAX_PARTS = 64
_MAX_SAMPLES = 500
_FACES_TRIED = 3

_Plane = tuple[Doubles, Doubles]
"""A normal and a point."""


def _normals(triangles: Doubles) -> tuple[Doubles, Doubles]:
    """And the areas."""
    crosses = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    lengths = np.linalg.norm(crosses, axis=1)
    return crosses / np.maximum(lengths, 1e-300)[:, None], lengths / 2


def _rims(triangles: Doubles, normals: Doubles, cut: _Plane) -> tuple[Doubles, Doubles, Doubles]:
    """Where a cut has left edges: their middles, their normals within the cut, and the areas that
    they stand for. They show a cut face that is concave, such as that of a ring split flat."""
    heights = np.abs((triangles - cut[1]) @ cut[0])
    is_on = heights < 1e-7 * np.ptp(triangles.reshape(-1, 3), axis=0).max()
    chosen = is_on.sum(axis=1) == 2
    edges = triangles[chosen][is_on[chosen]].reshape(-1, 2, 3)
    within = normals[chosen] - np.outer(normals[chosen] @ cut[0], cut[0])
    return (edges.mean(axis=1), within / np.linalg.norm(within, axis=1)[:, None].clip(1e-9),
            np.linalg.norm(edges[:, 0] - edges[:, 1], axis=1) * heights.max() / 2)


class _Part:
    def __init__(self, triangles: Doubles, cuts: list[_Plane]) -> None:
        self.triangles, self._cuts = triangles, cuts
        faces = (triangles.mean(axis=1), *_normals(triangles))
        rims = [_rims(triangles, faces[1], cut) for cut in cuts]
        centers, normals, areas = (np.concatenate(column) for column in zip(faces, *rims))
        # Evenly over the area, so that a sliver counts for little.
        marks = (np.arange(_MAX_SAMPLES) + 0.5) / _MAX_SAMPLES * areas.sum()
        chosen, counts = np.unique(np.searchsorted(np.cumsum(areas), marks), return_counts=True)
        self._centers, self._normals = centers[chosen], normals[chosen]
        hull = hull_triangles(triangles.reshape(-1, 3))
        outward = _normals(hull)[0]
        # A sliver's normal may point anywhere, so its plane is moved to where it touches the hull.
        gaps = (hull.reshape(-1, 3) @ outward.T).max(axis=0) - self._centers @ outward.T
        rates = self._normals @ outward.T
        depths = np.where(rates > 1e-3, gaps.clip(0) / rates.clip(1e-3), np.inf).min(axis=1)
        depths[np.isinf(depths)] = 0  # of a sliver without a normal
        self._pockets = depths * counts * areas.sum() / _MAX_SAMPLES
        self.depth, self.pocket = float(depths.max()), float(self._pockets.sum())

    def _planes(self) -> Iterator[_Plane]:
        """Across the middle, for what is curved, and along the deepest faces, for what is not."""
        points = self.triangles.reshape(-1, 3)
        for axis in np.eye(3):
            yield axis, (points.min(axis=0) + points.max(axis=0)) / 2
        for face in np.argsort(-self._pockets, kind="stable")[:_FACES_TRIED]:
            yield self._normals[face], self._centers[face]

    def cut(self) -> list["_Part"]:
        points = self.triangles.reshape(-1, 3)
        faces = np.arange(len(points)).reshape(-1, 3)
        cuts = []
        for normal, origin in self._planes():
            sides = [slice_faces_plane(points, faces, sign * normal, origin) for sign in (1, -1)]
            halves = [vertices[kept] for vertices, kept, _ in sides]
            if all(_normals(half)[1].sum() > 0 for half in halves):
                cuts.append([_Part(half, [*self._cuts, (normal, origin)]) for half in halves])
        return min(cuts, key=lambda cut: cut[0].pocket + cut[1].pocket)


def decompose(surfaces: list[Doubles]) -> tuple[list[Doubles], float]:
    """From arrays of triangles that face outward, the points of each part, and the greatest depth
    if that is still beyond the tolerance."""
    allowed = _TOLERANCE * np.ptp(np.concatenate(surfaces).reshape(-1, 3), axis=0).max()
    parts = [_Part(triangles, []) for triangles in surfaces]
    while (deep := [part for part in parts if part.depth > allowed]) and len(parts) < _MAX_PARTS:
        worst = max(deep, key=lambda part: part.pocket)
        parts.remove(worst)
        parts += worst.cut()
    return ([part.triangles.reshape(-1, 3) for part in parts],
            max((part.depth for part in deep), default=0))
