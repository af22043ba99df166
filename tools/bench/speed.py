#!/usr/bin/env python3
"""Times whole runs of labelmesh and the pooled peer in turn, and sets each stage beside this machine's limit.

It needs numpy, scipy and faiss. datasets.py describes the data folder.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import machine
import numpy as np
from datasets import HIDDEN
from shapes import CASES
from trial import SINGLE_ROWS, Trial

PEER = [sys.executable, str(Path(__file__).with_name("peer.py"))]


def compare(name: str, trial: Trial, repeats: int) -> tuple[str, dict]:
    """The case's row of the table, and the summary of its median run."""
    np.save(trial.folder / "rows.npy", trial.rows)
    np.save(trial.folder / "given.npy", trial.given)
    memory = machine.peak_memory([trial.program, "run", trial.file])
    peer_memory = machine.peak_memory([*PEER, trial.folder])
    ours, again, theirs = [], [], []
    for _ in range(repeats):
        trial.forget_groups()
        ours.append((trial.run(), trial.summary()))
        again.append(trial.run())
        theirs.append(float(subprocess.check_output([*PEER, trial.folder], stderr=subprocess.DEVNULL)))
    seconds, summary = sorted(ours, key=lambda run: run[0])[repeats // 2]
    peer_seconds = statistics.median(theirs)
    peer_accuracy = np.mean((np.load(trial.folder / "peer.npy") == trial.truth)[trial.given == HIDDEN])
    cells = [
        name,
        "{:,} x {:,}".format(*trial.rows.shape),
        f"{seconds:.2f} / {peer_seconds:.2f}",
        f"{peer_seconds / seconds:.1f}x",
        f"{statistics.median(again):.2f}",
        f"{100 * trial.accuracy():.1f} / {100 * peer_accuracy:.1f}",
        f"{memory / 1e9:.2f} / {peer_memory / 1e9:.2f}",
        str(summary["rounds"]),
        f"{sum(summary['bytes'].values()) / 1e6:,.0f}",
    ]
    return f"| {' | '.join(cells)} |", {**summary, "columns": trial.rows.shape[1], "whole": seconds}


def stage_rows(name: str, run: dict, multiply: float, memory: float, link: float) -> list[str]:
    """Each stage beside the least time that its main work could take."""
    seconds, graph, coding = run["seconds"], run["graph"], run["coding"]
    copies = coding["n"] - coding["k"] + 1
    # Many classes are solved a few at a time.
    columns = min(len(run["classes"]), 16 * max(1, 100_000 // graph["nodes"]))
    # A round reads each edge of each copy in both directions, and the solver passes over its matrices a dozen times.
    swept = run["rounds"] * (copies * 2 * graph["edges"] * 8 + 12 * graph["nodes"] * columns * 4)
    limits = {
        "completion": ("projecting the rows", 2 * run["rows"] * run["columns"] * run["rank"] / multiply),
        # In 16 bits, an instruction does twice the operations of one in single precision.
        "graph": ("the distances compared", graph["nodes"] * graph["compared"] * run["rank"] / multiply),
        "propagation": ("memory and link", swept / memory + sum(run["bytes"].values()) / link),
    }
    rows = [
        f"| {name} | {stage} | {seconds[stage]:.3f} | {least:.3f} | {by} |" for stage, (by, least) in limits.items()
    ]
    rest = run["whole"] - sum(seconds[stage] for stage in limits)
    return [*rows, f"| {name} | start, delivery, report, exit | {rest:.3f} | | |"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}; all by default")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--single-rows", action="store_true", help="with min_group = 1")
    options = parser.parse_args()

    multiply, memory, link = machine.multiply_rate(), machine.memory_bandwidth(), machine.link_speed()
    print(f"{machine.CORES} cores: {multiply / 1e9:.0f} GFlop/s, memory {memory / 1e9:.0f} GB/s, ", end="")
    print(f"local socket {link / 1e9:.1f} GB/s. Pairs are labelmesh / peer.\n")
    print("| case | size | seconds | lead | again, s | accuracy, % | memory, GB | rounds | sent, MB |")
    print("| --- " * 9 + "|")
    stages = []
    privacy = SINGLE_ROWS if options.single_rows else ""
    for name in options.cases or CASES:
        with tempfile.TemporaryDirectory() as folder:
            trial = Trial(options.program.resolve(), Path(folder), *CASES[name](options.data), privacy)
            row, summary = compare(name, trial, options.repeats)
        print(row, flush=True)
        stages += stage_rows(name, summary, multiply, memory, link)
    # With groups, the sites' own work overlaps the stages, which then have no limits of their own.
    if not options.single_rows:
        return
    print("\n| case | stage | seconds | limit | set by |\n" + "| --- " * 5 + "|")
    print("\n".join(stages))


if __name__ == "__main__":
    main()
