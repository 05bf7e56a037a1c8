"""Learn to balance the pole with numpy alone: the cross-entropy method over linear policies.

No level axis differs from another, so a policy is the same four gains along each, in any dimension.
"""
import argparse
import sys
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rotorwire.episodes import Episodes
from rotorwire.tasks import Pole

WORLDS = 48
ELITE = 6
GAINS = 4  # on the cart's position and velocity, and the pole's direction and its rate
GENERATIONS = 80
SOLVED = 475  # of 500 steps, as a mean over new episodes


def play(episodes: Episodes, policies: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """One episode in each world, with its own policy: the steps stood, and their mean unrest."""
    observations = episodes.reset()
    standing = np.ones(WORLDS, bool)
    steps, unrest = np.zeros((2, WORLDS))
    for _ in range(episodes.task.max_steps):
        actions = np.einsum("wg,wga->wa", policies, observations.reshape(WORLDS, GAINS, -1))
        actions *= standing[:, None]
        observations, rewards, fallen = episodes.step(actions)
        steps += rewards * standing
        unrest += (observations ** 2).sum(axis=1) * standing
        standing &= ~fallen
        if not standing.any():
            break
    return steps, unrest / steps


def learn(episodes: Episodes, random: np.random.Generator) -> bool:
    task = episodes.task
    mean = np.zeros(GAINS)
    spread = np.ones_like(mean)
    started = time.monotonic()
    for generation in range(1, GENERATIONS + 1):
        policies = mean + spread * random.standard_normal((WORLDS, GAINS))
        steps, unrest = play(episodes, policies)
        elite = np.lexsort((unrest, -steps))[:ELITE]
        mean = policies[elite].mean(axis=0)
        spread = np.sqrt(policies[elite].var(axis=0) + 0.5 / generation)
        print(f"generation {generation}: the best stand for {steps[elite].mean():.0f} steps")
        if steps[elite].mean() < SOLVED:
            continue
        score = play(episodes, np.broadcast_to(mean, policies.shape))[0].mean()
        if score >= SOLVED:
            print(f"balanced in {task.dimension}D for {score:.0f} of {task.max_steps} steps, "
                  f"after {time.monotonic() - started:.0f} s")
            return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dimension", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with Episodes(Pole(options.dimension), WORLDS) as episodes:
        print("watch at", episodes.viewer_url())
        episodes.random = np.random.default_rng(options.seed)
        if not learn(episodes, episodes.random):
            sys.exit(f"not balanced after {GENERATIONS} generations")


if __name__ == "__main__":
    main()
