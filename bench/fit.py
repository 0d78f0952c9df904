#!/usr/bin/env python3
"""Print the time and the memory that fit and predict take, each as a whole process.

    python3 bench/fit.py ./plica --shared ../shared

The large tables are synthetic. Each time is the best of three.
"""

import argparse
import random
import tempfile
from pathlib import Path

from cost import Cost, run, show


def best(*command: object) -> Cost:
    return min(run(*command) for _ in range(3))


def synthetic(path: Path, rows: int, columns: int) -> Path:
    """Write a table whose target is x0. Its rows repeat, since Python would take long to make them all."""
    draw = random.Random(1)
    lines = [",".join(f"{draw.gauss(0, 1):.5f}" for _ in range(columns)) + "\n" for _ in range(min(rows, 50_000))]
    with path.open("w") as file:
        file.write(",".join(f"x{i}" for i in range(columns)) + "\n")
        file.writelines(lines[i % len(lines)] for i in range(rows))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("plica", type=Path)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    args = parser.parse_args()
    plica = args.plica.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        model, data = Path(scratch) / "model.json", Path(scratch) / "data.csv"
        for name, target in (("concrete", "strength"), ("california-housing", "median_house_value")):
            show(f"fit {name}", best(plica, "fit", args.shared / f"corpus/tables/{name}.csv", "--target", target, "-o", model))
        fit = (plica, "fit", data, "--target", "x0", "--holdout", 0, "-o", model)
        for rows in (100_000, 1_000_000):
            synthetic(data, rows, 20)
            show(f"fit {rows:,} x 20, 3 epochs", best(*fit, "--hidden", "64,64", "--epochs", 3))
            show(f"predict {rows:,} x 20", best(plica, "predict", model, data))
        for name, inputs, hidden, batch, rows, epochs in (("T1", 8, "64,64", 32, 8192, 400), ("T2", 8, "64,64", 256, 32768, 150), ("T3", 32, "256,256,256", 256, 8192, 40)):
            synthetic(data, rows, inputs + 1)
            cost = best(*fit, "--hidden", hidden, "--batch", batch, "--epochs", epochs, "--rate", 1e-3, "--threads", 1)
            show(f"fit as {name}: {rows * epochs / cost.wall:,.0f} rows/s", cost)


if __name__ == "__main__":
    main()
