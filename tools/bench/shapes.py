"""The cases of the speed benchmark: the image sets, and shapes that labelmesh was not tuned on."""

from collections.abc import Callable
from pathlib import Path

import datasets
import numpy as np

Case = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # rows, true classes, given labels, sites


def _dealt(rows: np.ndarray, classes: np.ndarray, labels: int = 10, sites: int = 5) -> Case:
    return rows, classes, datasets.keep_labels(classes, labels), datasets.deal(len(rows), sites)


def _clouds(count: int, columns: int, classes: int, inner: int, apart: float) -> tuple[np.ndarray, np.ndarray]:
    """Gaussian clouds in `inner` dimensions. With more columns, they are turned into those and get noise."""
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=count)
    rows = (apart * random.normal(size=(classes, inner))[truth] + random.normal(size=(count, inner))).astype("f4")
    if columns > inner:
        rows = rows @ random.normal(size=(inner, columns)).astype("f4") + random.standard_normal((count, columns), "f4")
    return rows, truth


def _lopsided(data: Path) -> Case:
    rows, truth, given, _ = _dealt(*datasets.load("mnist", data))
    return rows, truth, given, np.maximum(datasets.deal(len(rows), 40) - 35, 0)


def _repeated(data: Path) -> Case:
    rows, truth = datasets.load("mnist", data)
    chosen = np.r_[:35000, np.random.default_rng(0).integers(35000, size=35000)]
    return _dealt(rows[chosen], truth[chosen])


CASES: dict[str, Callable[[Path], Case]] = {
    "mnist": lambda data: _dealt(*datasets.load("mnist", data)),
    "fashion": lambda data: _dealt(*datasets.load("fashion", data)),
    "mnist01": lambda data: _dealt(*datasets.load("mnist01", data), labels=100),
    "cifar01": lambda data: _dealt(*datasets.load("cifar01", data), labels=200),
    "5-columns": lambda _: _dealt(*_clouds(200_000, 5, 10, 5, 3)),
    "5000-columns": lambda _: _dealt(*_clouds(20_000, 5000, 10, 12, 1.2)),
    "200-classes": lambda _: _dealt(*_clouds(70_000, 100, 200, 16, 1.5), labels=5),
    "40-sites": lambda data: _dealt(*datasets.load("mnist", data), sites=40),
    "one-large-site": _lopsided,
    "half-repeated": _repeated,
    "mnist1m": lambda data: _dealt(*datasets.load("mnist1m", data), labels=100),
}
