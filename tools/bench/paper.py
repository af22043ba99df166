#!/usr/bin/env python3
"""Measures the paper's Tables 2 and 3 and Figures 5 to 8. docs/paper.md quotes its output.

Each measurement is kept as a file in the output folder, and is taken only if that file is absent. The tables and
figures are then drawn from all that are there.
"""

import argparse
import fnmatch
import json
import os
import tempfile
from pathlib import Path

from paper_parts import drawing, measurements
from paper_parts.runs import Bench


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with mnist/ and cifar10/")
    parser.add_argument("parts", nargs="*", default=["*"], help="patterns such as 'mnist01-*'; all parts by default")
    parser.add_argument("--program", type=Path, default=Path("build/labelmesh"))
    parser.add_argument("--output", type=Path, default=Path("build/paper"))
    parser.add_argument("--again", action="store_true", help="measure these parts even if they are kept")
    parser.add_argument("--list", action="store_true", help="only print the parts' names")
    args = parser.parse_intermixed_args()

    parts = measurements.all_parts()
    chosen = [name for pattern in args.parts for name in parts if fnmatch.fnmatch(name, pattern)]
    if args.list or not chosen:
        print("\n".join(parts))
        raise SystemExit(0 if args.list else "No part has such a name. Choose among those above.")
    args.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.program.resolve(), args.data, Path(scratch))
        for name in dict.fromkeys(chosen):
            file = args.output / f"{name}.json"
            if args.again or not file.exists():
                result = parts[name](bench) | {"load": os.getloadavg()[0]}
                file.write_text(json.dumps(result))
                print(name, {key: round(x, 4) for key, x in result.items() if isinstance(x, int | float)}, flush=True)
    kept = {name: json.loads(file.read_text()) for name in parts if (file := args.output / f"{name}.json").exists()}
    print(drawing.draw_all(kept, args.output))


if __name__ == "__main__":
    main()
