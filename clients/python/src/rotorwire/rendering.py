"""Pictures of a world's 3D slice, by casting a ray for each pixel with numpy alone."""
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import proto
from .arrays import Floats, padded
from .client import Client
from .errors import Invalid, NotFound
from .figures import Piece, Surface, figures_of, rod
from .names import Id
from .solids import Capsule

MAX_SIDE = 4096  # pixels

Image = NDArray[np.uint8]
Pixels = NDArray[np.intp]

_SLOPE = float(np.tan(np.radians(22.5)))  # from the middle of the picture to its nearer edge
_LIGHT = np.array([-0.36, 0.8, 0.48], np.float32)  # toward it
_AMBIENT = 0.5
_SKY = np.array([206, 222, 238], np.float32)
_GLASS_OPACITY = 0.4
_HAZE = 8  # the camera's distances at which half of a colour is left
_PAIRS_AT_ONCE = 1 << 20  # of a simplex and a pixel


@dataclass(frozen=True)
class Camera:
    """Looks at the point `at`, which counts from the body `follow` if there is one.

    The slice goes through that point. What is left out is chosen to show all that moves. The angles
    are in radians, and with both 0 the camera looks along -z.
    """

    follow: Id | None = None
    at: ArrayLike | None = None
    distance: float | None = None
    azimuth: float = 0.0
    elevation: float = 0.3
    width: int = 480
    height: int = 480

    def __post_init__(self) -> None:
        for name, side in ("width", self.width), ("height", self.height):
            if not isinstance(side, (int, np.integer)) or not 1 <= side <= MAX_SIDE:
                raise Invalid(f"{name} must be a whole number from 1 to {MAX_SIDE}, but is {side}")
        if self.distance is not None and not 0 < self.distance < np.inf:
            raise Invalid(f"distance must be above 0, but is {self.distance}")


class _Canvas:
    """For each pixel its ray, and the depth, normal and colour of what that meets first."""

    def __init__(self, camera: Camera, target: Floats, distance: float) -> None:
        turn, tilt = camera.azimuth, camera.elevation
        back = [np.sin(turn) * np.cos(tilt), np.sin(tilt), np.cos(turn) * np.cos(tilt)]
        right = [np.cos(turn), 0, -np.sin(turn)]
        self.basis = np.array([right, np.cross(right, back), np.negative(back)], np.float32)
        self.eye = target + distance * padded(back, len(target))
        self.distance = distance
        self.size = np.array([camera.width, camera.height])
        self.focus = self.size.min() / 2 / _SLOPE
        across, down = np.meshgrid(*((np.arange(side, dtype=np.float32) - (side - 1) / 2)
                                     / self.focus for side in self.size))
        self.rays = self.basis.T @ np.stack([across, down, np.ones_like(down)]).reshape(3, -1)
        self.depths = np.full(across.size, np.inf, np.float32)
        self.normals, self.colors = np.zeros((2, 3, across.size), np.float32)

    def _bounds(self, seen: Floats) -> tuple[Pixels, Pixels]:
        """The first column and row, and their counts, that can show the hull of each set of points.

        The points are in the camera's frame, and the sets along the first axis.
        """
        spots = seen[..., :2] * self.focus / np.maximum(seen[..., 2:], 1e-9) + self.size / 2
        low, high = spots.min(axis=1), spots.max(axis=1)
        # What reaches behind the camera may be anywhere, unless it is wholly beyond one edge.
        is_behind = seen[..., 2:] <= 0
        edge = seen[..., 2:] * self.size / 2 / self.focus
        is_out = ((seen[..., :2] > edge).all(axis=1) | (seen[..., :2] < -edge).all(axis=1)
                  | is_behind.all(axis=1))
        first = np.where(is_behind.any(axis=1), 0, np.clip(low, 0, self.size)).astype(np.intp)
        end = np.where(is_behind.any(axis=1), self.size, np.clip(high + 1, 0, self.size))
        return first, np.where(is_out, 0, end.astype(np.intp) - first)

    def _meet(self, piece: Piece) -> tuple[Pixels, Floats, Floats]:
        """The pixels in which it is in front, its depths there, and those points in its frame."""
        if np.isinf(piece.solid.reach):
            pixels, rays = np.arange(len(self.depths)), self.rays
        else:
            cube = 2 * np.indices((2, 2, 2)).reshape(1, 3, 8).transpose(0, 2, 1) - 1
            middle = self.basis @ (piece.position - self.eye)[:3]
            ((left, top),), ((columns, rows),) = self._bounds(middle + piece.solid.reach * cube)
            pixels = ((top + np.arange(rows))[:, None] * self.size[0]
                      + left + np.arange(columns)).ravel()
            rays = self.rays.take(pixels, axis=1)
        origin = piece.axes.T @ (self.eye - piece.position)[:, None]
        directions = piece.axes[:3].T @ rays
        depths = piece.solid.entry(origin, directions)
        hits = np.flatnonzero(depths < self.depths[pixels])
        return pixels[hits], depths[hits], origin + depths[hits] * directions.take(hits, axis=1)

    def add_piece(self, piece: Piece) -> None:
        pixels, depths, points = self._meet(piece)
        self._paint(pixels, depths, piece.axes[:3] @ piece.solid.normals(points), piece.color,
                    piece.is_static and piece.solid.reach > self.distance / 2)

    def add_surface(self, surface: Surface) -> None:
        corners = surface.corners - self.eye
        hidden = corners[..., 3:]
        corners = corners[((hidden.min(axis=1) <= 0) & (hidden.max(axis=1) >= 0)).all(axis=1)]
        first, counts = self._bounds(corners[..., :3] @ self.basis.T)
        areas = counts.prod(axis=1)
        shown = np.flatnonzero(areas)
        shown = shown[np.abs(np.linalg.det(corners[shown].astype(float))) > 1e-30]
        for batch in np.split(shown, 1 + np.flatnonzero(np.diff(areas[shown].cumsum()
                                                                // _PAIRS_AT_ONCE))):
            # These give a ray as a sum of the corners, and it hits where no share is negative.
            to_shares = np.linalg.inv(corners[batch].astype(float))[:, :3].astype(np.float32)
            owners = np.repeat(np.arange(len(batch)), areas[batch])
            starts = areas[batch].cumsum() - areas[batch]
            rows, columns = np.divmod(np.arange(len(owners)) - starts[owners],
                                      counts[batch, 0][owners])
            pixels = (first[batch] @ [1, self.size[0]])[owners] + rows * self.size[0] + columns
            shares = np.einsum("pas,ap->sp", to_shares[owners], self.rays.take(pixels, axis=1))
            nearness = shares.sum(axis=0)
            hits = np.flatnonzero((shares.min(axis=0) >= -1e-4 * nearness)
                                  & (nearness > 1 / self.depths[pixels]))
            hits = hits[np.argsort(-nearness[hits])]
            hits = hits[np.unique(pixels[hits], return_index=True)[1]]
            self._paint(pixels[hits], 1 / nearness[hits], -to_shares.sum(axis=2)[owners[hits]].T,
                        surface.color, False)

    def _paint(self, pixels: Pixels, depths: Floats, normals: Floats, color: Floats,
               is_chequered: bool) -> None:
        self.depths[pixels] = depths
        normals = _unit(normals)
        shade: NDArray[Any] = np.ones(1, np.float32)
        if is_chequered:
            # Squares show how fast the camera moves. They fade before they are too small to see.
            side = np.float32(2 ** np.round(np.log2(self.distance / 6)))
            points = self.eye[:3, None] + depths * self.rays.take(pixels, axis=1)
            is_odd = np.floor(points / side - 0.01 * normals).sum(axis=0).astype(np.intp) & 1
            contrast = 0.1 / (1 + (depths / (3 * self.distance)) ** 4)
            shade = 1 + np.where(is_odd, contrast, -contrast)
        for channel in range(3):
            self.normals[channel, pixels] = normals[channel]
            self.colors[channel, pixels] = color[channel] * shade

    def light(self, casters: list[Piece]) -> None:
        facing = np.maximum(_LIGHT @ self.normals, 0)
        lit = np.flatnonzero(facing)
        # From the eye, and lifted so that a surface does not shade itself.
        points = (self.depths[lit] * self.rays.take(lit, axis=1)
                  + 1e-3 * self.distance * _LIGHT[:, None])
        sideways = np.linalg.qr(_LIGHT[:, None], "complete")[0][:, 1:].T
        across, along = sideways @ points
        for piece in casters:
            offset, reach = self.eye - piece.position, piece.solid.reach
            x, y = sideways @ -offset[:3]
            near = np.flatnonzero(np.abs(across - x) < reach)
            near = near[np.abs(along[near] - y) < reach]
            origins = (piece.axes[:3].T @ points.take(near, axis=1)
                       + (offset @ piece.axes)[:, None])
            is_shaded = piece.solid.entry(origins, (_LIGHT @ piece.axes[:3])[:, None]) < np.inf
            facing[lit[near[is_shaded]]] = 0
        clearness = 1 / (1 + (self.depths / (_HAZE * self.distance)) ** 2)
        self.colors *= self._brightness(facing, self.normals) * clearness
        self.colors += _SKY[:, None] * (1 - clearness)

    def _brightness(self, facing: Floats, normals: Floats) -> Floats:
        """A lamp at the camera keeps the form of what is in the shade."""
        lamp: Floats = 0.8 - 0.4 * (self.basis[2] @ normals)
        return _AMBIENT * lamp + (1 - _AMBIENT) * facing

    def add_glass(self, pieces: list[Piece]) -> None:
        """Over the lit picture. Only the nearest piece shows in each pixel."""
        behind = self.colors.copy()
        for piece in pieces:
            pixels, depths, points = self._meet(piece)
            self.depths[pixels] = depths
            normals = _unit(piece.axes[:3] @ piece.solid.normals(points))
            color = piece.color[:, None] * self._brightness(np.maximum(_LIGHT @ normals, 0),
                                                            normals)
            self.colors[:, pixels] = (_GLASS_OPACITY * color
                                      + (1 - _GLASS_OPACITY) * behind[:, pixels])

    def image(self) -> Image:
        channels = np.clip(self.colors, 0, 255).astype(np.uint8)
        return np.ascontiguousarray(channels.T).reshape(*self.size[::-1], 3)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt((vectors * vectors).sum(axis=0) + np.float32(1e-30)))


def _ghost(piece: Piece, eye: Floats) -> Piece:
    """A capsule's projection into the slice, or another solid's section through its origin."""
    position = np.concatenate([piece.position[:3], eye[3:]])
    if not isinstance(piece.solid, Capsule):
        return replace(piece, position=position)
    half = piece.solid.half_length * padded(piece.axes[:3, 1], len(eye))
    # A little thinner, so that it stays inside where the slice has the capsule itself.
    return rod(position - half, position + half, 0.95 * piece.solid.radius, piece.color)


def _aim(camera: Camera, scene: proto.Scene,
         figures: list[Piece | Surface]) -> tuple[Floats, float]:
    """The point to look at, and from how far."""
    n = max(scene.dimension, 3)
    at = np.asarray([] if camera.at is None else camera.at, np.float32)
    if at.ndim != 1 or len(at) > n or not np.isfinite(at).all():
        raise Invalid(f"at must be a list of up to {n} numbers, but is {camera.at!r}")
    bounded = [each for each in figures if isinstance(each, Piece) and each.solid.reach < np.inf]
    shown = [each for each in bounded if not each.is_static] or bounded
    points = [each.position[:3] + sign * each.solid.reach * np.eye(3)
              for each in shown for sign in (-1, 1)]
    points += [each.corners[..., :3].reshape(-1, 3) for each in figures
               if isinstance(each, Surface) and not (each.is_static and shown)]
    cloud = np.vstack(points or [np.eye(3), -np.eye(3)])
    target = padded(at, n)
    if camera.follow is not None:
        target += padded(_position(scene, camera.follow), n)
    elif camera.at is None:
        target[:3] = (cloud.min(axis=0) + cloud.max(axis=0)) / 2
    return target, camera.distance or 3 * float(np.linalg.norm(cloud - target[:3], axis=1).max())


def _position(scene: proto.Scene, wanted: Id) -> list[float]:
    for body in scene.bodies:
        if wanted in (body.id, body.name):
            return list(body.position)
    raise NotFound(f"follow: no body {wanted!r}")


def render(world: Client, camera: Camera = Camera()) -> Image:
    """The world as it is now, as red, green and blue by row and column. It needs no display.

    Sensors are glass. From 4D on, so is what the slice leaves out of the bodies that move.
    """
    return _draw(world.scene(), camera)


class Frames(Sequence[Image]):
    """A picture of each scene, which is drawn only when it is asked for."""

    def __init__(self, scenes: list[proto.Scene], camera: Camera) -> None:
        self._scenes, self._camera = scenes, camera

    def __len__(self) -> int:
        return len(self._scenes)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Frames(self._scenes[index], self._camera)
        return _draw(self._scenes[index], self._camera)


def _draw(scene: proto.Scene, camera: Camera) -> Image:
    figures = list(figures_of(scene))
    canvas = _Canvas(camera, *_aim(camera, scene, figures))
    pieces = [each for each in figures if isinstance(each, Piece)]
    cut = [each for each in pieces
           if np.linalg.norm((each.position - canvas.eye)[3:]) < each.solid.reach]
    solid = [each for each in cut if not each.is_sensor]
    for piece in solid:
        canvas.add_piece(piece)
    for figure in figures:
        if isinstance(figure, Surface):
            canvas.add_surface(figure)
    canvas.light([each for each in solid if each.solid.reach < canvas.distance])
    ghosts = [_ghost(each, canvas.eye) for each in pieces
              if scene.dimension > 3 and not each.is_static]
    canvas.add_glass([each for each in cut if each.is_sensor] + ghosts)
    return canvas.image()
