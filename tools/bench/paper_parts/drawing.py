"""Tables and figures from the measurements that are at hand."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.special import lambertw

from paper_parts.measurements import CHANCES, DELAYS, SCHEMES, SMALL_ROUNDS, SMALL_ROWS, STALL_SECONDS
from paper_parts.runs import Result

Results = dict[str, Result]
METHODS = {
    "pooled": "pooled (CSSL)",
    "descent200": "descent, rank 200",
    "descent150": "descent, rank 150",
    "descent50": "descent, rank 50",
    "unanchored": "descent, rank 50, no anchors",
    "alone": "sites alone (LSSL)",
    "laprls": "D-LapRLS (PSSL)",
    "rows": "ours, min_group = 1",
    "defaults": "our defaults: means of five",
}
PRINTED = {
    "mnist01-pooled": 95.99,
    "mnist01-descent200": 90.90,
    "mnist01-descent150": 89.73,
    "mnist01-descent50": 62.29,
    "mnist01-alone": 60.63,
    "mnist01-laprls": 93.28,
    "cifar01-pooled": 72.14,
    "cifar01-alone": 52.60,
}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def cell(results: Results, name: str, key: str, factor: float = 1, digits: int = 1) -> str:
    return f"{factor * results[name][key]:,.{digits}f}" if name in results else ""


def table2(results: Results) -> str:
    rows = []
    for data in ("mnist01", "cifar01"):
        for method, title in METHODS.items():
            if (name := f"{data}-{method}") in results:
                ours = [cell(results, name + split, "accuracy", 100, 2) for split in ("", "-one")]
                printed = f"{PRINTED[name]:.2f}" if name in PRINTED else ""
                rows.append([data, title, printed, *ours, cell(results, name, "cpu_seconds")])
    return table(["set", "method", "paper, %", "ours, %", "labels at one site, %", "CPU, s"], rows)


def table3(results: Results) -> str:
    rows = []
    for method in ("pooled", "alone", "laprls", "descent50", "rows", "defaults"):
        if (name := f"mnist01-{method}") in results:
            sizes = [cell(results, name, key, 1e-6, 0) for key in ("site_bytes", "centre_bytes", "traffic")]
            rows.append([METHODS[method], *sizes, cell(results, name, "seconds"), cell(results, name, "cpu_seconds")])
    return table(["method", "a site, MB", "centre, MB", "traffic, MB", "time, s", "CPU, s"], rows)


def straggler_table(results: Results) -> str:
    cases = {"calm": "nobody straggles", "stragglers": "4% chance of 1 s", "stall": f"a {STALL_SECONDS} s stall"}
    rows = [[title, *(cell(results, f"{case}-{each}", "seconds") for each in SCHEMES)] for case, title in cases.items()]
    return table(["seconds for 300 rounds", *SCHEMES], rows)


def figure5(results: Results, figure: Figure) -> None:
    # The first round waits for the shares.
    times = 1000 * np.sort(results["calm-uncoded"]["round_trips"][SCHEMES["uncoded"] :])
    shift, excess = times[0], times.mean() - times[0]
    rate = 1 + 1 / lambertw(-np.exp(-shift / excess - 1), -1).real
    axes = figure.subplots()
    axes.semilogy(times, 1 - np.arange(len(times)) / len(times), label=f"{len(times):,} round trips")
    axes.semilogy(
        times, np.exp((shift - times) / excess), "--", label=f"fit: μ = {shift / excess:.2f}, k*/n = {rate:.2f}"
    )
    axes.set(xlabel="round trip, ms", ylabel="share that took longer", ylim=(0.5 / len(times), 1.2))
    axes.legend()


def figure6(results: Results, figure: Figure) -> None:
    names = [name for name in results if name.startswith("ranks-")]
    if not names:
        raise KeyError("ranks")
    for axes, key, title in zip(figure.subplots(1, 2), ("gamma", "recall"), ("γ", "neighbour recall"), strict=True):
        for name in names:
            curve, data = results[name]["curve"], name.removeprefix("ranks-")
            label = f"uniform, d = {data}" if data.isdigit() else data
            axes.plot([point["rho"] for point in curve], [point[key] for point in curve], ".-", label=label)
        axes.set(xlabel="rank ratio ρ", ylabel=title, ylim=(0, 1.02))
    figure.axes[0].legend()


def figure7(results: Results, figure: Figure) -> None:
    sample = results["mnist01-descent50"]["sample"]
    images = np.pad(np.reshape(sample["pixels"], (5, 20, 28, 28)), ((0, 0), (0, 0), (10, 0), (0, 0)))
    axes = figure.subplots()
    axes.imshow(images.swapaxes(1, 2).reshape(5 * 38, 20 * 28), cmap="gray_r", interpolation="nearest")
    for i, (found, truth) in enumerate(zip(sample["found"], sample["truth"], strict=True)):
        colour = "tab:blue" if found == truth else "tab:red"
        axes.text(i % 20 * 28 + 14, i // 20 * 38 + 11, f"{found:.0f}", color=colour, ha="center", size=8)
    axes.axis("off")


def figure8(results: Results, figure: Figure) -> None:
    by_round, by_chance, by_delay = figure.subplots(1, 3)
    for scheme in SCHEMES:
        if name := results.get(f"stragglers-{scheme}"):
            by_round.plot(name["elapsed"], color=f"C{list(SCHEMES).index(scheme)}")
        seconds = [results[f"curve-{scheme}-{chance}-0.1"]["seconds"] for chance in CHANCES]
        by_chance.plot(100 * np.array(CHANCES), seconds, ".-", label=scheme)
        by_delay.plot(DELAYS, [results[f"curve-{scheme}-0.04-{delay}"]["seconds"] for delay in DELAYS], ".-")
    small = f"{SMALL_ROWS:,} rows, {SMALL_ROUNDS} rounds"
    by_round.set(xlabel="round", ylabel="propagation, s", title="all rows, 4% chance of 1 s")
    by_chance.set(xlabel="chance of 0.1 s, %", title=small, ylim=0)
    by_delay.set(xlabel="delay at a 4% chance, s", title=small, ylim=0)
    by_chance.legend()


def draw_all(results: Results, folder: Path) -> str:
    """Writes the tables, and each figure whose parts are measured. Returns the tables."""
    text = f"Table 2\n\n{table2(results)}\nTable 3\n\n{table3(results)}\nStragglers\n\n{straggler_table(results)}\n"
    for number, draw, width in ((5, figure5, 4.5), (6, figure6, 8), (7, figure7, 8), (8, figure8, 9)):
        figure = Figure((width, 2.8), dpi=90, layout="constrained")
        try:
            draw(results, figure)
        except KeyError as absent:
            text += f"Figure {number} needs the part {absent}.\n"
            continue
        figure.savefig(folder / f"paper-figure{number}.png", pil_kwargs={"optimize": True})
    (folder / "tables.md").write_text(text)
    return text
