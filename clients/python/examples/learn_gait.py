"""Learn a gait for the Ant with numpy alone, and show it in the viewer.

A policy gives the angle toward which each joint is driven, as a wave whose middle, size and phase
change with how far the torso is off course. It is improved by random search, after Mania, Guy
and Recht.
"""
import argparse
import itertools
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rotorwire import Daemon, rotor_to_matrix
from rotorwire.arrays import plane_count, plane_index
from rotorwire.episodes import Episodes
from rotorwire.robots import Ant

DIRECTIONS = 24  # of search in a round, each of which is tried both ways
OFF_COURSE = 0.9  # rad at the start, so that it learns to steer
NOISE = 0.15
STEP_SIZE = 0.4
PERIOD = 10  # steps of the clock
STIFFNESS, DAMPING = 0.8, 0.09  # action for each rad, and for each rad/s

Array = NDArray[Any]


class Gait:
    def __init__(self, ant: Ant) -> None:
        self.ant = ant
        lower, upper = np.transpose([(each["lower"], each["upper"]) for each in ant.model.joints])
        self.middle, self.swing = (lower + upper) / 2, (upper - lower) / 2
        names = [joint["name"] for joint in ant.model.joints]
        self.driven = [names.index(name) for name, _ in ant.model.motors]
        self.rotor_length = 2 ** (ant.dimension - 1)
        self.shape = (len(names), 3, ant.dimension - 1)

    def act(self, policies: Array, observations: Array, step: int) -> Array:
        """An observation has the height, the rotor and the angles, and ends with their speeds."""
        rotors, angles, rest = np.split(observations[:, 1:].copy(),
                                        np.cumsum([self.rotor_length, len(self.middle)]), axis=1)
        phase = 2 * np.pi * step / PERIOD
        rotors[:, 1:4] = rotors[:, [2, 3, 1]] * [1, 1, -1]  # they were a quaternion, with z up
        sideways = rotor_to_matrix(rotors)[:, 0, 2:]  # of x, along the torso's own z, w, ...
        wishes = np.einsum("wjcs,c,ws->wj", policies, [1, np.sin(phase), np.cos(phase)],
                           np.insert(sideways, 0, 1, axis=1))
        targets = self.middle + self.swing * np.tanh(wishes)
        efforts = STIFFNESS * (targets - angles) - DAMPING * rest[:, -len(self.middle):]
        return np.asarray(np.clip(efforts[:, self.driven], -1, 1))

    def play(self, episodes: Episodes, policies: Array, turns: Array,
             steps: int) -> tuple[Array, Array]:
        """The returns and the ways along x, of an episode in each world with its own policy.

        Each begins off course by its row of `turns`, which are angles toward z, w, ...
        """
        n = self.ant.dimension
        rotations = np.zeros((len(turns), plane_count(n)))
        rotations[:, [plane_index(0, axis) for axis in range(2, n)]] = turns
        resets = self.ant.start(np.arange(len(turns)), episodes.random)
        observations = episodes.start(replace(resets, rotors=None, rotations=rotations))
        healthy = np.ones(len(policies), bool)
        returns, ways = np.zeros((2, len(policies)))
        for step in range(steps):
            actions = self.act(policies, observations, step) * healthy[:, None]
            observations, rewards, terminated = episodes.step(actions)
            returns += rewards * healthy
            ways += episodes.info["x_velocity"] * self.ant.dt * healthy
            healthy &= ~terminated
        return returns, ways


def learn(gait: Gait, rounds: int, steps: int, random: np.random.Generator) -> Array:
    policy = np.zeros(gait.shape)
    with Episodes(gait.ant, 2 * DIRECTIONS) as episodes:
        episodes.random = random
        for number in range(1, rounds + 1):
            directions = random.standard_normal((DIRECTIONS, *gait.shape))
            policies = policy + NOISE * np.vstack([directions, -directions])
            turns = random.normal(0, OFF_COURSE, (DIRECTIONS, gait.ant.dimension - 2))
            returns, ways = gait.play(episodes, policies, np.vstack([turns, turns]), steps)
            both = returns.reshape(2, DIRECTIONS)
            gains = (both[0] - both[1]) / np.sqrt(np.mean((both[0] - both[1]) ** 2))
            policy += STEP_SIZE * np.tensordot(gains, directions, 1) / DIRECTIONS
            print(f"round {number}: {ways.mean() / (steps * gait.ant.dt):.2f} m/s", flush=True)
    return policy


def measure(gait: Gait, policy: Array, steps: int, random: np.random.Generator) -> None:
    with Episodes(gait.ant, 8) as episodes:
        episodes.random = random
        returns, ways = gait.play(episodes, np.broadcast_to(policy, (8, *gait.shape)),
                                  np.zeros((8, gait.ant.dimension - 2)), steps)
    print(f"in {steps * gait.ant.dt:.0f} s it walks {ways.mean():.1f} m (from {ways.min():.1f} to "
          f"{ways.max():.1f}) for a return of {returns.mean():.0f}, "
          f"after {time.process_time():.0f} CPU-seconds")


def show(gait: Gait, policy: Array, seconds: float, daemon: Daemon) -> None:
    with Episodes(gait.ant, 1, address=daemon.address) as episodes, suppress(KeyboardInterrupt):
        print(f"watch at {episodes.viewer_url()}#follow=1&view=projection", flush=True)
        observations, started = episodes.reset(), time.monotonic()
        for step in itertools.takewhile(lambda step: step * gait.ant.dt < seconds,
                                        itertools.count()):
            time.sleep(max(started + step * gait.ant.dt - time.monotonic(), 0))
            actions = gait.act(policy[None], observations, episodes.steps[0])
            observations, _, terminated = episodes.step(actions)
            if terminated[0] or episodes.truncated()[0]:
                observations = episodes.reset()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dimension", type=int, default=4, choices=range(3, 7))
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--steps", type=int, default=100, help="of an episode while it learns")
    parser.add_argument("--trial", type=int, default=Ant.max_steps, help="steps of the final trial")
    parser.add_argument("--show", type=float, default=np.inf, help="seconds; default until Ctrl-C")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    gait = Gait(Ant(options.dimension, include_cfrc_ext_in_observation=False,
                    contact_cost_weight=0))
    random = np.random.default_rng(options.seed)
    with Daemon() as daemon:  # first, so that a missing program does not cost the learning
        policy = learn(gait, options.rounds, options.steps, random)
        measure(gait, policy, options.trial, random)
        show(gait, policy, options.show, daemon)


if __name__ == "__main__":
    main()
