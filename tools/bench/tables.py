#!/usr/bin/env python3
"""Accuracy on public tables with default settings, and the speed of reading: tables.py LABELMESH FOLDER.

FOLDER holds the files that docs/data.md lists. Exits 1 if a figure misses its goal.
"""

import csv
import json
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

DRAWS = range(1, 6)
HOSPITALS = ("cleveland", "hungarian", "switzerland", "va")


def read(file: Path) -> list[list[str]]:
    with file.open(newline="") as text:
        return list(csv.reader(text))


def write(file: Path, rows: list[list[str]]) -> None:
    with file.open("w", newline="") as text:
        csv.writer(text).writerows(rows)


class Bench:
    def __init__(self, program: Path, data: Path, work: Path) -> None:
        self.program, self.data, self.work = program, data, work
        self.min_group = 1

    def call(self, *arguments: object) -> str:
        command = [str(self.program), *map(str, arguments)]
        return subprocess.run(command, cwd=self.work, check=True, capture_output=True, text=True).stdout

    def run(self, file: str) -> None:
        """A first run, under this bench's min_group."""
        cluster = self.work / file
        for name in ("site-groups", "out"):
            shutil.rmtree(cluster.parent / name, ignore_errors=True)
        cluster.write_text(f"{cluster.read_text()}\n[privacy]\nmin_group = {self.min_group}\n")
        self.call("run", file)

    def trial(self, file: Path, seed: int, *options: object) -> float:
        self.call("split", file, "--force", "--seed", seed, *options)
        self.run("trial/cluster.toml")
        return float(json.loads(self.call("score", "trial", "--json"))["accuracy"])

    def heart(self, seed: int) -> float:
        """The hospitals' own files, with `num` reduced to healthy or not, through init and run."""
        tables = {name: read(self.data / f"heart_{name}.csv") for name in HOSPITALS}
        rows = [row for table in tables.values() for row in table[1:]]
        truth = ["healthy" if float(row[-1]) == 0 else "ill" for row in rows]
        draw = random.Random(seed)
        kept = {i for c in sorted(set(truth)) for i in draw.sample([i for i, t in enumerate(truth) if t == c], 20)}
        for i, row in enumerate(rows):
            row[-1] = truth[i] if i in kept else ""
        for name, table in tables.items():
            write(self.work / f"{name}.csv", table)
        self.call("init", "--force", *(f"{name}.csv" for name in HOSPITALS))
        self.run("cluster.toml")
        found = [row[1] for name in HOSPITALS for row in read(self.work / "out" / name / "labels.csv")[1:]]
        return statistics.mean(found[i] == truth[i] for i in range(len(rows)) if i not in kept)

    def travel(self, seed: int) -> float:
        return self.trial(self.data / "tmd_5s_full.csv", seed, "--by", "user", "--labels", 40)

    def wdbc(self, seed: int) -> float:
        return self.trial(self.data / "wdbc.csv", seed, "--labels", 10)

    def digits(self) -> list[list[str]]:
        return read(self.data / "optdigits_train.csv") + read(self.data / "optdigits_test.csv")[1:]

    def optdigits(self, seed: int) -> float:
        write(self.work / "digits.csv", self.digits())
        return self.trial(self.work / "digits.csv", seed, "--labels", 5)

    def small_job_seconds(self) -> float:
        """The median wall time of a run on 1,000 rows at five sites."""
        write(self.work / "small.csv", self.digits()[:1001])
        self.call("split", "small.csv", "--force")
        seconds = []
        for _ in range(9):
            start = time.perf_counter()
            self.call("run", "trial/cluster.toml")
            seconds.append(time.perf_counter() - start)
        return statistics.median(seconds)

    def megabytes_per_second(self) -> float:
        """70,000 x 784 pixels, four in five of them 0. All of init's CPU time counts, and it reads the file twice."""
        draw, file = random.Random(1), self.work / "pixels.csv"
        images = [",".join(str(draw.randrange(256) * (draw.random() < 0.2)) for _ in range(784)) for _ in range(1000)]
        with file.open("w") as text:
            text.write("".join(f"p{j}," for j in range(784)) + "label\n")
            text.writelines(f"{draw.choice(images)},{i % 10 if i < 100 else ''}\n" for i in range(70_000))
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        self.call("init", "--force", file)
        return 2 * file.stat().st_size / 1e6 / (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def main(program: str, data: str) -> int:
    met = []
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(Path(program).resolve(), Path(data).resolve(), Path(work))
        goals: list[tuple[Callable[[int], float], float]]
        goals = [(bench.heart, 76), (bench.travel, 85), (bench.wdbc, 93), (bench.optdigits, 96.5)]
        for case, goal in goals:
            bench.min_group = 5
            by_default = statistics.mean(100 * case(seed) for seed in DRAWS)
            bench.min_group = 1
            scores = [100 * case(seed) for seed in DRAWS]
            mean = statistics.mean(scores)
            print(f"{case.__name__:10} {by_default:.1f}% by default; with min_group = 1, ", end="")
            print(f"{mean:.1f}% (from {min(scores):.1f} to {max(scores):.1f}), goal {goal}%")
            met.append(mean >= goal)
        seconds, speed = bench.small_job_seconds(), bench.megabytes_per_second()
        print(f"small job  {seconds:.3f} s, goal 0.3 s\nreading    {speed:.0f} MB/s, goal 100 MB/s")
    return int(not (all(met) and seconds < 0.3 and speed >= 100))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
