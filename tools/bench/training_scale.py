#!/usr/bin/env python3
"""Measures how the CPU time of labelmesh train grows with the classes and the sites. docs/training.md quotes it."""

import argparse
import itertools
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from trial import Trial


@dataclass(frozen=True)
class Shape:
    sites: int
    classes: int
    rows: int
    columns: int


# More classes divide the same rows. More sites bring their own.
SERIES = {
    "classes": [Shape(4, classes, 20_000, 32) for classes in (10, 100, 1000)],
    "sites": [Shape(sites, 3, 1000 * sites, 8) for sites in (25, 256)],
    "small-sites": [Shape(sites, 3, 200 * sites, 8) for sites in (25, 256)],
}


def lay_out(program: Path, folder: Path, shape: Shape, seed: int) -> Trial:
    """Each class is a Gaussian cloud about a random centre. Every row has its label, and lies at a random site."""
    random = np.random.default_rng(seed)
    truth = np.arange(shape.rows) % shape.classes
    centres = random.normal(size=(shape.classes, shape.columns))
    rows = (centres[truth] + 0.5 * random.normal(size=(shape.rows, shape.columns))).astype("f4")
    return Trial(program, folder, rows, truth, truth, random.permutation(shape.rows) % shape.sites)


def train(trial: Trial) -> tuple[float, float]:
    """The CPU seconds of all processes, and the most seconds between two lines of the log."""
    before = sum(os.times()[2:4])
    lines, times = [], [time.monotonic()]
    command = [str(trial.program), "train", str(trial.file)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        for line in run.stderr or ():
            lines.append(line.decode())
            times.append(time.monotonic())
    if run.returncode != 0:
        raise RuntimeError("".join(lines[-10:]))
    return sum(os.times()[2:4]) - before, max(b - a for a, b in itertools.pairwise(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("series", choices=SERIES)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print("| sites | classes | CPU | times the line above | rounds | held out, right | restarts | longest silence |")
    print("| --- " * 8 + "|")
    earlier = 0.0
    for shape in SERIES[arguments.series]:
        with tempfile.TemporaryDirectory() as folder:
            trial = lay_out(arguments.program.resolve(), Path(folder), shape, arguments.seed)
            cpu, silence = train(trial)
            summary = trial.summary()
        growth = f"{cpu / earlier:.1f}" if earlier else ""
        right = f"{summary['estimate']['accuracy']:.1%}" if "estimate" in summary else "none"
        print(
            f"| {shape.sites} | {shape.classes:,} | {cpu:.1f} s | {growth} | {summary['rounds']} | {right} "
            f"| {summary['restarts']} | {silence:.1f} s |",
            flush=True,
        )
        earlier = cpu


if __name__ == "__main__":
    main()
