"""Rotors to and from matrices and quaternions. Each function takes any leading axes."""
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

Doubles = NDArray[np.float64]


@cache
def _blades(n: int) -> NDArray[np.intp]:
    """The bit masks of a rotor's components."""
    return np.array([mask for mask in range(1 << n) if mask.bit_count() % 2 == 0])


def _signs(n: int, axis: int, is_left: bool) -> Doubles:
    """For each blade, from the swaps that take a vector on that side of it to its place."""
    passed = (1 << axis) - 1 if is_left else -2 << axis
    return np.array([(-1.0) ** (mask & passed).bit_count() for mask in range(1 << n)])


def _times_axis(whole: Doubles, axis: int, is_left: bool) -> Doubles:
    """The product of a multivector, with a component for each bit mask, and a basis vector."""
    n = whole.shape[-1].bit_length() - 1
    return (whole * _signs(n, axis, is_left))[..., np.arange(1 << n) ^ 1 << axis]


def _checked(rotor: ArrayLike) -> tuple[Doubles, int]:
    given = np.asarray(rotor, np.float64)
    length = given.shape[-1] if given.ndim else 0
    if length < 2 or length & length - 1:
        raise ValueError(f"a rotor has 2, 4, 8, ... numbers, but the shape is {given.shape}")
    return given, length.bit_length()


def rotor_to_matrix(rotor: ArrayLike) -> Doubles:
    """Its columns are the body's axes in the world, so that `matrix @ local` turns a vector."""
    given, n = _checked(rotor)
    whole = np.zeros((*given.shape[:-1], 1 << n))
    whole[..., _blades(n)] = given / np.linalg.norm(given, axis=-1, keepdims=True)
    # Entry (i, j) is the scalar part of e_i R e_j ~R, which is the dot product of e_i R and R e_j.
    left, right = (np.stack([_times_axis(whole, axis, is_left) for axis in range(n)], axis=-2)
                   for is_left in (True, False))
    return np.asarray(left @ np.swapaxes(right, -1, -2))


def rotor_from_matrix(matrix: ArrayLike) -> Doubles:
    """The inverse of `rotor_to_matrix`, with a first number that is not negative."""
    rest = np.array(matrix, np.float64)
    n = rest.shape[-1] if rest.ndim >= 2 else 0
    if n < 2 or rest.shape[-2] != n:
        raise ValueError(f"a matrix must be square, from 2 by 2, but the shape is {rest.shape}")
    if (not np.allclose(rest @ np.swapaxes(rest, -1, -2), np.eye(n), atol=1e-3)
            or np.any(np.linalg.det(rest) < 0)):
        raise ValueError("the matrix is no rotation: it must be orthonormal, and must not mirror")
    whole = np.zeros((*rest.shape[:-2], 1 << n))
    whole[..., 0] = 1
    # Givens rotations take the matrix to the identity, and the rotor is the product of theirs.
    for low in range(n):
        for high in range(low + 1, n):
            angle = np.arctan2(rest[..., high, low], rest[..., low, low])[..., None]
            a, b = rest[..., low, :].copy(), rest[..., high, :].copy()
            rest[..., low, :] = np.cos(angle) * a + np.sin(angle) * b
            rest[..., high, :] = np.cos(angle) * b - np.sin(angle) * a
            turned = _times_axis(_times_axis(whole, low, False), high, False)
            whole = np.cos(angle / 2) * whole - np.sin(angle / 2) * turned
    return np.where(whole[..., :1] < 0, -whole, whole)[..., _blades(n)]


def rotor_from_quaternion(quaternion: ArrayLike, *, scalar_first: bool = False) -> Doubles:
    """From x, y, z, w as in SciPy and three.js, or with `scalar_first` w, x, y, z as in MuJoCo."""
    given = np.asarray(quaternion, np.float64)
    if given.shape[-1:] != (4,):
        raise ValueError(f"a quaternion has 4 numbers, but this has the shape {given.shape}")
    x, y, z, w = np.moveaxis(np.roll(given, -scalar_first, axis=-1), -1, 0)
    return np.stack([w, -z, y, -x], axis=-1)


def rotor_to_quaternion(rotor: ArrayLike, *, scalar_first: bool = False) -> Doubles:
    given, n = _checked(rotor)
    if n != 3:
        raise ValueError(f"only a rotor of 3D is a quaternion, but this is one of {n}D")
    scalar, xy, xz, yz = np.moveaxis(given, -1, 0)
    return np.roll(np.stack([-yz, xz, -xy, scalar], axis=-1), int(scalar_first), axis=-1)


def random_rotor(dimension: int, size: int | tuple[int, ...] = (),
                 random: np.random.Generator | int | None = None) -> Doubles:
    """Uniform over all rotations, by Mezzadri's QR method. `random` is a generator or a seed."""
    shape = (size,) if isinstance(size, int) else size
    q, r = np.linalg.qr(np.random.default_rng(random).normal(size=(*shape, dimension, dimension)))
    q *= np.sign(np.diagonal(r, axis1=-2, axis2=-1))[..., None, :]
    q[..., 0] *= np.sign(np.linalg.det(q))[..., None]
    return rotor_from_matrix(q)
