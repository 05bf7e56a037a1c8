"""Gymnasium environments. Importing this registers each task as rotorwire/NAME-v0."""
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from .arrays import Floats
from .episodes import Episodes
from .rendering import Camera, Frames, Image
from .robots import Ant, HalfCheetah, Hopper
from .tasks import Columns, Mask, Pole, Reach, Task

TASKS: dict[str, type[Task]] = {"Pole": Pole, "Reach": Reach, "Hopper": Hopper,
                                "HalfCheetah": HalfCheetah, "Ant": Ant}

Info = dict[str, Any]


def _task(task: Task | str, dimension: int | None, options: dict[str, Any]) -> Task:
    if not isinstance(task, str):
        if options:
            raise TypeError(f"{', '.join(options)}: a task that is already made takes no options")
        return task
    if task not in TASKS:
        raise ValueError(f"no task {task!r} (the tasks are {', '.join(TASKS)})")
    return TASKS[task](**options) if dimension is None else TASKS[task](dimension, **options)


def _spaces(task: Task) -> tuple[Box, Box]:
    limits = task.observation_limits
    return (Box(-limits, limits, dtype=np.result_type(limits, np.float32)),
            Box(-1, 1, (task.action_size,), np.float32))


class _Shared:
    """What a single and a vector environment have in common."""

    metadata: dict[str, Any]

    def _open(self, count: int, task: Task | str, dimension: int | None, *,
              address: str | None = None, render_mode: str | None = None,
              camera: Camera | None = None, width: int | None = None, height: int | None = None,
              **options: Any) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f'render_mode must be "rgb_array" or None, but is {render_mode!r}')
        task = _task(task, dimension, options)
        camera = camera or task.camera
        self.camera = replace(camera, width=camera.width if width is None else width,
                              height=camera.height if height is None else height)
        self.render_mode = render_mode
        self.episodes = Episodes(task, count, address=address)
        self.metadata = self.metadata | {"render_fps": round(self.episodes.steps_a_second()) or 1}

    def _state_info(self) -> Columns:
        return self.episodes.task.describe(self.episodes.seen)


class Env(_Shared, gymnasium.Env):  # type: ignore
    """One world of a task. `episodes.viewer_url()` shows it in a browser.

    The options are `address`, `render_mode`, `camera`, `width`, `height`, and those of the task.
    """

    metadata = {"render_modes": ["rgb_array"]}

    def __init__(self, task: Task | str = "Pole", dimension: int | None = None,
                 **options: Any) -> None:
        self._open(1, task, dimension, **options)
        self.observation_space, self.action_space = _spaces(self.episodes.task)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        self.episodes.random = self.np_random
        return self.episodes.reset()[0], self._info()

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, Info]:
        observations, rewards, terminated = self.episodes.step(np.asarray(action)[None])
        truncated = bool(self.episodes.truncated()[0])
        return observations[0], float(rewards[0]), bool(terminated[0]), truncated, self._info()

    def _info(self) -> Info:
        return {key: column[0] for key, column in (self._state_info() | self.episodes.info).items()}

    def render(self) -> Image | None:
        return self.episodes.render(self.camera)[0] if self.render_mode else None

    def close(self) -> None:
        self.episodes.close()


class _UnlimitedEnv(Env):
    """For gymnasium.make, whose TimeLimit ends the episodes."""

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, Info]:
        observation, reward, terminated, _, info = super().step(action)
        return observation, reward, terminated, False, info


def _masked(columns: Columns, holders: Mask) -> Info:
    """Beside each entry of a vector environment's info stands which worlds have it."""
    return columns | {f"_{key}": holders.copy() for key in columns}


class VectorEnv(_Shared, gymnasium.vector.VectorEnv):  # type: ignore
    """Many worlds in one request a step. One whose episode has ended is reset by the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, **Env.metadata}

    def __init__(self, num_envs: int, task: Task | str = "Pole", dimension: int | None = None, *,
                 max_episode_steps: int | None = None, **options: Any) -> None:
        self.num_envs = num_envs
        self.closed = True  # for the finalizer, if the next line fails
        self._open(num_envs, task, dimension, **options)
        self.closed = False
        limit = max_episode_steps or self.episodes.task.max_steps
        self._max_steps = np.inf if limit == -1 else limit  # as gymnasium.make takes it
        self._ended = np.zeros(num_envs, bool)
        self.single_observation_space, self.single_action_space = _spaces(self.episodes.task)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        self.episodes.random = self.np_random
        chosen = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        self._ended &= ~chosen
        return self.episodes.reset(chosen), _masked(self._state_info(), chosen)

    def step(self, actions: Floats) -> tuple[Floats, Floats, Mask, Mask, Info]:
        observations, rewards, terminated = self.episodes.step(actions, self._ended)
        truncated = self.episodes.steps >= self._max_steps
        info = (_masked(self._state_info(), np.ones(self.num_envs, bool))
                | _masked(self.episodes.info, ~self._ended))
        self._ended = terminated | truncated
        return observations, rewards, terminated, truncated, info

    def render(self) -> Frames | None:
        return self.episodes.render(self.camera) if self.render_mode else None

    def close_extras(self, **options: Any) -> None:
        self.episodes.close()


for _name, _kind in TASKS.items():
    gymnasium.register(f"rotorwire/{_name}-v0", f"{__name__}:_UnlimitedEnv", kwargs={"task": _name},
                       vector_entry_point=f"{__name__}:VectorEnv",
                       max_episode_steps=_kind.max_steps)
