"""What an attached `top` costs a run: Fashion-MNIST on five sites, in turns with and without one."""

import argparse
import json
import os
import pty
import resource
import statistics
import subprocess
import tempfile
import termios
import threading
import time
from contextlib import suppress
from pathlib import Path

from datasets import FASHION, deal, keep_labels, load
from trial import Trial


class Top:
    """`top` in a terminal of 80x24 whose output is read and dropped."""

    def __init__(self, trial: Trial) -> None:
        self.terminal, inner = pty.openpty()
        termios.tcsetwinsize(inner, (24, 80))
        command = [str(trial.program), "monitor", str(trial.file), "-c", "top"]
        self.process = subprocess.Popen(command, stdin=inner, stdout=inner, env=os.environ | {"TERM": "xterm"})
        os.close(inner)
        while b"quit" not in os.read(self.terminal, 1 << 16):
            pass
        self.reader = threading.Thread(target=self._drain)
        self.reader.start()

    def _drain(self) -> None:
        with suppress(OSError):
            while os.read(self.terminal, 1 << 16):
                pass

    def close(self) -> None:
        os.write(self.terminal, b"q")
        if self.process.wait() != 0:
            raise RuntimeError("top has failed")
        self.reader.join()
        os.close(self.terminal)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(trial: Trial, watched: bool) -> tuple[float, float]:
    """The seconds from `resume` to the job's end, and the CPU seconds of all processes from their start."""

    def tell(command: str) -> None:
        subprocess.run([trial.program, "monitor", trial.file, "-c", command], check=True, capture_output=True)

    before = cpu_of_children()
    command = [str(trial.program), "run", str(trial.file), "--paused"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        tell("wait ready")
        top = Top(trial) if watched else None
        time.sleep(0.3)  # the sites read their files
        tell("resume")
        if run.wait() != 0:
            raise RuntimeError("the run has failed")
    if top:
        top.close()
    return trial.events("finished")[0]["time"] - trial.events("pause")[0]["time"], cpu_of_children() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/labelmesh"))
    parser.add_argument("--pairs", type=int, default=30)
    options = parser.parse_args()
    rows, truth = load("fashion", FASHION)
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(options.program.resolve(), Path(folder), rows, truth, keep_labels(truth, 10), deal(len(truth)))
        trial.run()
        runs: dict[bool, list[tuple[float, float]]] = {False: [], True: []}
        for pair in range(options.pairs):
            for watched in (pair % 2 == 0, pair % 2 == 1):
                runs[watched].append(measure(trial, watched))
    for place, name in enumerate(("job seconds", "cpu seconds")):
        alone, watched_by_top = ([run[place] for run in runs[watched]] for watched in (False, True))
        costs = [100 * (b / a - 1) for a, b in zip(alone, watched_by_top, strict=True)]
        figures = {
            "alone": statistics.median(alone),
            "with top": statistics.median(watched_by_top),
            "mean cost %": statistics.mean(costs),
            "standard error %": statistics.stdev(costs) / len(costs) ** 0.5,
        }
        print(name, json.dumps({key: round(value, 3) for key, value in figures.items()}))


if __name__ == "__main__":
    main()
