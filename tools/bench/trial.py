"""Lays arrays out as a cluster, runs labelmesh on it, and reads the results."""

import csv
import json
import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from datasets import HIDDEN

SINGLE_ROWS = "min_group = 1"


@dataclass
class Trial:
    program: Path
    folder: Path
    rows: np.ndarray
    truth: np.ndarray
    given: np.ndarray
    site: np.ndarray
    privacy: str = ""  # the lines of that table

    def __post_init__(self) -> None:
        self.names = [f"site{s}" for s in range(self.site.max() + 1)]
        self.file = self.folder / "cluster.toml"
        self.folder.mkdir(parents=True, exist_ok=True)
        for s, name in enumerate(self.names):
            np.save(self.folder / f"{name}.npy", self.rows[self.site == s])
            np.save(self.folder / f"{name}.labels.npy", self.given[self.site == s])
        self.configure()
        self.forget_groups()

    def forget_groups(self) -> None:
        """Makes the next run a first one, which has to group the rows."""
        for name in ("site-groups", "out"):
            shutil.rmtree(self.folder / name, ignore_errors=True)

    def configure(self, tables: str = "", client_lines: Sequence[str] = ()) -> None:
        """Writes the cluster file, with further tables, and further lines for the first sites."""
        text = f"[data]\nunlabelled = [{HIDDEN}]\n\n[privacy]\n{self.privacy}\n\n{tables}\n"
        for s, name in enumerate(self.names):
            more = client_lines[s] if s < len(client_lines) else ""
            text += f'[[client]]\nname = "{name}"\ndata = "{name}.npy"\nlabels = "{name}.labels.npy"\n{more}\n'
        self.file.write_text(text)

    def run(self, command: str = "run", allowed: Sequence[int] = (0,)) -> float:
        """The seconds that the whole command takes."""
        start = time.perf_counter()
        done = subprocess.run([self.program, command, self.file], capture_output=True, text=True, check=False)
        if done.returncode not in allowed:
            raise RuntimeError(done.stderr)
        return time.perf_counter() - start

    def _newest(self, name: str) -> Path:
        failed = self.folder / "out" / "failed" / name
        return failed if failed.exists() else self.folder / "out" / name

    def summary(self) -> dict[str, Any]:
        return json.loads(self._newest("summary.json").read_text())

    def events(self, kind: str) -> list[dict[str, Any]]:
        parsed = map(json.loads, self._newest("events.jsonl").read_text().splitlines())
        return [event for event in parsed if event["event"] == kind]

    def column(self, name: str) -> np.ndarray:
        """A column of the sites' labels.csv as numbers, in the order of the rows; HIDDEN where it is empty."""
        values = np.empty(len(self.site))
        for s, site in enumerate(self.names):
            with (self.folder / "out" / site / "labels.csv").open(newline="") as file:
                values[self.site == s] = [float(row[name] or HIDDEN) for row in csv.DictReader(file)]
        return values

    def accuracy(self) -> float:
        """On the rows whose label was hidden."""
        return float(np.mean((self.column("label") == self.truth)[self.given == HIDDEN]))
