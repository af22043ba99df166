"""The parts of the benchmark, by name. Each takes one measurement."""

import contextlib
import csv
import io
import json
import os
import signal
import threading
from collections.abc import Callable
from functools import partial

import numpy as np
from datasets import HIDDEN, deal, keep_labels
from trial import SINGLE_ROWS

from paper_parts.runs import PAPER_PRIVACY, Bench, Result, measured

DENSE = '[graph]\nkind = "dense"\n'
SCHEMES = {"uncoded": 5, "replication": 2, "mds": 4}  # with their k
CHANCES = (0, 0.04, 0.1, 0.2)
DELAYS = (0.01, 0.1, 0.3)
DIMENSIONS = (25, 100, 200)
SMALL_ROWS, SMALL_ROUNDS, STALL_SECONDS = 3000, 150, 3


def descent(rank: int, lines: str = "") -> str:
    return f'{DENSE}[coding]\nk = 4\n[completion]\nmethod = "descent"\nrank = {rank}\n{lines}\n'


def labelling(name: str, tables: str, one_labelled: bool, bench: Bench, privacy: str = PAPER_PRIVACY) -> Result:
    trial = bench.trial(name, one_labelled)
    trial.privacy = privacy
    trial.configure(tables)
    cost, _ = measured(trial, ["run", trial.file])
    summary = trial.summary()
    shown = np.random.default_rng(0).choice(np.flatnonzero(trial.given == HIDDEN), 100, replace=False)
    sample = {"pixels": trial.rows[shown], "truth": trial.truth[shown], "found": trial.column("label")[shown]}
    return cost | {
        "accuracy": trial.accuracy(),
        "traffic": sum(summary["bytes"].values()),
        "summary": summary,
        "sample": {key: array.tolist() for key, array in sample.items()} if name == "mnist01" else None,
    }


def baseline(name: str, kind: str, one_labelled: bool, bench: Bench) -> Result:
    trial = bench.trial(name, one_labelled)
    trial.run()  # score wants a result to put the baseline beside
    trial.configure(DENSE)
    cost, output = measured(trial, ["score", trial.folder, f"--{kind}", "--json"])
    if kind == "alone":  # one process plays the sites in turn
        cost |= {"site_bytes": cost["centre_bytes"], "centre_bytes": 0}
    return cost | {"accuracy": json.loads(output)[kind]["accuracy"], "traffic": trial.rows.nbytes * (kind == "pooled")}


def laprls(name: str, bench: Bench) -> Result:
    trial = bench.trial(name)
    trial.configure('[train]\nmodel = "laprls"\n[completion]\nrank = 50\n')
    cost, _ = measured(trial, ["train", trial.file])
    hidden = trial.given == HIDDEN
    np.save(trial.folder / "hidden.npy", trial.rows[hidden])
    _, output = measured(trial, ["predict", trial.folder / "out/site0/model.json", trial.folder / "hidden.npy"])
    found = [int(row["label"]) for row in csv.DictReader(io.StringIO(output))]
    traffic = sum(site["bytes_sent"] for site in trial.summary()["sites"])
    return cost | {"accuracy": float(np.mean(found == trial.truth[hidden])), "traffic": traffic}


def rank_curve(dimension: int | None, bench: Bench) -> Result:
    """On the paper's uniform rows, or on MNIST if there is no dimension."""
    if dimension is None:
        trial = bench.trial("mnist01")
    else:
        rows = np.random.default_rng(0).uniform(0, 25, (3000, dimension))
        truth = (rows[:, 0] > 12.5).astype(int)
        trial = bench.lay_out(rows, truth, keep_labels(truth, 10), deal(len(rows)))
    trial.configure('[coding]\nscheme = "local"\n')
    return json.loads(measured(trial, ["plan", trial.file, "--json"])[1])["ranks"]


def rounds(scheme: str, rows: int | None, count: int, chance: float, delay: float, stall: bool, bench: Bench) -> Result:
    """Exactly `count` rounds of Algorithm 2, timed from the start of the stage, so with the encoding."""
    trial = bench.trial("mnist01", rows=rows)
    trial.configure(
        f'{DENSE}[propagation]\nsolver = "descent"\ntolerance = 0\nmax_rounds = {count}\n'
        f'[coding]\nscheme = "{scheme}"\nk = {SCHEMES[scheme]}\n'
        f'[faults]\nstraggler_probability = {chance}\nstraggler_delay = "{delay}s"\n'
    )
    stopped_at: list[int] = []

    def stop_a_site() -> None:
        file = trial.folder / "out" / "events.jsonl"
        lines = file.read_text().split("\n")[:-1] if file.exists() and not stopped_at else []
        events = [json.loads(line) for line in lines]
        if done := sum(event["event"] == "round" for event in events):
            pid = [event["pid"] for event in events if event["event"] == "node" and event["name"] == "site0"][-1]
            os.kill(pid, signal.SIGSTOP)
            stopped_at.append(done)
            threading.Timer(STALL_SECONDS, wake, [pid]).start()

    def wake(pid: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)

    measured(trial, ["run", trial.file], allowed=(1,), tick=stop_a_site if stall else None)
    ended = trial.events("round")
    if len(ended) != count or (stall and not (stopped_at and stopped_at[0] < count / 2)):
        raise SystemExit(f"the run had {len(ended)} of {count} rounds, or was not stalled in time: {trial.summary()}")
    began = next(event["time"] for event in trial.events("stage") if event["stage"] == "propagation")
    return {
        "seconds": ended[-1]["time"] - began,
        "median_round": float(np.median([event["seconds"] for event in ended])),
        "elapsed": [event["time"] - began for event in ended],
        "round_trips": [reply["seconds"] for event in ended for reply in event["first"]],
    }


def all_parts() -> dict[str, Callable[[Bench], Result]]:
    parts: dict[str, Callable[[Bench], Result]] = {}
    for name in ("mnist01", "cifar01"):
        for suffix, one in (("", False), ("-one", True)):
            parts[f"{name}-descent50{suffix}"] = partial(labelling, name, descent(50), one)
            parts[f"{name}-defaults{suffix}"] = partial(labelling, name, "", one, privacy="")
            parts[f"{name}-rows{suffix}"] = partial(labelling, name, "", one, privacy=SINGLE_ROWS)
            parts[f"{name}-alone{suffix}"] = partial(baseline, name, "alone", one)
            if name == "mnist01":
                parts[f"{name}-unanchored{suffix}"] = partial(labelling, name, descent(50, "anchors = false"), one)
        for rank in (150, 200) if name == "mnist01" else (200,):
            parts[f"{name}-descent{rank}"] = partial(labelling, name, descent(rank), False)
        parts[f"{name}-pooled"] = partial(baseline, name, "pooled", False)
    parts["mnist01-laprls"] = partial(laprls, "mnist01")
    for dimension in (*DIMENSIONS, None):
        parts[f"ranks-{dimension or 'mnist01'}"] = partial(rank_curve, dimension)
    for scheme in SCHEMES:
        parts[f"calm-{scheme}"] = partial(rounds, scheme, None, 300, 0, 0, False)
        parts[f"stragglers-{scheme}"] = partial(rounds, scheme, None, 300, 0.04, 1, False)
        parts[f"stall-{scheme}"] = partial(rounds, scheme, SMALL_ROWS, 2 * SMALL_ROUNDS, 0, 0, True)
        for chance, delay in [(chance, 0.1) for chance in CHANCES] + [(0.04, delay) for delay in DELAYS]:
            parts[f"curve-{scheme}-{chance}-{delay}"] = partial(
                rounds, scheme, SMALL_ROWS, SMALL_ROUNDS, chance, delay, False
            )
    return parts
