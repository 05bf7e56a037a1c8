"""Running a task in many worlds, with numpy alone."""
from contextlib import ExitStack, suppress

import numpy as np
from numpy.typing import ArrayLike

from . import proto
from .arrays import Floats, clipped
from .client import Client
from .daemon import Daemon
from .errors import Disconnected, Error
from .host import has_engine
from .local import Local
from .lockstep import Resets, Worlds
from .notebook import View
from .rendering import Camera, Frames
from .tasks import Columns, Mask, Outcome, Task


class Episodes:
    """`count` worlds of a task, in the daemon at `address` or else in this process."""

    def __init__(self, task: Task, count: int, *, address: str | None = None,
                 prefix: str | None = None) -> None:
        if count < 1:
            raise ValueError(f"there must be at least one world, but the count is {count}")
        self.task = task
        self.steps = np.zeros(count, np.int64)  # in each world's episode so far
        self.random = np.random.default_rng()
        self._has_limits = np.isfinite(task.observation_limits).any()
        self.info: Columns = {}  # what the task told of the last step
        self.daemon: Daemon | None = None
        with ExitStack() as stack:
            client = (stack.enter_context(Client(address)) if address
                      else Local() if has_engine() else self._start_daemon(stack))
            self.worlds = Worlds.create(client, task.scene(), count, prefix=prefix, **task.observed)
            if not self.daemon:
                stack.enter_context(self.worlds)
            self.seen = task.read(self.worlds.step(0), None)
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

    def view(self, world: int = 0, *, height: int = 480) -> View:
        """The live viewer, for a notebook. Like `viewer_url`, it moves the worlds to a daemon."""
        self.viewer_url(world)
        if not self.daemon:
            raise Error("only who started a daemon has its frame key: use Daemon.view(world), or "
                        'rotorwire.View(viewer_url() + "&frame=KEY")')
        return self.daemon.view(self.worlds.names[world], height=height)

    def render(self, camera: Camera | None = None) -> Frames:
        """A picture of each world as it is now, by default through the task's camera."""
        return Frames([self._scene(name) for name in self.worlds.names], camera or self.task.camera)

    def steps_a_second(self) -> float:
        return float(self._scene(self.worlds.names[0]).tick_rate / self.task.ticks_a_step)

    def _scene(self, world: str) -> proto.Scene:
        with self.worlds.client.connect(world) as client:
            return client.scene()

    def reset(self, chosen: Mask | None = None) -> Floats:
        """Starts new episodes, by default in all worlds. Returns the observations of all."""
        worlds = np.arange(len(self.steps)) if chosen is None else np.flatnonzero(chosen)
        return self.start(self.task.start(worlds, self.random))

    def start(self, resets: Resets) -> Floats:
        """The same from states of your own choice."""
        self.seen = self.task.read(self.worlds.step(0, resets=resets), self.seen)
        self.steps[np.asarray(resets.worlds)] = 0
        self.info = {}
        idle = np.zeros((len(self.steps), self.task.action_size), np.float32)
        return self._bounded(self.task.judge(self.seen, idle).observations)

    def step(self, actions: ArrayLike, restart: Mask | None = None) -> Outcome:
        """The worlds in `restart` begin a new episode instead, and earn nothing."""
        shape = (len(self.steps), self.task.action_size)
        given = np.asarray(actions, np.float32)
        if given.shape != shape:
            raise ValueError(f"the actions need the shape {shape}, but have {given.shape}")
        fresh = np.asarray([] if restart is None else restart).nonzero()[0]
        resets = self.task.start(fresh, self.random) if len(fresh) else None
        observation = self.worlds.step(self.task.ticks_a_step, resets=resets,
                                       **self.task.drive(clipped(given, -1, 1)))
        before, self.seen = self.seen, self.task.read(observation, self.seen)
        (observations, rewards, terminated), self.info = self.task.review(before, self.seen, given)
        self.steps += 1
        self.steps[fresh] = rewards[fresh] = terminated[fresh] = 0
        for column in self.info.values():
            column[fresh] = 0
        return Outcome(self._bounded(observations), rewards, terminated)

    def truncated(self) -> Mask:
        return self.steps >= self.task.max_steps

    def _bounded(self, observations: Floats) -> Floats:
        limits = self.task.observation_limits
        return clipped(observations, -limits, limits) if self._has_limits else observations

    def close(self) -> None:
        with suppress(Disconnected):
            self._resources.close()

    def __enter__(self) -> "Episodes":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
