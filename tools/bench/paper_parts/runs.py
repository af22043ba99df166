"""Trials of the paper's sets, and what a command on one costs."""

import contextlib
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import datasets
import numpy as np
from trial import SINGLE_ROWS, Trial

Result = dict[str, Any]
PAPER_PRIVACY = f'{SINGLE_ROWS}\nsites_see = "geometry"'
LABELS_A_CLASS = {"mnist01": 100, "cifar01": 200}


@dataclass
class Bench:
    program: Path
    data: Path
    scratch: Path
    sets: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    def lay_out(self, rows: np.ndarray, truth: np.ndarray, given: np.ndarray, site: np.ndarray) -> Trial:
        """Replaces the last trial by one that labelmesh score can read."""
        shutil.rmtree(self.scratch / "trial", ignore_errors=True)
        trial = Trial(self.program, self.scratch / "trial", rows, truth, given, site, PAPER_PRIVACY)
        (trial.folder / "truth").mkdir()
        for s, name in enumerate(trial.names):
            np.savetxt(trial.folder / "truth" / f"{name}.csv", truth[site == s], "%d", header="label", comments="")
        return trial

    def trial(self, name: str, one_labelled: bool = False, rows: int | None = None) -> Trial:
        if name not in self.sets:
            self.sets[name] = datasets.load(name, self.data)
        pixels, truth = (array[:rows] for array in self.sets[name])
        given = datasets.keep_labels(truth, LABELS_A_CLASS[name])
        site = datasets.deal(len(truth))
        if one_labelled:
            site[given != datasets.HIDDEN] = 0
        return self.lay_out(pixels, truth, given, site)


def note_peaks(pid: int, peaks: dict[int, tuple[str, int]]) -> None:
    """The name and the peak memory of a process and of those that it started."""
    with contextlib.suppress(OSError, IndexError):
        process = Path(f"/proc/{pid}")
        kilobytes = int((process / "status").read_text().split("VmHWM:")[1].split()[0])
        words = (process / "cmdline").read_text().replace("\0", " ").split()
        peaks[pid] = (words[-1] if "node" in words else "", 1024 * kilobytes)
        for children in process.glob("task/*/children"):
            for child in children.read_text().split():
                note_peaks(int(child), peaks)


def measured(
    trial: Trial, arguments: Sequence[str | Path], allowed: Sequence[int] = (0,), tick: Callable[[], None] | None = None
) -> tuple[Result, str]:
    """Runs labelmesh, and returns its cost and its output. `tick` is called while it runs."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    peaks: dict[int, tuple[str, int]] = {}
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen([trial.program, *arguments], stdout=output, stderr=errors) as process:
            while process.poll() is None:
                note_peaks(process.pid, peaks)
                if tick:
                    tick()
                time.sleep(0.02 + min(0.1, (time.perf_counter() - start) / 50))
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode not in allowed:
            raise SystemExit(errors.read())
        cost = {"seconds": seconds, "cpu_seconds": sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before}
        site_bytes = max((size for node, size in peaks.values() if node in trial.names), default=0)
        other_bytes = max((size for node, size in peaks.values() if node not in trial.names), default=0)
        return cost | {"site_bytes": site_bytes, "centre_bytes": other_bytes}, output.read()
