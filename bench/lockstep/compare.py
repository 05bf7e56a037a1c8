"""Step pole-balancing worlds from Python, in its process and through a daemon, and from C.

A policy that balances resets a world every 500 steps, and a random one every 25 or so. All act,
step, observe, judge and reset. Processor time is that of all processes and threads together.
"""
import argparse
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

import numpy as np

from rotorwire import Client, Daemon, Worlds
from rotorwire.episodes import Episodes
from rotorwire.tasks import Pole

BUILD = Path(__file__).resolve().parents[2] / "build"
GAINS = np.array([0.1, 0.25, 4, 1], np.float32)


class Timing(NamedTuple):
    seconds: float
    processor_seconds: float
    resets: int
    sample_hash: str


def processor_seconds(daemon: Daemon | None) -> float:
    if not daemon:
        return time.process_time()
    fields = Path(f"/proc/{daemon.process.pid}/stat").read_text().rpartition(")")[2].split()
    return time.process_time() + (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def sample_hash(client: Client, task: Pole) -> str:
    with Worlds.create(client, task.scene(), 1, hashes=True) as sample:
        for _ in range(50):
            seen = sample.step(bodies=[task.CART], forces=np.eye(1, task.dimension))
        return seen.hashes[0]


def from_python(options: argparse.Namespace, policy: str, daemon: Daemon | None) -> Timing:
    task = Pole(options.dimension)
    random = np.random.default_rng(0)
    with Episodes(task, options.worlds, address=daemon.address if daemon else None) as episodes:
        episodes.random = random
        observations = episodes.reset()
        ended = np.zeros(options.worlds, bool)
        resets, started, used = 0, time.perf_counter(), processor_seconds(daemon)
        for _ in range(options.steps):
            actions = (GAINS @ observations.reshape(options.worlds, 4, -1) if policy == "balance"
                       else random.uniform(-1, 1, (options.worlds, task.action_size)))
            resets += int(ended.sum())
            observations, _, fallen = episodes.step(actions, ended)
            ended = fallen | episodes.truncated()
        return Timing(time.perf_counter() - started, processor_seconds(daemon) - used, resets,
                      sample_hash(episodes.worlds.client, task))


def from_c(options: argparse.Namespace, policy: str, threads: int) -> Timing:
    arguments = [options.dimension, options.worlds, options.steps, threads, policy]
    seconds, used, resets, sample = subprocess.check_output(
        [options.build / "bench/bench_poles", *map(str, arguments)], text=True).split()
    return Timing(float(seconds), float(used), int(resets), sample)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dimension", type=int, default=2)
    parser.add_argument("--worlds", type=int, default=1024)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--rounds", type=int, default=5, help="of which the median counts")
    parser.add_argument("--build", type=Path, default=BUILD)
    options = parser.parse_args()
    total = options.worlds * options.steps
    cores = len(os.sched_getaffinity(0))
    print(f"{options.worlds} worlds in {options.dimension}D, {options.steps} steps each")
    print("policy   from            steps/s  steps/CPU-s   resets  share of C's speed on all cores")
    for policy in ("balance", "random"):
        with Daemon(program=str(options.build / "rotorwire")) as daemon:
            runs = {"C, all cores": partial(from_c, options, policy, cores),
                    "C, one core": partial(from_c, options, policy, 1),
                    "Python": partial(from_python, options, policy, None),
                    "daemon": partial(from_python, options, policy, daemon)}
            rounds = [[run() for run in runs.values()] for _ in range(options.rounds)]
        timings = [median_low(each) for each in zip(*rounds)]
        for index, (name, timing) in enumerate(zip(runs, timings)):
            shares = sorted(each[0].seconds / each[index].seconds for each in rounds)
            if timing.sample_hash != timings[0].sample_hash:
                sys.exit("the worlds in C are not the same as those in Python")
            print(f"{policy:8} {name:12} {total / timing.seconds:10,.0f} "
                  f"{total / timing.processor_seconds:12,.0f} {timing.resets:8,} "
                  f"{median_low(shares):5.2f} ({shares[0]:.2f} to {shares[-1]:.2f})")


if __name__ == "__main__":
    main()
