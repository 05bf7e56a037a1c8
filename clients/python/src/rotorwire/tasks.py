"""Control tasks that take the dimension as a parameter. Actions lie between -1 and 1."""
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Observation, clipped, plane_count, plane_index
from .lockstep import Resets
from .rendering import Camera

UP = 1

Mask = NDArray[np.bool_]
Columns = dict[str, NDArray[Any]]
"""By name, a number for each world."""
Seen = Any
"""What `Task.read` gives, which by default is an Observation."""


class Outcome(NamedTuple):
    """A row for each world."""

    observations: Floats
    rewards: Floats
    terminated: Mask


class Task(ABC):
    """A scene, and how to start, drive and judge many worlds of it at once."""

    observed: dict[str, Any]  # the keywords of Worlds
    action_size: int
    observation_limits: Floats
    max_steps: int
    ticks_a_step = 1
    camera = Camera()

    def __init__(self, dimension: int) -> None:
        if dimension < 2:
            raise ValueError(f"the dimension must be at least 2, but is {dimension}")
        self.dimension = dimension
        self.level_axes = [axis for axis in range(dimension) if axis != UP]

    @abstractmethod
    def scene(self) -> dict[str, Any]:
        ...

    @abstractmethod
    def start(self, worlds: NDArray[np.intp], random: np.random.Generator) -> Resets:
        ...

    @abstractmethod
    def drive(self, actions: Floats) -> dict[str, Any]:
        """The keywords of Worlds.step."""

    @abstractmethod
    def judge(self, seen: Seen, actions: Floats) -> Outcome:
        ...

    def read(self, observation: Observation, before: Seen | None) -> Seen:
        """Works out once what `judge`, `review` and `describe` all need, or what has a history."""
        return observation

    def review(self, before: Seen, seen: Seen, actions: Floats) -> tuple[Outcome, Columns]:
        """Judges a step, and gives the entries of `info` that tell of it.

        Override it for a reward that needs the state before, or the actions as they were given.
        """
        return self.judge(seen, clipped(actions, -1, 1)), {}

    def describe(self, seen: Seen) -> Columns:
        """The entries of `info` that tell of a state, and so also come with a reset."""
        return {}

    def leaning(self, angles: NDArray[Any]) -> NDArray[np.float64]:
        """The bivectors that turn y by so much toward each level axis."""
        bivectors = np.zeros((len(angles), plane_count(self.dimension)))
        for column, axis in enumerate(self.level_axes):
            sign = 1 if axis > UP else -1
            bivectors[:, plane_index(*sorted((axis, UP)))] = sign * angles[:, column]
        return bivectors


class Pole(Task):
    """A cart slides along every level axis, under a pole on a point joint that can fall any way.

    The action is the force on the cart. The observation is the cart's position and velocity, the
    pole's direction and its rate of change, each along the n - 1 level axes. Each step earns 1.
    """

    CART, POLE = 1, 2
    HALF_LENGTH = 0.5
    FORCE = 10.0
    TRACK = 2.4
    FALLEN = np.sin(np.radians(12))
    max_steps = 500
    camera = Camera(at=[0, 0.5], distance=6.0)

    def __init__(self, dimension: int = 2) -> None:
        super().__init__(dimension)
        self.observed = {"bodies": [self.CART, self.POLE]}
        self.action_size = dimension - 1
        self.observation_limits = np.repeat(np.array([2 * self.TRACK, 50, 1, 50], np.float32),
                                            dimension - 1)

    def scene(self) -> dict[str, Any]:
        cart = {"name": "cart", "mass": 1, "locked": {"axes": [UP], "rotation": True},
                "box": {"half_extents": [0.2, 0.08, 0.2][:self.dimension]}}
        pole = {"name": "pole", "mass": 0.1, "position": [0, self.HALF_LENGTH],
                "box": {"half_extents": [0.03, self.HALF_LENGTH, 0.03][:self.dimension]}}
        return {"name": "pole", "dimension": self.dimension, "tick_rate": 50, "allow_sleep": False,
                "bodies": [cart, pole],
                "joints": [{"body": self.POLE, "base": self.CART, "anchor": [0]}]}

    def start(self, worlds: NDArray[np.intp], random: np.random.Generator) -> Resets:
        place, speed, lean = random.uniform(-0.05, 0.05, (3, len(worlds), self.dimension - 1))
        angle = np.linalg.norm(lean, axis=1, keepdims=True)
        positions, velocities = np.zeros((2, len(worlds), 2, self.dimension))
        positions[:, :, self.level_axes] = place[:, None]
        positions[:, 1, self.level_axes] += self.HALF_LENGTH * np.sinc(angle / np.pi) * lean
        positions[:, 1, UP] = self.HALF_LENGTH * np.cos(angle[:, 0])
        velocities[:, :, self.level_axes] = speed[:, None]
        turn = self.leaning(lean)
        return Resets(worlds, [self.CART, self.POLE], positions=positions, velocities=velocities,
                      rotations=np.stack([0 * turn, turn], axis=1))

    def drive(self, actions: Floats) -> dict[str, Any]:
        forces = np.zeros((len(actions), self.dimension), np.float32)
        forces[:, self.level_axes] = self.FORCE * actions
        return {"bodies": [self.CART], "forces": forces}

    def judge(self, seen: Observation, actions: Floats) -> Outcome:
        cart, pole = seen.positions[:, :, self.level_axes].transpose(1, 0, 2)
        cart_speed, pole_speed = seen.velocities[:, :, self.level_axes].transpose(1, 0, 2)
        lean = (pole - cart) / self.HALF_LENGTH
        rate = (pole_speed - cart_speed) / self.HALF_LENGTH
        standing = (((lean * lean).sum(axis=1) < self.FALLEN ** 2)
                    & ((cart * cart).sum(axis=1) < self.TRACK ** 2))
        return Outcome(np.hstack([cart, cart_speed, lean, rate]), np.ones(len(cart), np.float32),
                       ~standing)


class Reach(Task):
    """An arm of n links reaches for a target, with no gravity.

    Link k is hinged in the plane of y and the k-th level axis, and the last in that of y and x
    again. The action is each motor's speed. The observation is the joints' angles and speeds, and
    the way from the hand to the target. A step costs that distance, and a little for the action.
    """

    LENGTH = 1.0  # of the whole arm
    SWING = 1.0  # rad: a target is where the hand would be with every angle within this
    LIMIT = 2.0
    SPEED = 3.0
    max_steps = 100
    ticks_a_step = 2
    camera = Camera(at=[0, 0.3], distance=3.0, azimuth=0.4)

    def __init__(self, dimension: int = 2) -> None:
        super().__init__(dimension)
        self.joints = list(range(1, dimension + 1))  # and the links have the same ids
        self.hand, self.target = dimension + 1, dimension + 2
        self.hinge_axes = [*self.level_axes, 0]
        self.observed = {"bodies": [self.hand, self.target], "joints": self.joints}
        self.action_size = dimension
        self.observation_limits = np.repeat(
            np.array([np.pi, 10 * self.SPEED, 3 * self.LENGTH], np.float32), dimension)

    def scene(self) -> dict[str, Any]:
        n = self.dimension
        link = self.LENGTH / n
        planes = np.abs(self.leaning(np.eye(n - 1)[[*range(n - 1), 0]]))
        links = [{"mass": 1, "layer": "arm", "position": [0, (k + 0.5) * link],
                  "box": {"half_extents": [0.04, link / 2, 0.04][:n]}} for k in range(n)]
        hand = {"name": "hand", "mass": 0.5, "layer": "arm", "position": [0, self.LENGTH],
                "ball": {"radius": 0.06}}
        target = {"name": "target", "kind": "kinematic", "layer": "arm", "color": "#e0503c",
                  "ball": {"radius": 0.05}}
        hinges = [{"kind": "hinge", "body": k + 1, "base": k, "anchor": [0, k * link],
                   "plane": planes[k], "lower": -self.LIMIT, "upper": self.LIMIT, "max_force": 100}
                  for k in range(n)]
        return {"name": "reach", "dimension": n, "gravity": [0], "allow_sleep": False,
                "layers": ["arm"], "layer_rules": [{"a": "arm", "b": "arm", "collide": False}],
                "bodies": [*links, hand, target],
                "joints": [*hinges, {"kind": "weld", "body": self.hand, "base": n}]}

    def hand_at(self, angles: NDArray[Any]) -> NDArray[np.float64]:
        """Where the hand is for each row of angles."""
        hand = np.zeros((len(angles), self.dimension))
        for angle, axis in reversed(list(zip(angles.T, self.hinge_axes))):
            along, out = hand[:, UP] + self.LENGTH / self.dimension, hand[:, axis].copy()
            lean = angle if axis > UP else -angle  # a plane turns its lower axis toward its higher
            hand[:, UP] = along * np.cos(lean) - out * np.sin(lean)
            hand[:, axis] = along * np.sin(lean) + out * np.cos(lean)
        return hand

    def start(self, worlds: NDArray[np.intp], random: np.random.Generator) -> Resets:
        angles = random.uniform(-self.SWING, self.SWING, (len(worlds), self.dimension))
        return Resets(worlds, [self.target], positions=self.hand_at(angles))

    def drive(self, actions: Floats) -> dict[str, Any]:
        return {"joints": self.joints, "motor_speeds": self.SPEED * actions}

    def judge(self, seen: Observation, actions: Floats) -> Outcome:
        way = seen.positions[:, 1] - seen.positions[:, 0]
        cost = np.linalg.norm(way, axis=1) + 0.01 * (actions * actions).sum(axis=1)
        return Outcome(np.hstack([seen.joint_positions, seen.joint_speeds, way]), -cost,
                       np.zeros(len(way), bool))
