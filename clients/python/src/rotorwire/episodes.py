"""Running a task in many worlds, with numpy alone."""
from contextlib import ExitStack, suppress

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats
from .client import Client
from .daemon import Daemon
from .errors import Disconnected
from .host import has_engine
from .local import Local
from .lockstep import Worlds
from .tasks import Mask, Outcome, Task


class Episodes:
    """`count` worlds of a task, in the daemon at `address` or else in this process."""

    def __init__(self, task: Task, count: int, *, address: str | None = None,
                 prefix: str | None = None) -> None:
        if count < 1:
            raise ValueError(f"there must be at least one world, but the count is {count}")
        self.task = task
        self.steps = np.zeros(count, np.int64)  # in each world's episode so far
        self.random = np.random.default_rng()
        self.daemon: Daemon | None = None
        with ExitStack() as stack:
            client = (stack.enter_context(Client(address)) if address
                      else Local() if has_engine() else self._start_daemon(stack))
            self.worlds = Worlds.create(client, task.scene(), count, prefix=prefix, **task.observed)
            if not self.daemon:
                stack.enter_context(self.worlds)
            self._resources = stack.pop_all()

    def _start_daemon(self, stack: ExitStack) -> Client:
        self.daemon = stack.enter_context(Daemon())
        return stack.enter_context(self.daemon.connect())

    def _move_to_daemon(self) -> None:
        here, there = self.worlds.client, self._start_daemon(self._resources)
        for name in self.worlds.names:
            there.create_world(name, paused=True)
            with here.connect(name) as source, there.connect(name) as target:
                target.restore(source.save())
        self.worlds.close()
        self.worlds = Worlds(there, self.worlds.names, **self.task.observed)

    def viewer_url(self, world: int = 0) -> str:
        """A browser needs a daemon, so worlds of this process move into one and go on there."""
        if isinstance(self.worlds.client, Local):
            self._move_to_daemon()
        address = self.worlds.client.address
        scheme = "" if "://" in address else "http://"
        return f"{scheme}{address.rstrip('/')}/?world={self.worlds.names[world]}"

    def reset(self, chosen: Mask | None = None) -> Floats:
        """Starts new episodes, by default in all worlds. Returns the observations of all."""
        worlds = np.arange(len(self.steps)) if chosen is None else np.flatnonzero(chosen)
        seen = self.worlds.step(0, resets=self.task.start(worlds, self.random))
        self.steps[worlds] = 0
        idle = np.zeros((len(self.steps), self.task.action_size), np.float32)
        return self._bounded(self.task.judge(seen, idle).observations)

    def step(self, actions: ArrayLike, restart: Mask | None = None) -> Outcome:
        """The worlds in `restart` begin a new episode instead, and earn nothing."""
        shape = (len(self.steps), self.task.action_size)
        if np.shape(actions) != shape:
            raise ValueError(f"the actions need the shape {shape}, but have {np.shape(actions)}")
        clipped = np.clip(np.asarray(actions, np.float32), -1, 1)
        fresh = np.flatnonzero([] if restart is None else restart)
        resets = self.task.start(fresh, self.random) if len(fresh) else None
        seen = self.worlds.step(self.task.ticks_a_step, resets=resets, **self.task.drive(clipped))
        observations, rewards, terminated = self.task.judge(seen, clipped)
        self.steps += 1
        self.steps[fresh] = rewards[fresh] = terminated[fresh] = 0
        return Outcome(self._bounded(observations), rewards, terminated)

    def truncated(self) -> Mask:
        return self.steps >= self.task.max_steps

    def _bounded(self, observations: Floats) -> Floats:
        limits = self.task.observation_limits
        return np.clip(observations, -limits, limits)

    def close(self) -> None:
        with suppress(Disconnected):
            self._resources.close()

    def __enter__(self) -> "Episodes":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
