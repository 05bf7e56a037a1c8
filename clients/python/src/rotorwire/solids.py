"""Convex solids of any dimension, each in its own frame, and where rays enter them."""
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .arrays import Floats

_FACETS_AT_ONCE = 64
_TINY = np.float32(1e-20)


class Solid(Protocol):
    """Points and directions are columns. Either of a ray's two may be one column for all rays."""

    @property
    def reach(self) -> float:
        """The radius of a ball about the origin that holds it."""

    def entry(self, origins: Floats, directions: Floats) -> Floats:
        """In multiples of the direction. Infinite for a ray that misses, or starts inside."""

    def normals(self, points: Floats) -> Floats:
        """Outward, and of any length."""


def _first(enter: Floats, leave: Floats) -> Floats:
    return np.where((0 < enter) & (enter <= leave), enter, np.float32(np.inf))


def _through_ball(origins: Floats, directions: Floats, radius: float) -> tuple[Floats, Floats]:
    """NaN for a miss. It goes by the nearest point, which stays exact for a small, far ball."""
    squared = (directions * directions).sum(axis=0) + _TINY
    nearest = -(origins * directions).sum(axis=0) / squared
    with np.errstate(invalid="ignore"):
        half = np.sqrt((radius ** 2 - ((origins + nearest * directions) ** 2).sum(axis=0))
                       / squared)
    return nearest - half, nearest + half


def _through_planes(gaps: Floats, rates: Floats) -> tuple[Floats, Floats]:
    """A row for each plane: how far the origin is behind it, and how fast the ray nears it."""
    with np.errstate(over="ignore"):
        crossings = gaps / np.where(rates == 0, _TINY, rates)
    return (np.where(rates < 0, crossings, -np.inf).max(axis=0),
            np.where(rates < 0, np.inf, crossings).min(axis=0))


@dataclass(frozen=True)
class Cylinder:
    radius: float
    half_length: float

    @property
    def reach(self) -> float:
        return float(np.hypot(self.radius, self.half_length))

    def entry(self, origins: Floats, directions: Floats) -> Floats:
        ends = np.array([[1], [-1]], np.float32)
        enter, leave = _through_planes(self.half_length - ends * origins[1], ends * directions[1])
        near, far = _through_ball(np.delete(origins, 1, 0), np.delete(directions, 1, 0),
                                  self.radius)
        return _first(np.maximum(enter, near), np.minimum(leave, far))

    def normals(self, points: Floats) -> Floats:
        axial = np.zeros_like(points)
        axial[1] = points[1]
        radial = points - axial
        is_end = np.abs(points[1]) - self.half_length > np.linalg.norm(radial, axis=0) - self.radius
        return np.where(is_end, axial, radial)


@dataclass(frozen=True)
class Capsule:
    """A ball is one of no length."""

    radius: float
    half_length: float = 0

    @property
    def reach(self) -> float:
        return self.radius + self.half_length

    def entry(self, origins: Floats, directions: Floats) -> Floats:
        end = self.half_length * np.eye(len(origins), 1, -1, dtype=np.float32)
        top = _first(*_through_ball(origins - end, directions, self.radius))
        if not self.half_length:
            return top
        bottom = _first(*_through_ball(origins + end, directions, self.radius))
        side = Cylinder(self.radius, self.half_length).entry(origins, directions)
        return np.asarray(np.minimum(np.minimum(top, bottom), side))

    def normals(self, points: Floats) -> Floats:
        outward = points.copy()
        outward[1] -= np.clip(points[1], -self.half_length, self.half_length)
        return outward


@dataclass(frozen=True)
class Polyhedron:
    """All x with facets @ x <= offsets. A half-space has one facet, and an infinite reach."""

    facets: Floats
    offsets: Floats
    reach: float

    def entry(self, origins: Floats, directions: Floats) -> Floats:
        enter, leave = np.full(1, -np.inf, np.float32), np.full(1, np.inf, np.float32)
        for first in range(0, len(self.facets), _FACETS_AT_ONCE):
            some = slice(first, first + _FACETS_AT_ONCE)
            near, far = _through_planes(self.offsets[some, None] - self.facets[some] @ origins,
                                        self.facets[some] @ directions)
            enter, leave = np.maximum(enter, near), np.minimum(leave, far)
        return _first(enter, leave)

    def normals(self, points: Floats) -> Floats:
        batches = np.array_split(points, 1 + points.shape[1] * len(self.facets) // 2 ** 22, axis=1)
        nearest = [(each.T @ self.facets.T - self.offsets).argmax(axis=1) for each in batches]
        return np.asarray(self.facets[np.concatenate(nearest)].T)
