"""Learn a gait for the Ant with numpy alone, and show it in the viewer.

A policy is a matrix. From a clock and from how the torso is turned, it gives the angles toward
which the joints are driven. It is improved by the augmented random search of Mania, Guy and Recht.
"""
import argparse
import itertools
import time
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rotorwire import Daemon
from rotorwire.episodes import Episodes
from rotorwire.robots import Ant

DIRECTIONS = 24  # of search in a round, each of which is tried both ways
BEST = 12  # of those make the update
NOISE = 0.15
STEP_SIZE = 0.28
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
        self.shape = (len(names), 2 + self.rotor_length)

    def act(self, policies: Array, observations: Array, step: int) -> Array:
        """An observation has the height, the rotor and the angles, and ends with their speeds."""
        rotors, angles, rest = np.split(observations[:, 1:],
                                        np.cumsum([self.rotor_length, len(self.middle)]), axis=1)
        phase = 2 * np.pi * step / PERIOD
        clock = np.tile([np.sin(phase), np.cos(phase)], (len(rotors), 1))
        wishes = np.einsum("wjf,wf->wj", policies, np.hstack([clock, rotors]))
        targets = self.middle + self.swing * np.tanh(wishes)
        efforts = STIFFNESS * (targets - angles) - DAMPING * rest[:, -len(self.middle):]
        return np.asarray(np.clip(efforts[:, self.driven], -1, 1))

    def play(self, episodes: Episodes, policies: Array, steps: int) -> tuple[Array, Array]:
        """One episode in each world, with its own policy: the returns, and the ways along x."""
        observations = episodes.reset()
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
            returns, ways = gait.play(
                episodes, policy + NOISE * np.concatenate([directions, -directions]), steps)
            both = returns.reshape(2, DIRECTIONS)
            best = np.argsort(-both.max(axis=0))[:BEST]
            gains = (both[0, best] - both[1, best]) / both[:, best].std()
            policy += STEP_SIZE * np.tensordot(gains, directions[best], 1) / BEST
            print(f"round {number}: {ways.mean() / (steps * gait.ant.dt):.2f} m/s", flush=True)
    return policy


def measure(gait: Gait, policy: Array, steps: int, random: np.random.Generator) -> None:
    with Episodes(gait.ant, 8) as episodes:
        episodes.random = random
        returns, ways = gait.play(episodes, np.broadcast_to(policy, (8, *gait.shape)), steps)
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
    parser.add_argument("--steps", type=int, default=60, help="of an episode while it learns")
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
