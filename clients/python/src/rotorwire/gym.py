"""Gymnasium environments. Importing this registers rotorwire/Pole-v0 and rotorwire/Reach-v0."""
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from .arrays import Floats
from .episodes import Episodes
from .tasks import Mask, Pole, Reach, Task

TASKS: dict[str, type[Task]] = {"Pole": Pole, "Reach": Reach}

Info = dict[str, Any]


def _task(task: Task | str, dimension: int) -> Task:
    if isinstance(task, str) and task not in TASKS:
        raise ValueError(f"no task {task!r} (the tasks are {', '.join(TASKS)})")
    return TASKS[task](dimension) if isinstance(task, str) else task


def _spaces(task: Task) -> tuple[Box, Box]:
    return (Box(-task.observation_limits, task.observation_limits, dtype=np.float32),
            Box(-1, 1, (task.action_size,), np.float32))


class Env(gymnasium.Env):  # type: ignore
    """One world of a task. `episodes.viewer_url()` shows it in a browser."""

    def __init__(self, task: Task | str = "Pole", dimension: int = 2, *,
                 address: str | None = None, render_mode: None = None) -> None:
        self.episodes = Episodes(_task(task, dimension), 1, address=address)
        self.observation_space, self.action_space = _spaces(self.episodes.task)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        self.episodes.random = self.np_random
        return self.episodes.reset()[0], {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, Info]:
        observations, rewards, terminated = self.episodes.step(np.asarray(action)[None])
        truncated = bool(self.episodes.truncated()[0])
        return observations[0], float(rewards[0]), bool(terminated[0]), truncated, {}

    def close(self) -> None:
        self.episodes.close()


class _UnlimitedEnv(Env):
    """For gymnasium.make, whose TimeLimit ends the episodes."""

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, Info]:
        observation, reward, terminated, _, info = super().step(action)
        return observation, reward, terminated, False, info


class VectorEnv(gymnasium.vector.VectorEnv):  # type: ignore
    """Many worlds in one request a step. One whose episode has ended is reset by the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int, task: Task | str = "Pole", dimension: int = 2, *,
                 address: str | None = None, max_episode_steps: int | None = None,
                 render_mode: None = None) -> None:
        self.num_envs = num_envs
        self.episodes = Episodes(_task(task, dimension), num_envs, address=address)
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
        return self.episodes.reset(chosen), {}

    def step(self, actions: Floats) -> tuple[Floats, Floats, Mask, Mask, Info]:
        observations, rewards, terminated = self.episodes.step(actions, self._ended)
        truncated = self.episodes.steps >= self._max_steps
        self._ended = terminated | truncated
        return observations, rewards, terminated, truncated, {}

    def close_extras(self, **options: Any) -> None:
        self.episodes.close()


for _name, _kind in TASKS.items():
    gymnasium.register(f"rotorwire/{_name}-v0", f"{__name__}:_UnlimitedEnv", kwargs={"task": _name},
                       vector_entry_point=f"{__name__}:VectorEnv",
                       max_episode_steps=_kind.max_steps)
