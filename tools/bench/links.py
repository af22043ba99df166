#!/usr/bin/env python3
"""Propagation time by scheme and link speed, beside what `labelmesh plan` recommends.

The server and five sites run on this host. A relay between them stands for the server's link: all sites share its
rate in each direction, and it delays every byte. The loopback row has no relay.
"""

import argparse
import asyncio
import json
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from shapes import CASES
from trial import SINGLE_ROWS, Trial

LINKS = {"loopback": None, "1 Gbit/s": (125e6, 0.0), "100 Mbit/s, 20 ms": (12.5e6, 0.02)}
SCHEMES = ("mds", "replication", "uncoded", "local")
GRAPHS = {"sparse": ("mnist", ""), "dense": ("mnist01", '[graph]\nkind = "dense"\n')}


class Relay:
    """Passes connections on to a local port, at `rate` bytes a second and with a round trip of `delay` seconds."""

    def __init__(self, target: int, rate: float, delay: float) -> None:
        self.target, self.rate, self.delay = target, rate, delay
        self.free_at = [0.0, 0.0]
        listener = socket.create_server(("127.0.0.1", 0))
        self.port = listener.getsockname()[1]
        threading.Thread(target=lambda: asyncio.run(self._serve(listener)), daemon=True).start()

    async def _serve(self, listener: socket.socket) -> None:
        await (await asyncio.start_server(self._connect, sock=listener, limit=1 << 18)).serve_forever()

    async def _connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.target, limit=1 << 18)
            await asyncio.gather(self._carry(reader, far_writer, 0), self._carry(far_reader, writer, 1))
        writer.close()

    async def _carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, direction: int) -> None:
        def arrive(block: bytes) -> None:
            if not writer.is_closing():
                writer.write(block)

        loop = asyncio.get_running_loop()
        while block := await reader.read(1 << 17):
            self.free_at[direction] = sent = max(loop.time(), self.free_at[direction]) + len(block) / self.rate
            loop.call_at(sent + self.delay / 2, arrive, block)
            await asyncio.sleep(sent - loop.time() - 0.002)
        await asyncio.sleep(self.delay + 0.01)
        writer.close()


def over_link(trial: Trial, settings: str, link: tuple[float, float] | None, job: str) -> dict:
    """Runs the job and returns its summary."""
    trial.configure(f'[job]\noutput = "out"\n{settings}')
    if link is None:
        trial.run(job)
    else:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        # With another output folder, the sites do not find the server's local socket.
        apart = trial.folder / "apart.toml"
        apart.write_text(trial.file.read_text().replace('output = "out"', 'output = "apart"'))
        starts = [(trial.file, "server", port), *((apart, name, 0) for name in trial.names)]
        relay = Relay(port, *link)
        nodes = []
        for file, name, own_port in starts:
            address = f"127.0.0.1:{own_port or relay.port}"
            command = [str(trial.program), "node", str(file), name, "--job", job, "--server", address, "--neighbours=5"]
            nodes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            time.sleep(0.05)
        if any([node.wait() for node in nodes]):
            raise RuntimeError(f"the {job} failed")
    return json.loads((trial.folder / "out" / (".plan" if job == "plan" else "") / "summary.json").read_text())


def compare(trial: Trial, settings: str, link: tuple[float, float] | None, repeats: int) -> list[str]:
    """Each scheme's median time, from runs in turn, and then what each of three plans recommended."""

    def seconds(scheme: str) -> float:
        return over_link(trial, f'{settings}[coding]\nscheme = "{scheme}"\n', link, "run")["seconds"]["propagation"]

    medians = np.median([[seconds(scheme) for scheme in SCHEMES] for _ in range(repeats)], axis=0)
    recommended = {over_link(trial, settings, link, "plan")["fastest"]["scheme"] for _ in range(3)}
    return [*(f"{median:.2f}" for median in medians), " or ".join(sorted(recommended))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    print(f"| graph | link | {' | '.join(SCHEMES)} | plan recommends |\n" + "| --- " * 7 + "|")
    for graph, (case, settings) in GRAPHS.items():
        with tempfile.TemporaryDirectory() as folder:
            privacy = f'{SINGLE_ROWS}\nkits = "cluster.kits"\n' + ('sites_see = "geometry"' if graph == "dense" else "")
            trial = Trial(options.program.resolve(), Path(folder), *CASES[case](options.data), privacy)
            for name, link in LINKS.items():
                print(
                    f"| {graph} | {name} | {' | '.join(compare(trial, settings, link, options.repeats))} |", flush=True
                )


if __name__ == "__main__":
    main()
