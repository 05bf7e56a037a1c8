"""Hopper, HalfCheetah and Ant, with the rules and the keywords of Gymnasium's version 5.

The names qpos, qvel and cfrc_ext are MuJoCo's, and in them z is up.
"""
import copy
import math
from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Floats, Observation, clipped, plane_count, rotor_length
from .lockstep import Resets
from .rendering import Camera
from .robot_models import AXIS_NAMES, File, RobotModel
from .robot_states import FreeCoordinates, PlanarCoordinates, RobotState
from .rotors import Doubles
from .tasks import Columns, Mask, Outcome, Task

Range = tuple[float, float]


class Robot(Task):
    """Earns its speed along x, and pays for its actions. Subclasses add further terms."""

    max_steps = 1000
    coordinates: PlanarCoordinates | FreeCoordinates

    def __init__(self, model: RobotModel, coordinates: PlanarCoordinates | FreeCoordinates,
                 frame_skip: int, forward_reward_weight: float, ctrl_cost_weight: float,
                 reset_noise_scale: float) -> None:
        super().__init__(coordinates.n)
        self.model, self.coordinates, self.observed = model, coordinates, coordinates.observed
        self.dt = frame_skip * model.timestep
        self.ticks_a_step = round(self.dt * model.scene["tickRate"])
        if self.ticks_a_step < 1 or not math.isclose(self.ticks_a_step / model.scene["tickRate"],
                                                     self.dt, rel_tol=1e-3):
            raise ValueError(f"frame_skip must give a whole number of ticks, and at least one, but "
                             f"is {frame_skip}")
        self.forward_reward_weight, self.ctrl_cost_weight = forward_reward_weight, ctrl_cost_weight
        self.reset_noise_scale = reset_noise_scale
        self.action_size = len(model.motors)
        gears = [[gear * (name == joint["name"]) for joint in model.joints]
                 for name, gear in model.motors]
        self._gears = (model.signs * gears).astype(np.float32)
        self._steady_efforts = np.array([joint.get("effort", 0) for joint in model.joints],
                                        np.float32)

    def _set_observation_size(self, size: int) -> None:
        self.observation_limits = np.full(size, np.inf)

    def scene(self) -> dict[str, Any]:
        return copy.deepcopy(self.model.scene)

    def start(self, worlds: NDArray[np.intp], random: np.random.Generator) -> Resets:
        qpos = self.coordinates.qpos0 + self._position_noise(len(worlds), random)
        qvel = self._speed_noise((len(worlds), self.coordinates.speed_count), random)
        return self.coordinates.resets(worlds, RobotState(qpos, qvel))

    def _position_noise(self, count: int, random: np.random.Generator) -> Doubles:
        scale = self.reset_noise_scale
        return random.uniform(-scale, scale, (count, len(self.coordinates.qpos0)))

    def _speed_noise(self, shape: tuple[int, int], random: np.random.Generator) -> Doubles:
        return self.reset_noise_scale * random.standard_normal(shape)

    def start_at(self, worlds: ArrayLike, qpos: ArrayLike, qvel: ArrayLike) -> Resets:
        """For `Episodes.start`, with a row of each for each world."""
        state = RobotState(np.asarray(qpos, float), np.asarray(qvel, float))
        for name, given, width in (("qpos", state.qpos, len(self.coordinates.qpos0)),
                                   ("qvel", state.qvel, self.coordinates.speed_count)):
            if given.ndim != 2 or given.shape[1] != width:
                raise ValueError(f"{name} needs rows of {width}, but has the shape {given.shape}")
        return self.coordinates.resets(np.asarray(worlds), state)

    def drive(self, actions: Floats) -> dict[str, Any]:
        return {"joints": self.coordinates.joints,
                "efforts": actions @ self._gears + self._steady_efforts}

    def read(self, observation: Observation, before: RobotState | None) -> RobotState:
        return self.coordinates.read(observation, before)

    def judge(self, seen: RobotState, actions: Floats) -> Outcome:
        return self.review(seen, seen, actions)[0]

    def review(self, before: RobotState, seen: RobotState,
               actions: Floats) -> tuple[Outcome, Columns]:
        speeds = self._speeds(before, seen)
        terms = {"reward_forward": self.forward_reward_weight * speeds["x_velocity"],
                 "reward_ctrl": -self.ctrl_cost_weight * np.einsum("wa,wa->w", actions, actions)}
        observations, terminated = self._assess(seen, terms)
        rewards: Any = sum(terms.values())
        return Outcome(observations, rewards, terminated), speeds | terms

    def _speeds(self, before: RobotState, seen: RobotState) -> Columns:
        return {"x_velocity": (seen.qpos[:, 0] - before.qpos[:, 0]) / self.dt}

    def describe(self, seen: RobotState) -> Columns:
        return {"x_position": seen.qpos[:, 0].copy()}

    @abstractmethod
    def _assess(self, seen: RobotState, terms: Columns) -> tuple[NDArray[Any], Mask]:
        """The observations, and which episodes end. It adds its own terms of the reward."""


class HalfCheetah(Robot):
    """Runs in the xy plane, with the same mechanics in every dimension."""

    def __init__(self, dimension: int = 2, *, xml_file: File = "half_cheetah.xml",
                 frame_skip: int = 5, forward_reward_weight: float = 1.0,
                 ctrl_cost_weight: float = 0.1, reset_noise_scale: float = 0.1,
                 exclude_current_positions_from_observation: bool = True) -> None:
        model = RobotModel(xml_file, dimension, is_planar=True)
        super().__init__(model, PlanarCoordinates(model), frame_skip, forward_reward_weight,
                         ctrl_cost_weight, reset_noise_scale)
        self._skipped = int(exclude_current_positions_from_observation)
        self._set_observation_size(2 * len(model.qpos0) - self._skipped)
        self.camera = Camera(model.links[0]["id"], [0, -0.1], 3.0, elevation=0.2)

    def _assess(self, seen: RobotState, terms: Columns) -> tuple[NDArray[Any], Mask]:
        return (np.concatenate([seen.qpos[:, self._skipped:], seen.qvel], axis=1),
                np.zeros(len(seen.qpos), bool))


class Hopper(Robot):
    """Hops in the xy plane, with the same mechanics in every dimension, until it falls."""

    def __init__(self, dimension: int = 2, *, xml_file: File = "hopper.xml", frame_skip: int = 4,
                 forward_reward_weight: float = 1.0, ctrl_cost_weight: float = 1e-3,
                 healthy_reward: float = 1.0, terminate_when_unhealthy: bool = True,
                 healthy_state_range: Range = (-100.0, 100.0),
                 healthy_z_range: Range = (0.7, math.inf), healthy_angle_range: Range = (-0.2, 0.2),
                 reset_noise_scale: float = 5e-3,
                 exclude_current_positions_from_observation: bool = True) -> None:
        model = RobotModel(xml_file, dimension, is_planar=True)
        super().__init__(model, PlanarCoordinates(model), frame_skip, forward_reward_weight,
                         ctrl_cost_weight, reset_noise_scale)
        self.healthy_reward = float(healthy_reward)
        self.terminate_when_unhealthy = terminate_when_unhealthy
        self._lows, self._highs = np.transpose([
            (-math.inf, math.inf), healthy_z_range,
            clipped(np.array(healthy_angle_range), *healthy_state_range),
            *[healthy_state_range] * (2 * len(model.qpos0) - 3)])
        self._skipped = int(exclude_current_positions_from_observation)
        self._set_observation_size(2 * len(model.qpos0) - self._skipped)
        self.camera = Camera(model.links[0]["id"], [0, -0.4], 3.0, elevation=0.2)

    def _speed_noise(self, shape: tuple[int, int], random: np.random.Generator) -> Doubles:
        return random.uniform(-self.reset_noise_scale, self.reset_noise_scale, shape)

    def _assess(self, seen: RobotState, terms: Columns) -> tuple[NDArray[Any], Mask]:
        state = np.concatenate([seen.qpos, seen.qvel], axis=1)
        healthy = ((self._lows < state) & (state < self._highs)).all(axis=1)
        terms["reward_survive"] = self.healthy_reward * healthy
        state[:, seen.qpos.shape[1]:] = clipped(seen.qvel, -10, 10)
        return state[:, self._skipped:], ~healthy & self.terminate_when_unhealthy

    def describe(self, seen: RobotState) -> Columns:
        return super().describe(seen) | {
            "z_distance_from_origin": seen.qpos[:, 1] - self.coordinates.qpos0[1]}


class Ant(Robot):
    """Walks on four legs in 3D, and has two more for each further axis."""

    HEIGHT = 2  # its place in qpos

    def __init__(self, dimension: int = 3, *, xml_file: File = "ant.xml", frame_skip: int = 5,
                 forward_reward_weight: float = 1.0, ctrl_cost_weight: float = 0.5,
                 contact_cost_weight: float = 5e-4, healthy_reward: float = 1.0,
                 terminate_when_unhealthy: bool = True, healthy_z_range: Range = (0.2, 1.0),
                 contact_force_range: Range = (-1.0, 1.0), reset_noise_scale: float = 0.1,
                 exclude_current_positions_from_observation: bool = True,
                 include_cfrc_ext_in_observation: bool = True) -> None:
        model = RobotModel(xml_file, dimension, is_planar=False)
        has_wrenches = bool(include_cfrc_ext_in_observation or contact_cost_weight)
        super().__init__(model, FreeCoordinates(model, has_wrenches), frame_skip,
                         forward_reward_weight, ctrl_cost_weight, reset_noise_scale)
        self.healthy_reward = float(healthy_reward)
        self.terminate_when_unhealthy = terminate_when_unhealthy
        self.healthy_z_range, self.contact_force_range = healthy_z_range, contact_force_range
        self.contact_cost_weight = contact_cost_weight
        self._shows_wrenches = include_cfrc_ext_in_observation
        self._level = [place for place in range(dimension) if place != self.HEIGHT]
        self._shown = np.delete(np.arange(len(self.coordinates.qpos0)),
                                self._level if exclude_current_positions_from_observation else [])
        wrench_size = model.body_count * (plane_count(dimension) + dimension)
        self._set_observation_size(len(self._shown) + self.coordinates.speed_count
                                   + wrench_size * self._shows_wrenches)
        self.camera = Camera(model.links[0]["id"], [0, -0.1], 3.5, elevation=0.5)

    def _position_noise(self, count: int, random: np.random.Generator) -> Doubles:
        """Any four numbers are a multiple of a quaternion, but not any eight of a rotor."""
        noise, n = super()._position_noise(count, random), self.dimension
        noise[:, n + 4:n + rotor_length(n)] = 0
        return noise

    def _speeds(self, before: RobotState, seen: RobotState) -> Columns:
        return {f"{AXIS_NAMES[place]}_velocity": (seen.qpos[:, place] - before.qpos[:, place])
                / self.dt for place in self._level}

    def _assess(self, seen: RobotState, terms: Columns) -> tuple[NDArray[Any], Mask]:
        (low, high), heights = self.healthy_z_range, seen.qpos[:, self.HEIGHT]
        healthy = (low <= heights) & (heights <= high)
        wrenches = (np.zeros((len(heights), 0)) if seen.wrenches is None
                    else clipped(seen.wrenches, *self.contact_force_range))
        terms["reward_contact"] = -self.contact_cost_weight * np.einsum("wc,wc->w", wrenches,
                                                                        wrenches)
        terms["reward_survive"] = self.healthy_reward * healthy
        columns = [seen.qpos[:, self._shown], seen.qvel, *[wrenches] * self._shows_wrenches]
        return np.concatenate(columns, axis=1), ~healthy & self.terminate_when_unhealthy

    def describe(self, seen: RobotState) -> Columns:
        level = seen.qpos[:, self._level]
        return ({f"{AXIS_NAMES[place]}_position": each for place, each in zip(self._level, level.T)}
                | {"distance_from_origin": np.linalg.norm(level, axis=1)})
