#!/usr/bin/env python3
"""Writes the files of this example beside itself. To use your own items, replace `population` and `distance`."""

import csv
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

FOLDER = Path(__file__).parent
SITES = ("north", "east", "west")
FAMILIES = ("amber", "jade", "slate")
ROWS, REFERENCES, LABELS = 60, 40, 3


def distance(a: str, b: str) -> int:
    """The fewest insertions, deletions and changes of a letter that turn a into b."""
    costs = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        diagonal, costs[0] = costs[0], i
        for j, y in enumerate(b, 1):
            diagonal, costs[j] = costs[j], min(costs[j] + 1, costs[j - 1] + 1, diagonal + (x != y))
    return costs[-1]


def mutated(text: str, edits: int, chance: random.Random) -> str:
    for _ in range(edits):
        at = chance.randrange(len(text))
        text = text[:at] + "".join(chance.choices("ACGT", k=chance.choice((0, 1, 1, 2)))) + text[at + 1 :]
    return text


def population(size: int) -> list[tuple[str, str]]:
    """Made-up DNA strings with their families. Each is a poor copy of an earlier member of its family."""
    chance = random.Random(1)
    ancestor = "".join(chance.choices("ACGT", k=40))
    members = {family: [mutated(ancestor, 6, chance)] for family in FAMILIES}
    for family in FAMILIES * (size // len(FAMILIES)):
        members[family].append(mutated(chance.choice(members[family]), 3, chance))
    return chance.sample([(text, family) for family in FAMILIES for text in members[family]], size)


def write(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    (FOLDER / name).parent.mkdir(exist_ok=True)
    with (FOLDER / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def write_square(name: str, items: dict[str, str]) -> None:
    write(name, ["id", *items], ([key, *(distance(a, b) for b in items.values())] for key, a in items.items()))


def main() -> None:
    strings = population(REFERENCES + ROWS * len(SITES))
    references = {f"ref{i + 1}": strings.pop()[0] for i in range(REFERENCES)}
    write_square("references.csv", references)
    left = dict.fromkeys(FAMILIES, LABELS)
    for site in SITES:
        own = {f"{site[0]}{i + 1}": strings.pop() for i in range(ROWS)}
        rows = []
        for key, (text, family) in own.items():
            left[family] -= 1
            label = family if left[family] >= 0 else ""
            rows.append([key, label, text, *(distance(text, other) for other in references.values())])
        write(f"{site}.csv", ["id", "label", "string", *references], rows)
        write_square(f"{site}.distances.csv", {key: text for key, (text, _) in own.items()})
        write(f"truth/{site}.csv", ["id", "label"], ([key, family] for key, (_, family) in own.items()))


if __name__ == "__main__":
    main()
