"""What this machine can do at best, and what a command takes of its memory."""

import os
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np

CORES = len(os.sched_getaffinity(0))


def _best_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(5))


def multiply_rate() -> float:
    """Single-precision operations a second, by BLAS on all cores."""
    square = np.ones((2048, 2048), "f4")
    other = square.copy()
    return 2 * 2048**3 / _best_seconds(lambda: square @ other)


def memory_bandwidth() -> float:
    """Bytes a second that all cores together read from main memory."""
    blocks = [np.ones(400_000_000 // CORES // 8, "u8") for _ in range(CORES)]
    with ThreadPoolExecutor(CORES) as pool:
        return 4e8 / _best_seconds(lambda: list(pool.map(np.bitwise_or.reduce, blocks)))


def link_speed() -> float:
    """Bytes a second through a local socket."""
    sender, receiver = socket.socketpair()
    sender.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 << 20)
    block, room = bytes(1 << 20), bytearray(1 << 20)

    def send() -> None:
        for _ in range(100):
            sender.sendall(block)

    def transfer() -> None:
        thread = threading.Thread(target=send)
        thread.start()
        for _ in range(100):
            receiver.recv_into(room, len(room), socket.MSG_WAITALL)
        thread.join()

    with sender, receiver:
        return 100 * len(block) / _best_seconds(transfer)


def peak_memory(command: Sequence[str | Path]) -> float:
    """The most bytes that the command and its children hold at once, mapped files included; sampled every 10 ms."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(OSError):
            family = [str(process.pid), *Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]
            peak = max(peak, sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in family))
        time.sleep(0.01)
    return peak * os.sysconf("SC_PAGE_SIZE")
