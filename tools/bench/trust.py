#!/usr/bin/env python3
"""Measures the decision rule, the accuracy estimate, the confidence and the review lists."""

import argparse
import csv
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from datasets import HIDDEN, deal, keep_labels, load
from trial import SINGLE_ROWS, Trial

SETS = ("mnist", "fashion")
ASKED = 50


@dataclass
class Bench:
    program: Path
    data: Path
    folder: Path
    seeds: range
    method: str
    privacy: str

    def run(self, rows: np.ndarray, truth: np.ndarray, given: np.ndarray, seed: int, more: str = "") -> Trial:
        trial = Trial(self.program, self.folder, rows, truth, given, deal(len(truth), seed=seed), self.privacy)
        trial.configure(f'[propagation]\nmethod = "{self.method}"\n{more}\n')
        trial.run()
        return trial


def with_labels(truth: np.ndarray, given: np.ndarray, rows: np.ndarray) -> np.ndarray:
    more = given.copy()
    more[rows] = truth[rows]
    return more


def at_random(truth: np.ndarray, given: np.ndarray, count: int, seed: int) -> np.ndarray:
    rows = np.random.default_rng([seed, 2]).choice(np.flatnonzero(given == HIDDEN), count, replace=False)
    return with_labels(truth, given, rows)


def unevenly(truth: np.ndarray, seed: int) -> np.ndarray:
    """From 3 labels to 40, whatever a class's size."""
    random = np.random.default_rng(seed)
    counts = random.permutation(np.geomspace(3, 40, truth.max() + 1).round().astype(int))
    rows = [random.choice(np.flatnonzero(truth == c), count, replace=False) for c, count in enumerate(counts)]
    return with_labels(truth, np.full(len(truth), HIDDEN), np.concatenate(rows))


def review(trial: Trial, reason: str) -> np.ndarray:
    """The rows that the sites' review lists name for this reason, by rank."""
    ranked = []
    for s, site in enumerate(trial.names):
        with (trial.folder / "out" / site / "labels.csv").open(newline="") as file:
            ids = [line["id"] for line in csv.DictReader(file)]
        row_of = dict(zip(ids, np.flatnonzero(trial.site == s), strict=True))
        with (trial.folder / "out" / site / "review.csv").open(newline="") as file:
            lines = [line for line in csv.DictReader(file) if line["reason"] == reason]
        ranked += [(int(line["rank"]), row_of[line["id"]]) for line in lines]
    return np.array([row for _, row in sorted(ranked)], dtype=int)


def calibration_error(trial: Trial) -> float:
    """The gap between confidence and accuracy, averaged over 15 equally wide bins by their size."""
    hidden = trial.given == HIDDEN
    confidence = trial.column("confidence")[hidden]
    right = (trial.column("label") == trial.truth)[hidden]
    gaps = np.bincount(np.minimum(15 * confidence, 14).astype(int), confidence - right)
    return float(np.abs(gaps).sum() / hidden.sum())


Draw = Callable[[np.ndarray, int], np.ndarray]


def balances(data: Path) -> Iterator[tuple[str, np.ndarray, np.ndarray, Draw]]:
    def each(count: int) -> Draw:
        return lambda truth, seed: keep_labels(truth, count, seed)

    def random_draw(truth: np.ndarray, seed: int) -> np.ndarray:
        return at_random(truth, keep_labels(truth, 1, seed), 100 - truth.max() - 1, seed)

    for name, common, rare in (("mnist", 4, 9), ("fashion", 2, 6)):
        rows, truth = load(name, data)
        yield f"{name}, equal classes, 1 label each", rows[:15000], truth[:15000], each(1)
        yield f"{name}, equal classes, 3 to 40 labels each", rows[:15000], truth[:15000], unevenly
        kept = np.concatenate([np.flatnonzero(truth == c)[: round(5000 * 0.65**c)] for c in range(10)])
        yield f"{name}, classes of 5,000 to 100 rows, 15 labels each", rows[kept], truth[kept], each(15)
        kept = np.concatenate([np.flatnonzero(truth == common)[:6000], np.flatnonzero(truth == rare)[:300]])
        for how, draw in (("50 labels each", each(50)), ("100 labels at random", random_draw)):
            yield f"{name}, a 5% class, {how}", rows[kept], (truth[kept] == rare).astype(np.int64), draw


def rule(bench: Bench) -> None:
    """Accuracy across class balances, without and with the true shares."""
    for name, rows, truth, draw in balances(bench.data):
        shares = ", ".join(f'"{c}" = {size}' for c, size in enumerate(np.bincount(truth)))
        found, stated = (
            np.mean([bench.run(rows, truth, draw(truth, seed), seed, more).accuracy() for seed in bench.seeds])
            for more in ("", f"class_shares = {{ {shares} }}")
        )
        print(f"{name:56} {found:.1%}, with stated shares {stated:.1%}", flush=True)


def estimate(bench: Bench) -> None:
    """How well the estimate and the confidence match the truth."""
    for name in SETS:
        rows, truth = load(name, bench.data)
        results = []
        for seed in bench.seeds:
            trial = bench.run(rows, truth, keep_labels(truth, 10, seed), seed)
            accuracy, said = trial.accuracy(), trial.summary()["estimate"]
            covered = said["low"] <= accuracy <= said["high"]
            results.append((accuracy, said["accuracy"], said["high"] - said["low"], covered, calibration_error(trial)))
        accuracy, estimated, width, coverage, error = np.mean(results, 0)
        print(
            f"{name}: accuracy {accuracy:.1%} (first draw {results[0][0]:.2%}), estimate {estimated:.1%}, "
            f"interval {width:.1%} wide, covers in {coverage:.0%} of draws; "
            f"calibration error {error:.3f}, worst {max(result[4] for result in results):.3f}",
            flush=True,
        )


def worth(bench: Bench) -> None:
    """What labelling the first rows of the review lists gains, beside as many at random."""
    for name in SETS:
        rows, truth = load(name, bench.data)
        gains = []
        for seed in bench.seeds:
            given = keep_labels(truth, 10, seed)
            trial = bench.run(rows, truth, given, seed)
            before = trial.accuracy()
            asked = review(trial, "label next")[:ASKED]
            choices = with_labels(truth, given, asked), at_random(truth, given, ASKED, seed)
            gains.append([100 * (bench.run(rows, truth, more, seed).accuracy() - before) for more in choices])
        listed, random = np.mean(gains, 0)
        wins = sum(ours > theirs for ours, theirs in gains)
        print(f"{name}: listed rows gain {listed:.2f} points, random {random:.2f}; ahead {wins} times in {len(gains)}")


def suspects(bench: Bench) -> None:
    """How many of 5 wrong labels among 100 are listed, and how many right ones with them."""
    for name in SETS:
        rows, truth = load(name, bench.data)
        counts = []
        for seed in bench.seeds:
            given, random = keep_labels(truth, 10, seed), np.random.default_rng([seed, 3])
            wrong = random.choice(np.flatnonzero(given != HIDDEN), 5, replace=False)
            given[wrong] = (given[wrong] + random.integers(1, 10, 5)) % 10
            caught = np.isin(review(bench.run(rows, truth, given, seed), "check label"), wrong)
            counts.append((caught.sum(), (~caught).sum()))
        found, false = np.mean(counts, 0)
        print(f"{name}: {found:.1f} of 5 wrong labels listed, and {false:.1f} of 95 right ones", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (rule, estimate, worth, suspects)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds mnist/")
    parser.add_argument("program", type=Path)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--method", default="harmonic")
    parser.add_argument("--single-rows", action="store_true", help="with min_group = 1")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.draws)
    with tempfile.TemporaryDirectory() as folder:
        privacy = SINGLE_ROWS if arguments.single_rows else ""
        bench = Bench(arguments.program.resolve(), arguments.data, Path(folder), seeds, arguments.method, privacy)
        parts[arguments.part](bench)


if __name__ == "__main__":
    main()
