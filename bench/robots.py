"""Step batches of Hopper, HalfCheetah and Ant under random actions, here and in MuJoCo.

We are charged for all of VectorEnv.step: physics, resets, observations and rewards, on all threads.
MuJoCo is charged only for mj_step, with its Euler integrator at the model's timestep. The time of
the Python loop around that is measured and taken off.
"""
import argparse
import time
from collections.abc import Iterator
from statistics import median
from typing import Any

import gymnasium
import mujoco
import numpy as np
from numpy.typing import NDArray

import rotorwire.gym

ROBOTS = ["Hopper", "HalfCheetah", "Ant"]
WARM_UP = 50  # steps, in which the robots land and their episodes get out of step


def ours(robot: str, count: int, actions: NDArray[Any], **options: Any) -> Iterator[float]:
    """The processor time of each step."""
    envs = rotorwire.gym.VectorEnv(count, robot, **options)
    envs.reset(seed=0)
    for action in actions:
        started = time.process_time()
        envs.step(action)
        yield time.process_time() - started
    envs.close()


def theirs(robot: str, count: int, actions: NDArray[Any]) -> Iterator[float]:
    """One model for all, as in MuJoCo's own batches. Gymnasium's env only resets and judges."""
    env = gymnasium.make(f"{robot}-v5").unwrapped
    env.reset(seed=0)
    model, step = env.model, mujoco.mj_step
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_EULER
    batch = [mujoco.MjData(model) for _ in range(count)]

    def advance(steps: int) -> float:
        started = time.process_time()
        for data in batch:
            step(model, data, steps)
        return time.process_time() - started

    for index, action in enumerate(actions):
        for env.data, controls in zip(batch, action):
            if index == 0 or not getattr(env, "is_healthy", True):
                env.reset()
            env.data.ctrl = controls
        yield advance(env.frame_skip) - advance(0)


def compare_speed(robot: str, options: argparse.Namespace) -> str:
    """The two take turns, so that both meet the same load of the machine."""
    size = rotorwire.gym.TASKS[robot](3).action_size
    shape = (WARM_UP + options.rounds * options.steps, options.envs, size)
    actions = np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)
    runs = [ours(robot, options.envs, actions, dimension=options.dimension),
            theirs(robot, options.envs, actions)]
    seconds = [[sum(next(run) for _ in range(steps)) for run in runs]
               for steps in [WARM_UP] + [options.steps] * options.rounds][1:]
    speeds = options.envs * options.steps / np.array(seconds)
    ratios = sorted(speeds[:, 0] / speeds[:, 1])
    return (f"{robot:12} {median(speeds[:, 0]):10,.0f} {median(speeds[:, 1]):10,.0f} "
            f"{median(ratios):6.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})")


def random_episodes(envs: gymnasium.vector.VectorEnv, count: int) -> NDArray[Any]:
    """The length and the return of each. All are played to their end, so that long ones count."""
    envs.reset(seed=0)
    envs.action_space.seed(0)
    left = np.full(envs.num_envs, -(-count // envs.num_envs))
    running, ended = np.zeros((envs.num_envs, 2)), np.zeros(envs.num_envs, bool)
    episodes: list[NDArray[Any]] = []
    while left.max() > 0:
        _, rewards, terminated, truncated, _ = envs.step(envs.action_space.sample())
        running[~ended] += np.stack([np.ones_like(rewards), rewards], axis=1)[~ended]
        ended = terminated | truncated
        episodes.extend(running[ended & (left > 0)])
        left -= ended
        running[ended] = 0
    envs.close()
    return np.array(episodes)


def compare_episodes(robot: str, options: argparse.Namespace) -> str:
    columns = []
    for envs in (gymnasium.make_vec(f"rotorwire/{robot}-v0", 4, dimension=options.dimension),
                 gymnasium.make_vec(f"{robot}-v5", 4)):
        episodes = random_episodes(envs, options.episodes)
        errors = episodes.std(axis=0, ddof=1) / len(episodes) ** 0.5
        columns.append([f"{mean:9.1f} ± {error:4.1f}"
                        for mean, error in zip(episodes.mean(axis=0), errors)])
    return f"{robot:12}" + "".join(here + there for here, there in zip(*columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robot", choices=ROBOTS, action="append", help="by default all")
    parser.add_argument("--envs", type=int, default=128)
    parser.add_argument("--steps", type=int, default=50, help="in a round")
    parser.add_argument("--rounds", type=int, default=5, help="of which the median counts")
    parser.add_argument("--dimension", type=int, choices=[3], help="for the planar robots too")
    parser.add_argument("--episodes", type=int,
                        help="instead, compare so many episodes with those of Gymnasium as it is")
    options = parser.parse_args()
    print(f"MuJoCo {mujoco.__version__}, Gymnasium {gymnasium.__version__}")
    if options.episodes:
        print(f"{'robot':12}{'length':>16}{'in MuJoCo':>16}{'return':>16}{'in MuJoCo':>16}")
    else:
        print(f"{options.envs} environments, in steps a CPU-second")
        print("robot         rotorwire     MuJoCo  ratio")
    for robot in options.robot or ROBOTS:
        print((compare_episodes if options.episodes else compare_speed)(robot, options), flush=True)


if __name__ == "__main__":
    main()
