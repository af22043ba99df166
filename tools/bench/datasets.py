"""The image sets of the benchmarks, and how they are dealt out to sites.

A data folder holds mnist/ with the four gzipped IDX files, and cifar10/ with the binary batches, gzipped or not.
Fashion-MNIST comes from Debian's dataset-fashion-mnist.
"""

import gzip
from pathlib import Path

import numpy as np

FASHION = Path("/usr/share/datasets/fashion-mnist")
HIDDEN = -1


def _content(file: Path) -> bytes:
    return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()


def _idx_set(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    def joined(kind: str, header: int) -> np.ndarray:
        return np.frombuffer(
            b"".join(_content(folder / f"{p}-{kind}-ubyte.gz")[header:] for p in ("train", "t10k")), "u1"
        )

    return joined("images-idx3", 16).reshape(-1, 784), joined("labels-idx1", 8).astype(np.int64)


def load(name: str, data: Path) -> tuple[np.ndarray, np.ndarray]:
    """Pixels and true classes of mnist, fashion, mnist01, cifar01 or mnist1m."""
    if name == "cifar01":
        batches = b"".join(_content(file) for file in sorted((data / "cifar10").glob("*.bin*")))
        records = np.frombuffer(batches, "u1").reshape(-1, 3073)
        records = records[records[:, 0] < 2][:10400]
        return records[:, 1:], records[:, 0].astype(np.int64)
    pixels, classes = _idx_set(FASHION if name == "fashion" else data / "mnist")
    if name == "mnist01":
        return pixels[classes < 2][:12865], classes[classes < 2][:12865]
    if name == "mnist1m":  # each image in 15 positions
        squares = pixels.reshape(-1, 28, 28)
        moved = [np.roll(squares, (y, x), (1, 2)) for y in range(-1, 2) for x in range(-2, 3)]
        return np.concatenate(moved).reshape(-1, 784), np.tile(classes, len(moved))
    return pixels, classes


def keep_labels(classes: np.ndarray, per_class: int, seed: int = 0) -> np.ndarray:
    """The classes, with all but so many of each hidden."""
    random = np.random.default_rng(seed)
    kept = np.concatenate([random.choice(np.flatnonzero(classes == c), per_class, False) for c in np.unique(classes)])
    given = np.full(len(classes), HIDDEN)
    given[kept] = classes[kept]
    return given


def deal(rows: int, sites: int = 5, seed: int = 0) -> np.ndarray:
    """The site of each row, at random."""
    return np.random.default_rng(seed + 1).permutation(rows) % sites
