#!/usr/bin/env python3
"""How labelmesh copes with stragglers, uses more machines, and how long its other commands take."""

import argparse
import itertools
import json
import math
import os
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import datasets
import numpy as np
from shapes import CASES
from trial import SINGLE_ROWS, Trial


def stopped_client(trial: Trial) -> None:
    """Whole runs, with a client stopped from the end of the graph stage to the end of propagation, and without."""

    def run(stop: bool) -> float:
        start = time.perf_counter()
        process = subprocess.Popen(
            [trial.program, "run", trial.file], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        assert process.stderr
        for line in process.stderr:
            if stop and b"completion took" in line:
                pid = next(e["pid"] for e in trial.events("node") if e["name"] == "site2" and e["pid"])
            if stop and (b"graph took" in line or b"propagation took" in line):
                os.kill(pid, signal.SIGSTOP if b"graph" in line else signal.SIGCONT)
        if process.wait():
            raise RuntimeError("the run failed")
        return time.perf_counter() - start

    calm, stopped = [], []
    for _ in range(5):
        calm.append(run(False))
        labels = trial.column("label")
        stopped.append(run(True))
    a, b, same = statistics.median(calm), statistics.median(stopped), np.mean(labels == trial.column("label"))
    print(f"undisturbed {a:.2f} s, one client stopped {b:.2f} s: {b / a:.2f}x, with {100 * same:.3f}% equal labels")


def with_pinned_workers(trial: Trial, worker_lines: Sequence[str], tables: str = "") -> None:
    """Runs the job with a worker for each of these lines. Each is pinned to a core, in turn."""
    entries = (
        f'[[client]]\nname = "w{w}"\nstart = "manual"\nthreads = 1\n{line}\n' for w, line in enumerate(worker_lines)
    )
    trial.configure(tables + "".join(entries))
    subprocess.run([trial.program, "provision", trial.file], check=True, stdout=subprocess.DEVNULL)
    node = [str(trial.program), "node", str(trial.file)]
    workers = [
        subprocess.Popen(["taskset", "-c", str(core), *node, f"w{w}"], stderr=subprocess.DEVNULL)
        for w, core in zip(range(len(worker_lines)), itertools.cycle(sorted(os.sched_getaffinity(0))))
    ]
    trial.run(allowed=[0, 1] if "max_rounds" in tables else [0])
    for worker in workers:
        worker.wait()


def shared_search(trial: Trial) -> None:
    """The neighbour search on one worker and on two."""

    def search_seconds(count: int) -> float:
        with_pinned_workers(trial, [""] * count)
        return float(trial.summary()["graph"]["search_seconds"])

    one, two = np.median([[search_seconds(1), search_seconds(2)] for _ in range(5)], axis=0)
    print(f"search of {len(trial.rows):,} rows: one worker {one:.2f} s, two {two:.2f} s: {one / two:.2f}x")


def slow_worker(trial: Trial) -> None:
    """Rounds on a dense graph with a worker of half the speed, before and after its share is sized to that."""
    tables = '[graph]\nkind = "dense"\n[propagation]\nsolver = "descent"\ntolerance = 0\nmax_rounds = 100\n'
    # Four workers are all slowed down, so that they do not wait for each other's cores.
    for count, usual in ((2, 1), (4, 4)):
        with_pinned_workers(trial, [f"slowdown = {2 * usual}", *[f"slowdown = {usual}"] * (count - 1)], tables)
        encodings = [event for event in trial.events("encoded") if event["n"] == count]
        for encoding, end in zip(encodings, [*(later["time"] for later in encodings[1:]), math.inf], strict=True):
            rounds = [event for event in trial.events("round") if encoding["time"] < event["time"] < end][1:]
            counted = statistics.mean(any(reply["node"] == "w0" for reply in event["first"]) for event in rounds)
            print(
                f"k = {encoding['k']} of {count}, rows {[holder['rows'] for holder in encoding['holders']]}: "
                f"{len(rounds)} rounds of {1000 * statistics.median(event['seconds'] for event in rounds):.1f} ms, "
                f"and the slow worker's reply counted in {counted:.0%}"
            )


def planned_k(trial: Trial) -> None:
    """The k that plan picks under shifted exponential delays, beside the measured round time of every k."""
    faults = '[faults]\ndelay_shift = "100ms"\ndelay_mean = "100ms"\n'
    trial.configure(faults)
    plan = json.loads(subprocess.check_output([trial.program, "plan", "--json", trial.file], stderr=subprocess.DEVNULL))
    measured = {}
    for k in range(3, len(trial.names) + 1):
        trial.configure(
            f'{faults}[coding]\nk = {k}\n[propagation]\nsolver = "descent"\ntolerance = 0\nmax_rounds = 100\n'
        )
        trial.run(allowed=[1])
        measured[k] = 1000 * statistics.mean(event["seconds"] for event in trial.events("round")[1:])
    k, best = plan["coding"]["k"], min(measured.values())
    print("round, ms:", ", ".join(f"k={k} {ms:.1f}" for k, ms in measured.items()))
    print(f"k* = {plan['round_trips']['k_star']}; the planned k = {k} takes {measured[k] / best:.3f}x the best")


def other_commands(program: Path, data: Path, folder: Path) -> None:
    """Each command on a small and a large table."""
    pixels, classes = datasets.load("mnist", data)
    for rows in (1000, 70000):
        here = folder / str(rows)
        here.mkdir()
        header = ",".join(["label", *(f"p{i}" for i in range(784))])
        np.savetxt(here / "all.csv", np.c_[classes, pixels][:rows], "%d", ",", header=header, comments="")
        cells = []
        for command in (
            "split all.csv --output t",
            "init --force t/site*.csv",
            "check cluster.toml",
            "release cluster.toml site1 --output release",
            "plan cluster.toml",
            "run cluster.toml",
            "train cluster.toml",
            "predict $(ls out/*/model.json | head -1) all.csv",
        ):
            start = time.perf_counter()
            subprocess.run(["bash", "-c", f'"$0" {command}', program], cwd=here, check=True, capture_output=True)
            cells.append(f"{command.split()[0]} {time.perf_counter() - start:.2f} s")
        print(f"{rows:,} x 784 as CSV:", ", ".join(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help="of stopped, workers, slow, k, commands; all by default")
    options = parser.parse_args()
    program = options.program.resolve()

    def small(folder: Path) -> Trial:
        rows, truth, given, _ = (array[:3000] for array in CASES["mnist01"](options.data))
        return Trial(program, folder, rows, truth, given, datasets.deal(3000, 10), SINGLE_ROWS)

    parts: dict[str, Callable[[Path], None]] = {
        "stopped": lambda folder: stopped_client(Trial(program, folder, *CASES["mnist"](options.data))),
        "workers": lambda folder: shared_search(Trial(program, folder, *CASES["mnist1m"](options.data), SINGLE_ROWS)),
        "slow": lambda folder: slow_worker(Trial(program, folder, *CASES["mnist01"](options.data), SINGLE_ROWS)),
        "k": lambda folder: planned_k(small(folder)),
        "commands": lambda folder: other_commands(program, options.data, folder),
    }
    for name in options.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
