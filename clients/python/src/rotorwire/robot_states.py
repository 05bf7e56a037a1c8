"""Robots' states in MuJoCo's coordinates, where z is up, to and from those of the worlds.

From 4D on, a position, a quaternion and an axis of rotation each go on with the further numbers of
our vector, rotor or bivector.
"""
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Observation, padded, plane_count, rotor_length
from .errors import Invalid
from .lockstep import Resets
from .robot_models import RobotModel, Y, parts_of, pose_of
from .rotors import Doubles, rotor_to_matrix


class RobotState(NamedTuple):
    """A row for each world. `wrenches` is MuJoCo's cfrc_ext, if that is wanted."""

    qpos: Doubles
    qvel: Doubles
    wrenches: Doubles | None = None


def _picking(places: list[int], signs: list[int], length: int) -> Doubles:
    """Ours times this is MuJoCo's, and MuJoCo's times its transpose is ours."""
    matrix = np.eye(length)
    matrix[:, :len(places)] = matrix[:, places] * signs
    return matrix


@cache
def _planes(n: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The higher and the lower axis of each."""
    high, low = np.tril_indices(n, -1)
    return high, low


@cache
def _quadratic_form(n: int) -> tuple[NDArray[np.intp], NDArray[np.intp], Doubles]:
    """A rotor's matrix is a sum of these, each times a product of two of its numbers."""
    units = np.eye(rotor_length(n))
    first, second = np.triu_indices(len(units))
    alone = rotor_to_matrix(units)
    mixed = 2 * rotor_to_matrix(units[first] + units[second]) - alone[first] - alone[second]
    return first, second, np.where((first == second)[:, None, None], alone[first], mixed).round()


def _matrices(rotors: NDArray[Any], n: int) -> Doubles:
    """As `rotor_to_matrix`, but quick enough for every step."""
    first, second, form = _quadratic_form(n)
    products = rotors[:, first] * rotors[:, second]
    return np.asarray(products @ form.reshape(len(form), -1)).reshape(-1, n, n)


def _turning(bivectors: NDArray[Any], n: int) -> Doubles:
    """The matrices that give the velocity of a point of a spinning body."""
    high, low = _planes(n)
    matrices = np.zeros((len(bivectors), n, n))
    matrices[:, high, low], matrices[:, low, high] = bivectors, -bivectors
    return matrices


class Coordinates:
    """What both kinds of base have in common: the joints, which come after it."""

    def __init__(self, model: RobotModel) -> None:
        self.n: int = model.scene["dimension"]
        self.joints = [joint["id"] for joint in model.joints]
        self.observed: dict[str, Any] = {"bodies": [model.links[0]["id"]], "joints": self.joints}
        self.qpos0 = model.qpos0
        self._center = padded(model.links[0].get("centerOfMass", []), self.n).astype(float)

    def _resets(self, worlds: NDArray[np.intp], qpos: Doubles, qvel: Doubles,
                **base: Any) -> Resets:
        count = len(self.joints)
        return Resets(worlds, self.observed["bodies"][:1], **base, joints=self.joints,
                      joint_positions=qpos[:, -count:], joint_speeds=qvel[:, -count:])


class PlanarCoordinates(Coordinates):
    """The base has x, its height, and an angle that turns up toward x and counts whole turns.

    Points of the plane are complex numbers here.
    """

    def __init__(self, model: RobotModel) -> None:
        super().__init__(model)
        self.speed_count = len(self.qpos0)
        # qpos and qvel side by side are our numbers times these signs, plus this shift.
        self._signs = np.tile([1, 1, -1, *model.signs], 2)
        self._shift = np.pad(self.qpos0[:3], (0, 2 * self.speed_count - 3))
        self._shift[:2] -= pose_of(model.links[0], self.n)[0][:2]
        self._swing = 1j * complex(*self._center[:2])

    def _add_swing(self, ours: Doubles, sign: int) -> None:
        """The centre of mass is faster than the origin, by the spin."""
        if self._swing:
            qvel = ours[:, self.speed_count:]
            swing = sign * self._swing * qvel[:, 2:3] * np.exp(1j * ours[:, 2:3])
            qvel[:, :2] += swing.view(float)

    def read(self, seen: Observation, before: RobotState | None) -> RobotState:
        angles = -2 * np.arctan2(seen.rotors[:, :, 1], seen.rotors[:, :, 0])
        both = np.concatenate([seen.positions[:, 0, :2], angles, seen.joint_positions,
                               seen.velocities[:, 0, :2], seen.spins[:, :, 0], seen.joint_speeds],
                              axis=1, dtype=float)
        self._add_swing(both, -1)
        both *= self._signs
        both += self._shift
        if before is not None:
            turns = np.rint((before.qpos[:, 2] - both[:, 2]) / (2 * np.pi))
            if np.count_nonzero(turns):  # a world that has just been reset is at tick 0
                both[:, 2] += 2 * np.pi * turns * (seen.ticks > 0)
        return RobotState(both[:, :self.speed_count], both[:, self.speed_count:])

    def resets(self, worlds: NDArray[np.intp], state: RobotState) -> Resets:
        ours = (np.concatenate([state.qpos, state.qvel], axis=1) - self._shift) * self._signs
        self._add_swing(ours, 1)
        qpos, qvel = ours[:, :self.speed_count], ours[:, self.speed_count:]
        return self._resets(worlds, qpos, qvel, positions=padded(qpos[:, :2], self.n),
                            velocities=padded(qvel[:, :2], self.n),
                            rotations=padded(qpos[:, 2:3], plane_count(self.n)),
                            spins=padded(qvel[:, 2:3], plane_count(self.n)))


class FreeCoordinates(Coordinates):
    """The base has a position and a quaternion, and a velocity and a spin in its own frame."""

    def __init__(self, model: RobotModel, has_wrenches: bool) -> None:
        super().__init__(model)
        n = self.n
        self._vector = _picking([0, 2, 1], [1, -1, 1], n)
        self._bivector = _picking([2, 0, 1], [1, -1, -1], plane_count(n))
        self._rotor = _picking([0, 3, 1, 2], [1, -1, 1, 1], rotor_length(n))
        self.qpos0 = np.concatenate([padded(model.qpos0[:3], n),
                                     padded(model.qpos0[3:7], rotor_length(n)), model.qpos0[7:]])
        self.speed_count = n + plane_count(n) + len(self.joints)
        self._contacts = _Contacts(model) if has_wrenches else None
        if has_wrenches:
            links = [link["id"] for link in model.links]
            self.observed |= {"bodies": links, "contacts": links}

    def read(self, seen: Observation, before: RobotState | None) -> RobotState:
        high, low = _planes(self.n)
        axes, turning = _matrices(seen.rotors[:, 0], self.n), _turning(seen.spins[:, 0], self.n)
        rates = turning @ axes
        spins = (axes[:, :, high] * rates[:, :, low]).sum(axis=1)
        velocities = seen.velocities[:, 0] - rates @ self._center
        state = RobotState(
            np.concatenate([seen.positions[:, 0] @ self._vector, seen.rotors[:, 0] @ self._rotor,
                            seen.joint_positions], axis=1),
            np.concatenate([velocities @ self._vector, spins @ self._bivector, seen.joint_speeds],
                           axis=1))
        if not self._contacts:
            return state
        places, torques, forces = self._contacts.find(seen)
        wrenches = np.zeros((len(axes), self._contacts.body_count, len(high) + self.n))
        wrenches[places] = np.hstack([torques @ self._bivector, forces @ self._vector])
        return state._replace(wrenches=wrenches.reshape(len(axes), -1))

    def resets(self, worlds: NDArray[np.intp], state: RobotState) -> Resets:
        n, (high, low) = self.n, _planes(self.n)
        rotors = state.qpos[:, n:n + rotor_length(n)] @ self._rotor.T
        rotors /= np.linalg.norm(rotors, axis=1, keepdims=True)
        axes = _matrices(rotors, n)
        rates = axes @ _turning(state.qvel[:, n:n + len(high)] @ self._bivector.T, n)
        return self._resets(worlds, state.qpos, state.qvel,
                            positions=state.qpos[:, :n] @ self._vector.T,
                            velocities=state.qvel[:, :n] @ self._vector.T + rates @ self._center,
                            rotors=rotors, spins=(rates[:, high] * axes[:, low]).sum(axis=2))


class _Contacts:
    """The worlds tell only the force on each link, which is taken to act at its lowest point."""

    def __init__(self, model: RobotModel) -> None:
        self._n = n = model.scene["dimension"]
        self.body_count = model.body_count
        ends = [self._ends(model, link) for link in model.links]
        most = max(map(len, ends))
        table = np.array([each + each[:1] * (most - len(each)) for each in ends])
        self._points, self._radii = table[..., :n], table[..., n]
        self._owners = table[..., n + 1].astype(np.intp)
        masses = np.array([link["mass"] for link in model.links])
        self._shares = masses / masses.sum()
        # A link that gives no centre is one capsule, or is symmetric.
        centers = np.array([padded(link.get("centerOfMass", np.mean(each, axis=0)[:n]), n)
                            for link, each in zip(model.links, ends)])
        form = np.einsum("pij,lj,l->lpi", _quadratic_form(n)[2], centers, self._shares)
        self._used = np.nonzero(np.abs(form).max(axis=2) > 1e-12)
        self._center_form = form[self._used]

    def _ends(self, model: RobotModel, link: dict[str, Any]) -> list[list[float]]:
        """The balls at the ends of its parts: the centre, the radius and the model's body."""
        ends = []
        for part, owner in zip(parts_of(link), model.owners[link["name"]]):
            shape = part.get("ball") or part.get("capsule")
            if not shape:
                raise Invalid(f"{model.path}: contact forces need a robot of spheres and capsules; "
                              "give include_cfrc_ext_in_observation=False, contact_cost_weight=0")
            position, axes = pose_of(part, self._n)
            half = shape.get("halfLength", 0) * axes[:, Y]
            ends += [[*(position + sign * half), shape["radius"], owner] for sign in (1, -1)]
        return ends

    def find(self, seen: Observation) -> tuple[tuple[Any, Any], Doubles, Floats]:
        """The worlds and the model's bodies that touch, the torques on them about the robot's
        centre of mass, and the forces."""
        n, (high, low) = self._n, _planes(self._n)
        worlds, links = np.nonzero(seen.contact_forces[:, :, Y])
        axes = _matrices(seen.rotors[worlds, links], n)
        heights = (self._points[links] @ axes[:, Y, :, None])[..., 0] - self._radii[links]
        lowest = links, heights.argmin(axis=1)
        arms = (seen.positions[worlds, links] - self._centers(seen)[worlds]
                + (axes @ self._points[lowest][..., None])[..., 0])
        arms[:, Y] -= self._radii[lowest]
        forces = seen.contact_forces[worlds, links]
        torques = arms[:, low] * forces[:, high] - arms[:, high] * forces[:, low]
        return (worlds, self._owners[lowest]), torques, forces

    def _centers(self, seen: Observation) -> Doubles:
        (first, second, _), (links, pairs) = _quadratic_form(self._n), self._used
        products = seen.rotors[:, links, first[pairs]] * seen.rotors[:, links, second[pairs]]
        return np.asarray(self._shares @ seen.positions + products @ self._center_form)
