#!/usr/bin/env python3
"""A study over time: how soon new labels reach the results, and what the review page's choice of rows is worth.

datasets.py describes the data folder. The heart hospitals' files lie in its tabular/.
"""

import argparse
import csv
import json
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import datasets
import numpy as np
from datasets import HIDDEN
from trial import Trial

HOSPITALS = ("cleveland", "hungarian", "switzerland", "va")
ROUNDS = 5
ANSWERS = 20


def image_trial(program: Path, folder: Path, images: tuple[np.ndarray, np.ndarray], seed: int) -> Trial:
    rows, truth = images
    return Trial(program, folder, rows, truth, datasets.keep_labels(truth, 10, seed), datasets.deal(len(rows), 5, seed))


def heart_trial(program: Path, folder: Path, data: Path, seed: int) -> Trial:
    """The hospitals' own tables, with 40 labels drawn at random."""
    tables = [list(csv.reader((data / "tabular" / f"heart_{name}.csv").read_text().splitlines())) for name in HOSPITALS]
    truth = np.array([int(float(row[-1]) > 0) for table in tables for row in table[1:]])
    given = np.where(np.random.default_rng(seed).permutation(len(truth)) < 40, truth, HIDDEN)
    site = np.repeat(np.arange(len(tables)), [len(table) - 1 for table in tables])
    trial = Trial(program, folder, truth, truth, given, site)
    for name, table in zip(trial.names, tables, strict=True):
        (folder / f"{name}.csv").write_text("".join(",".join(row[:-1]) + "\n" for row in table))
    trial.file.write_text(re.sub(r"(site\d+)\.npy", r"\1.csv", trial.file.read_text()))
    return trial


def tell(trial: Trial, *commands: str) -> None:
    options = [word for command in commands for word in ("-c", command)]
    subprocess.run([trial.program, "monitor", trial.file, "--timeout", "60", *options], check=True, capture_output=True)


@contextmanager
def standing(trial: Trial) -> Iterator[None]:
    command = [str(trial.program), "run", str(trial.file), "--stay"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as launcher:
        try:
            tell(trial, "wait")
            yield
        finally:
            launcher.terminate()


def label_at_random(trial: Trial, count: int, random: np.random.Generator) -> None:
    rows = random.choice(np.flatnonzero(trial.given == HIDDEN), count, replace=False)
    trial.given[rows] = trial.truth[rows]
    for s, name in enumerate(trial.names):
        np.save(trial.folder / f"{name}.labels.npy", trial.given[trial.site == s])


class Page:
    """One site's review page, answered with the truth."""

    def __init__(self, trial: Trial, site: int, stack: ExitStack) -> None:
        self.trial, self.rows = trial, np.flatnonzero(trial.site == site)
        command = [str(trial.program), "review", str(trial.file), trial.names[site]]
        process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(process.kill)
        assert process.stdout
        self.address = process.stdout.readline().split()[1]

    def call(self, action: str, **fields: object) -> str:
        with urlopen(self.address.replace("/?", f"/{action}?"), urlencode(fields).encode() or None) as reply:
            return str(json.load(reply)["question"])

    def answer(self) -> None:
        ticket, number = re.findall(r'data-ticket="(\w+)".*?id=row>(\d+)', self.call("state"), re.DOTALL)[0]
        row = self.rows[int(number) - 1]
        self.trial.given[row] = self.trial.truth[row]
        self.call("label", ticket=ticket, label=self.trial.truth[row])


def time_updates(make: Callable[[int], Trial], draws: int) -> None:
    print("first run, s | 10 new labels, s | accuracy then | a fresh run's")
    shares = []
    for seed in range(draws):
        trial = make(seed)
        first = trial.run()
        with standing(trial):
            label_at_random(trial, 10, np.random.default_rng(seed))
            tell(trial, "start")
            time.sleep(3 * first)
            # From the start of the job to its end, when every site has written its results.
            update, accuracy = trial.events("finished")[0]["time"] - trial.events("start")[0]["time"], trial.accuracy()
        trial.forget_groups()
        trial.run()
        shares.append(update / first)
        print(f"{first:.3f} | {update:.3f} | {100 * accuracy:.2f} | {100 * trial.accuracy():.2f}")
    print(f"the median update takes {statistics.median(shares):.2f} of a first run")


def study(trial: Trial, seed: int, by_page: bool) -> tuple[float, float, bool]:
    """The accuracy at the start and at the end, and whether the last estimate's interval covers it."""
    random = np.random.default_rng(seed)
    with standing(trial), ExitStack() as stack:
        first = trial.accuracy()
        pages = [Page(trial, site, stack) for site in range(len(trial.names) * by_page)]
        for _ in range(ROUNDS):
            if by_page:
                for site in random.choice(trial.site, ANSWERS):
                    pages[site].answer()
            else:
                label_at_random(trial, ANSWERS, random)
            tell(trial, "start", "wait")
    estimate = trial.summary()["estimate"]
    return first, trial.accuracy(), estimate["low"] <= trial.accuracy() <= estimate["high"]


def compare_choices(make: Callable[[int], Trial], seeds: range) -> None:
    page, chance = (np.array([study(make(seed), seed, by_page) for seed in seeds]) for by_page in (True, False))
    gain = 100 * (page[:, 1] - chance[:, 1])
    print(f"at the start {100 * page[:, 0].mean():.2f}%")
    for name, runs in (("the page's rows", page), ("random rows", chance)):
        print(f"{name}: {100 * runs[:, 1].mean():.2f}%, covered in {runs[:, 2].sum():.0f} of {len(seeds)}")
    print(f"gain {gain.mean():.2f} +- {gain.std(ddof=1) / np.sqrt(len(gain)):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("measure", choices=("updates", "choices"))
    parser.add_argument("set", choices=("mnist", "fashion", "heart"))
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    images = None if options.set == "heart" else datasets.load(options.set, options.data)
    with tempfile.TemporaryDirectory() as work:

        def make(seed: int) -> Trial:
            place = options.program.resolve(), Path(work)
            return image_trial(*place, images, seed) if images else heart_trial(*place, options.data, seed)

        if options.measure == "updates":
            time_updates(make, options.draws)
        else:
            compare_choices(make, range(options.first_seed, options.first_seed + options.draws))


if __name__ == "__main__":
    main()
