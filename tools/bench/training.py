#!/usr/bin/env python3
"""Measures labelmesh train with default steps, beside pooled training. docs/training.md quotes its output."""

import argparse
import csv
import io
import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import datasets
import numpy as np
from matplotlib.figure import Figure
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.neural_network import MLPClassifier, MLPRegressor
from trial import SINGLE_ROWS, Trial

ROW_GRADIENTS = 'gradients = "rows"'
GEOMETRY = f'{SINGLE_ROWS}\nsites_see = "geometry"'


@dataclass
class Task:
    x: np.ndarray
    y: np.ndarray
    test_x: np.ndarray
    test_y: np.ndarray
    regression: bool

    def error(self, predicted: np.ndarray) -> float:
        """The share that is wrong, or the mean squared error as a share of the target's variance."""
        if self.regression:
            return float(np.mean((predicted - self.test_y) ** 2) / self.test_y.var())
        return float(np.mean(predicted != self.test_y))

    def standardised(self) -> tuple[np.ndarray, np.ndarray]:
        mean, deviation = self.x.mean(0), self.x.std(0)
        return (self.x - mean) / deviation, (self.test_x - mean) / deviation


def load_table(data: Path, name: str, seed: int) -> Task:
    """Keeps a random fifth for the test."""
    with open(data / "tabular" / f"{name}.csv", newline="") as file:
        cells = np.array(list(csv.reader(file, delimiter=";" if "wine" in name else ","))[1:])
    regression = name in ("kin8nm", "winequality-red")
    if name == "wdbc":
        x, y = cells[:, 2:].astype(float), (cells[:, 1] == "M").astype(int)
    else:
        x, y = cells[:, :-1].astype(float), cells[:, -1].astype(float if regression else int)
    train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [len(y) * 4 // 5])
    return Task(x[train], y[train], x[test], y[test], regression)


def load_mnist(data: Path) -> Task:
    x, y = datasets.load("mnist", data)
    return Task(x[:60000], y[:60000], x[60000:], y[60000:], False)


class Cluster(Trial):
    """A task laid out over sites in a temporary folder."""

    def __init__(
        self,
        program: Path,
        task: Task,
        sites: int,
        given: np.ndarray | None = None,
        by_class: bool = False,
        privacy: str = ROW_GRADIENTS,
    ) -> None:
        self.task, self._owner = task, tempfile.TemporaryDirectory()
        site = datasets.deal(len(task.y), sites)
        if by_class:
            site = np.where(np.random.default_rng(2).random(len(site)) < 0.9, task.y % sites, site)
        labels = task.y if given is None else given
        super().__init__(program, Path(self._owner.name), task.x, task.y, labels, site, privacy)
        np.save(self.folder / "test.npy", task.test_x)
        np.save(self.folder / "test.labels.npy", task.test_y)

    def set_keys(self, keys: str) -> None:
        self.configure(f'[job]\ntask = "{"regression" if self.task.regression else "classification"}"\n[train]\n{keys}')

    def train(self, keys: str = "", allowed: tuple[int, ...] = (0,)) -> float:
        self.set_keys(keys)
        before = sum(os.times()[2:4])
        seconds = self.run("train", allowed)
        self.cpu = sum(os.times()[2:4]) - before
        return seconds

    def test_error(self) -> float:
        command = [str(self.program), "predict", "out/site0/model.json", "test.npy"]
        text = subprocess.check_output(command, cwd=self.folder, text=True)
        return self.task.error(np.array([float(row["label"]) for row in csv.DictReader(io.StringIO(text))]))


def kin8nm(args: argparse.Namespace) -> None:
    task = load_table(args.data, "kin8nm", 0)
    cluster = Cluster(args.program, task, 10)
    seconds = cluster.train("hidden = [12]\nrounds = 300")
    print(f"kin8nm: {cluster.test_error():.3f} after {cluster.summary()['rounds']} rounds")
    print(f"  {seconds:.2f} s, {cluster.cpu:.1f} s of CPU")

    def curve(name: str, keys: str) -> np.ndarray:
        traced = Cluster(args.program, task, 10)
        traced.train(f'hidden = [12]\ntest = "test.npy"\ntest_labels = "test.labels.npy"\n{keys}', (0, 1))
        rounds = [event for event in traced.events("round") if "test_error" in event]
        rows = np.array([[e["round"], e["objective"], e["test_error"] / task.test_y.var()] for e in rounds])
        print(f"  {name:26} first at 0.17: round {first(rows, 0.17):g}; at 0.13: round {first(rows, 0.13):g}")
        return rows

    def first(rows: np.ndarray, error: float) -> float:
        return float(np.min(rows[rows[:, 2] <= error, 0], initial=np.inf))

    long = "rounds = 600\ntolerance = 0\n"
    curves = {
        "NEXT, partial": curve("NEXT, partial", ""),
        "NEXT, full": curve("NEXT, full", long + 'surrogate = "full"'),
    }
    curves["DGD, adaptive"] = curve("DGD, adaptive", long + 'algorithm = "dgd"')
    steps = (2e-4, 4e-4, 8e-4, 1.2e-3, 2e-3)
    fixed = [curve(f"DGD, step {step:g}", long + f'algorithm = "dgd"\nstep = {step}') for step in steps]
    curves["DGD, best fixed step"] = min(fixed, key=lambda rows: first(rows, 0.17))
    if args.figure:
        figure = Figure(figsize=(9, 3.4), layout="constrained")
        for column, title in ((1, "objective"), (2, "test MSE / variance")):
            axes = figure.add_subplot(1, 2, column)
            for name, rows in curves.items():
                axes.loglog(rows[:, 0], rows[:, column], label=name, linewidth=1.2)
            axes.set(xlabel="round", ylabel=title)
            axes.grid(alpha=0.3, which="both")
        axes.legend(loc="lower left", fontsize="small")
        figure.savefig(args.figure, dpi=110)


def pooled(args: argparse.Namespace) -> None:
    """Ten peers under both kinds of gradients, against one, and against scikit-learn's L-BFGS on the same objective."""
    for name in ("kin8nm", "winequality-red", "wdbc"):
        errors = []
        for seed in range(5):
            task = load_table(args.data, name, seed)
            clusters = [Cluster(args.program, task, 10, privacy=""), *(Cluster(args.program, task, n) for n in (10, 1))]
            for cluster in clusters:
                cluster.train("hidden = [12]")
            x, test_x = task.standardised()
            peer = (MLPRegressor if task.regression else MLPClassifier)(
                hidden_layer_sizes=(12,), activation="tanh", solver="lbfgs", alpha=2, max_iter=3000, random_state=seed
            )
            mean, deviation = (task.y.mean(), task.y.std()) if task.regression else (0, 1)
            predicted = peer.fit(x, (task.y - mean) / deviation).predict(test_x) * deviation + mean
            errors.append([*(cluster.test_error() for cluster in clusters), task.error(predicted)])
        line = "{}: 10 peers on groups {:.3f}, on rows {:.3f}, one site on rows {:.3f}, scikit-learn {:.3f}"
        print(line.format(name, *np.mean(errors, 0)))


def mnist(args: argparse.Namespace) -> None:
    task = load_mnist(args.data)
    for privacy, by_class in (("", False), ("", True), (ROW_GRADIENTS, False), (SINGLE_ROWS, False)):
        cluster = Cluster(args.program, task, 5, datasets.keep_labels(task.y, 10, 0), by_class, privacy)
        began = time.perf_counter()
        run, train, accuracy = cluster.run(), cluster.train(), 1 - cluster.test_error()
        print(
            f"mnist, {privacy or 'defaults'}, {'by class' if by_class else 'even'}: "
            f"{accuracy:.2%} in {time.perf_counter() - began:.1f} s "
            f"(run {run:.1f} s, train {train:.1f} s with {cluster.cpu:.1f} s of CPU, "
            f"{cluster.summary()['rounds']} rounds)"
        )
        cluster.train('labels = "given"')
        print(f"  on the 100 given labels alone: {1 - cluster.test_error():.2%}")


def pooled_s3vm(x: np.ndarray, given: np.ndarray, test_x: np.ndarray) -> np.ndarray:
    """L-BFGS on the product's objective."""
    gain = np.sqrt(min(x.shape[1], 64) / (x**2).sum(1).mean())
    known, classes = given != datasets.HIDDEN, given.max() + 1
    sides = 2.0 * (given[known, None] == np.arange(classes)[1 if classes == 2 else 0 :]) - 1
    bias, share = sides.mean(0), known.sum() / (~known).sum()

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        f = gain * x @ flat.reshape(x.shape[1], -1) + bias
        shortfall, bump = np.maximum(0, 1 - sides * f[known]), share * np.exp(-3 * f[~known] ** 2)
        slope = x[known].T @ (-sides * shortfall) + x[~known].T @ (-3 * f[~known] * bump)
        return (shortfall**2).sum() / 2 + bump.sum() / 2 + 5 * flat @ flat, gain * slope.ravel() + 10 * flat

    weights = minimize(objective, np.zeros(x.shape[1] * len(bias)), jac=True, method="L-BFGS-B").x
    f = gain * test_x @ weights.reshape(x.shape[1], -1) + bias
    return np.asarray(f[:, 0] > 0 if classes == 2 else f.argmax(1))


def pooled_laprls(x: np.ndarray, given: np.ndarray, test_x: np.ndarray) -> np.ndarray:
    """A direct solve on the exact distances."""
    distances, known = cdist(x, x, "sqeuclidean"), given != datasets.HIDDEN
    nearest, rows = np.argsort(distances, 1)[:, 1:11], np.arange(len(x))[:, None]
    width = np.median(distances[rows, nearest][:, -1])
    graph = np.zeros_like(distances)
    graph[rows, nearest] = 1
    graph = graph + graph.T
    laplacian = np.eye(len(x)) - graph / np.sqrt(np.outer(graph.sum(1), graph.sum(1)))
    classes = given.max() + 1
    targets = known[:, None] * ((given[:, None] == np.arange(classes)) - 1 / classes)
    alpha = np.linalg.solve(
        (np.diag(known) + 0.1 * laplacian) @ np.exp(-distances / width) + 0.01 * np.eye(len(x)), targets
    )
    return np.asarray((np.exp(-cdist(test_x, x, "sqeuclidean") / width) @ alpha).argmax(1))


def semi(args: argparse.Namespace) -> None:
    """Five peers against the pooled forms, with 10 labels a class."""
    digits = load_mnist(args.data)
    sets: dict[str, Callable[[int], Task]] = {
        "wdbc": lambda seed: load_table(args.data, "wdbc", seed),
        "optdigits": lambda seed: load_table(args.data, "optdigits_train", seed),
        "mnist, 3,000 rows": lambda seed: Task(
            digits.x[seed::20], digits.y[seed::20], digits.test_x[::3], digits.test_y[::3], False
        ),
    }
    for name, load in sets.items():
        for model, solve in (("s3vm", pooled_s3vm), ("laprls", pooled_laprls)):
            errors, rounds = [], []
            for seed in range(3):
                task = load(seed)
                given = datasets.keep_labels(task.y, 10, seed)
                cluster = Cluster(args.program, task, 5, given, privacy=GEOMETRY)
                cluster.train(f'model = "{model}"')
                scaling = json.loads((cluster.folder / "out/site0/model.json").read_text())["scaling"]
                x, test_x = ((rows - np.array(scaling["centre"])) * scaling["factor"] for rows in (task.x, task.test_x))
                errors.append([cluster.test_error(), task.error(solve(x, given, test_x))])
                rounds.append(cluster.summary()["rounds"])
            print("{}, {}: 5 peers {:.2%}, pooled {:.2%}".format(name, model, *(1 - np.mean(errors, 0))), rounds)


def kill(args: argparse.Namespace) -> None:
    task = load_table(args.data, "kin8nm", 0)
    calm = Cluster(args.program, task, 10)
    calm.train("hidden = [12]")
    print(f"undisturbed: {calm.test_error():.4f}")
    for victim, after in ((0, 10), (3, 30), (7, 60)):
        cluster = Cluster(args.program, task, 10)
        cluster.set_keys("hidden = [12]")
        launcher = subprocess.Popen(
            [args.program, "train", cluster.file], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        events = cluster.folder / "out" / "events.jsonl"
        while launcher.poll() is None and not (events.exists() and len(cluster.events("round")) >= after):
            time.sleep(0.005)
        os.kill(
            [event for event in cluster.events("node") if event["name"] == f"site{victim}"][-1]["pid"], signal.SIGKILL
        )
        print(
            f"site{victim} killed after round {after}: exit {launcher.wait()}, {cluster.test_error():.4f}, "
            f"{cluster.summary()['restarts']} restart, resumed at {[e['round'] for e in cluster.events('resumed')]}"
        )


def laprls(args: argparse.Namespace) -> None:
    """The paper's PSSL baseline: MNIST's 0 against 1 with 100 labels a class, scored on the other rows."""
    x, y = datasets.load("mnist01", args.data)
    given = datasets.keep_labels(y, 100)
    hidden = given == datasets.HIDDEN
    cluster = Cluster(args.program, Task(x, y, x[hidden], y[hidden], False), 5, given, privacy=GEOMETRY)
    seconds = cluster.train('model = "laprls"')
    summary = cluster.summary()
    memory, sent = (max(site[key] for site in summary["sites"]) / 1e6 for key in ("peak_memory", "bytes_sent"))
    print(f"D-LapRLS: {1 - cluster.test_error():.2%} in {seconds:.1f} s, {cluster.cpu:.1f} s of CPU")
    print(f"  a site holds {memory:.0f} MB and sends {sent:.0f} MB")


def main() -> None:
    trials = {trial.__name__: trial for trial in (kin8nm, pooled, mnist, semi, kill, laprls)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: Path(path).resolve())
    parser.add_argument("data", type=Path, help="a folder with mnist/*-ubyte.gz and tabular/*.csv")
    parser.add_argument("trial", nargs="+", choices=list(trials))
    parser.add_argument("--figure", type=Path, help="where kin8nm draws its curves")
    args = parser.parse_args()
    for name in args.trial:
        trials[name](args)


if __name__ == "__main__":
    main()
