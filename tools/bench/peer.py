#!/usr/bin/env python3
"""The fastest pooled pipeline that we know, as the yardstick: peer.py FOLDER.

FOLDER holds rows.npy and given.npy. The labels go to peer.npy, and the seconds to standard output. The clock runs from
single-precision arrays in memory to labels, so imports and reading are free for the peer.
"""

import sys
import time
from pathlib import Path

import faiss
import numpy as np
from scipy import sparse

RANK = 50
NEIGHBOURS = 10
ALPHA = 0.99


def project(rows: np.ndarray) -> np.ndarray:
    """Principal components, by one symmetric BLAS product and LAPACK."""
    centred = rows - rows.mean(axis=0)
    _, axes = np.linalg.eigh(np.float64(centred.T @ centred))
    return centred @ np.ascontiguousarray(axes[:, -RANK:], np.float32)


def walk_matrix(points: np.ndarray) -> sparse.csr_matrix:
    """The normalised neighbour graph, from an inverted file of √n cells of which 8 are probed."""
    count, rank = points.shape
    cells = faiss.IndexIVFFlat(faiss.IndexFlatL2(rank), rank, int(count**0.5))
    cells.cp.niter = 5
    cells.nprobe = 8
    cells.train(points)
    cells.add(points)
    squares, found = cells.search(points, NEIGHBOURS + 1)
    weights = np.exp(-4 * squares[:, 1:] / np.maximum(squares[:, -1:], 1e-20))
    starts = np.arange(0, weights.size + 1, NEIGHBOURS)
    graph = sparse.csr_matrix((weights.ravel(), found[:, 1:].ravel(), starts), (count, count))
    graph += graph.T
    scale = sparse.diags(np.asarray(graph.sum(axis=1)).ravel() ** -0.5)
    return scale @ graph @ scale


def spread(walk: sparse.csr_matrix, given: np.ndarray) -> np.ndarray:
    """Label spreading, by conjugate gradients on all classes at once, to a relative residual of 1e-4."""

    def dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->j", a, b)

    system = sparse.csr_matrix(sparse.identity(len(given)) - ALPHA * walk, dtype=np.float32)
    rest = np.equal.outer(given, np.arange(given.max() + 1)).astype(np.float32)
    scores, heading, size = np.zeros_like(rest), rest.copy(), dots(rest, rest)
    enough = 1e-8 * size
    while np.any(size > enough):
        image = system @ heading
        length = size / dots(heading, image)
        scores += heading * length
        rest -= image * length
        before, size = size, dots(rest, rest)
        heading = rest + heading * (size / before)
    return scores.argmax(axis=1)


def main(folder: Path) -> None:
    rows, given = np.load(folder / "rows.npy").astype(np.float32), np.load(folder / "given.npy")
    start = time.perf_counter()
    labels = spread(walk_matrix(project(rows)), given)
    print(time.perf_counter() - start)
    np.save(folder / "peer.npy", labels)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
