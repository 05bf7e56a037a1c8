"""Time rotorwire beside its peers, and print the tables of docs/performance.md.

Each figure is the median of several rounds, in which the engines take turns.
"""
import argparse
import json
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from plot import ratio_plot

NAMES = {"box2d_3": "Box2D 3", "box3d": "Box3D", "box2d_2": "Box2D 2.4", "bullet": "Bullet"}
STANDARD = [f"{kind}-{n}d" for n in (2, 3) for kind in ("pyramid", "many", "pile")]
VARIED = [f"{kind}-{n}d" for n in (2, 3) for kind in ("mixed", "tumbler", "hulls", "chains")]
VARIED += ["net-2d", "net-3d", "ragdolls-3d", "tables-3d", "logs-3d", "terrain-3d"]
# What the cost of each is counted by.
HIGHER = [(f"{kind}-{n}d", "pairs") for kind in ("pyramid", "pile") for n in (4, 5)]
HIGHER += [(f"{kind}-{n}d", unit)
           for kind, unit in (("net", "joints"), ("terrain", "pairs"), ("terrain", "bodies"))
           for n in (4, 5, 6)]
UNITS = {"pairs": "touching pair", "joints": "joint", "bodies": "body on the mesh"}
GROWTH = ["1k-3d", "10k-3d", "100k-3d"]
# Each has ten times the triangles or the boxes of the other.
TENFOLD = {"terrain-wide-3d": "terrain-3d", "terrain-fine-3d": "terrain-3d",
           "hub-10k-3d": "hub-1k-3d"}
QUALITIES = ("sink", "drift", "overlap", "stretch", "gap", "overshoot")


class Run(NamedTuple):
    scene: str
    engine: str = "rotorwire"
    threads: int = 1


def fastest_peer(scene: str) -> str:
    return "box2d_3" if scene.endswith("2d") else "box3d"


def debian_peer(scene: str) -> str:
    return "box2d_2" if scene.endswith("2d") else "bullet"


def all_runs() -> list[Run]:
    runs = [Run(scene, engine) for scene in STANDARD + VARIED
            for engine in ("rotorwire", fastest_peer(scene))]
    runs += [Run(scene, debian_peer(scene))
             for scene in [*STANDARD, "hulls-3d", "chains-3d", "small-3d"]]
    runs += [Run(scene, threads=2) for scene in [*STANDARD, "net-3d", "ragdolls-3d", "small-3d"]]
    runs += [Run(scene) for scene in [*dict(HIGHER), *GROWTH, "small-3d", "awake-3d", "asleep-3d"]]
    runs += [Run(scene) for scene in [*TENFOLD, "hub-1k-3d", "dice-3d"]]
    return sorted(runs)


class Results:
    def __init__(self) -> None:
        self.samples: dict[Run, list[dict[str, float]]] = defaultdict(list)

    def measure(self, programs: Path, run: Run) -> None:
        program = programs / f"bench_{run.engine}"
        if program.exists():
            output = subprocess.check_output([program, run.scene, str(run.threads)])
            self.samples[run].append(json.loads(output))

    def has(self, *runs: Run) -> bool:
        return all(run in self.samples for run in runs)

    def get(self, run: Run, figure: str = "ms") -> float:
        return statistics.median(sample[figure] for sample in self.samples[run])

    def lead(self, scene: str, engine: str) -> float:
        return self.get(Run(scene, engine)) / self.get(Run(scene))


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    if rows:
        print(f"### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
        print("".join(f"| {' | '.join(row)} |\n" for row in rows))


def quality(results: Results, scene: str) -> str:
    own, peer = Run(scene), Run(scene, fastest_peer(scene))
    if not results.has(peer):
        return ", ".join(f"{name} {results.get(own, name):.1f}"
                         for name in QUALITIES if results.get(own, name) > 0)
    pairs = [(name, results.get(own, name), results.get(peer, name)) for name in QUALITIES]
    return ", ".join(f"{name} {ours:.1f} ({theirs:.1f}){' OVER' * (ours > 1.5 * theirs + 2)}"
                     for name, ours, theirs in pairs if ours + theirs > 0)


def print_peers(results: Results) -> None:
    def against(scene: str, engine: str) -> str:
        if not results.has(Run(scene, engine)):
            return ""
        return f"{results.lead(scene, engine):.2f} × {NAMES[engine]}"

    print_table("Against the peers, on one thread",
                ["Scene", "Bodies", "ms a tick", "Speed", "Speed",
                 "Quality in mm or mrad (the peer's)"],
                [[scene, f"{results.get(Run(scene), 'bodies'):,.0f}",
                  f"{results.get(Run(scene)):.3g}", against(scene, fastest_peer(scene)),
                  against(scene, debian_peer(scene)), quality(results, scene)]
                 for scene in [*STANDARD, *VARIED, "small-3d"] if results.has(Run(scene))])


def print_dimensions(results: Results) -> None:
    def cost(scene: str, unit: str) -> float:
        return 1e3 * results.get(Run(scene)) / results.get(Run(scene), unit)

    print_table("Higher dimensions", ["Scene", "ms a tick", "µs", "For each", "Against 3D"],
                [[scene, f"{results.get(Run(scene)):.2f}", f"{cost(scene, unit):.2f}", UNITS[unit],
                  f"{cost(scene, unit) / cost(scene[:-2] + '3d', unit):.1f} ×"]
                 for scene, unit in HIGHER
                 if results.has(Run(scene), Run(scene[:-2] + "3d"))])


def print_tenfold(results: Results) -> None:
    print_table("Ten times the triangles or the boxes",
                ["Scene", "ms a tick", "Against", "ms a tick", "Cost", "Quality in mm"],
                [[large, f"{results.get(Run(large)):.3g}", small, f"{results.get(Run(small)):.3g}",
                  f"{results.get(Run(large)) / results.get(Run(small)):.2f} ×",
                  quality(results, large)]
                 for large, small in TENFOLD.items() if results.has(Run(large), Run(small))])


def print_levels(results: Results) -> None:
    print_table("The bound on levels",
                ["Scene", "Bodies", "ms a tick", "ms of the worst tick", "Quality in mm"],
                [[run.scene, f"{results.get(run, 'bodies'):,.0f}", f"{results.get(run):.3g}",
                  f"{results.get(run, 'worst_ms'):.3g}", quality(results, run.scene)]
                 for run in [Run("dice-3d")] if results.has(run)])


def print_threads(results: Results) -> None:
    print_table("Two threads", ["Scene", "Speed against one thread"],
                [[run.scene, f"{results.get(Run(run.scene)) / results.get(run):.2f} ×"]
                 for run in results.samples if run.threads == 2])


def print_sizes(results: Results) -> None:
    def row(run: Run) -> list[str]:
        bodies, ms = results.get(run, "bodies"), results.get(run)
        return [run.scene, f"{bodies:,.0f}", f"{ms:.3g}", f"{1e3 * ms / bodies:.2g}",
                f"{results.get(run, 'bytes') / bodies:,.0f}"]

    scenes = ["small-3d", *GROWTH, "pyramid-3d", "awake-3d", "asleep-3d"]
    print_table("Size", ["Scene", "Bodies", "ms a tick", "µs a body", "Heap bytes a body"],
                [row(Run(scene)) for scene in scenes if results.has(Run(scene))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the directory of the bench_* programs")
    parser.add_argument("scenes", nargs="*", help="only these")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    options = parser.parse_intermixed_args()

    results = Results()
    for round_index in range(options.rounds):
        print(f"round {round_index + 1} of {options.rounds}", file=sys.stderr)
        for run in all_runs():
            if not options.scenes or run.scene in options.scenes:
                results.measure(options.programs, run)
    for section in (print_peers, print_dimensions, print_tenfold, print_levels, print_threads,
                    print_sizes):
        section(results)
    if options.plot:
        options.plot.write_text(ratio_plot(
            "Speed against Box2D 3 (2D) and Box3D (3D), on one thread",
            {scene: results.lead(scene, fastest_peer(scene)) for scene in STANDARD + VARIED
             if results.has(Run(scene, fastest_peer(scene)))}))


if __name__ == "__main__":
    main()
