#!/usr/bin/env python3
"""Print the default recipe's test error on real tables: the mean over five splits, for each of three seeds.

    python3 bench/accuracy.py ./plica ../shared/corpus/tables

The folder has expected.csv, which lists each table's target, measure and bar, and for each table
NAME.csv and NAME.splits, with the test rows of a split on each line.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import fmean


def write(path: Path, rows: list[list[str]]) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def test_error(plica: Path, table: list[list[str]], target: str, held: set[int], seed: int) -> float:
    header, *rows = table
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        train = write(folder / "train.csv", [header, *(row for i, row in enumerate(rows) if i not in held)])
        test = write(folder / "test.csv", [header, *(row for i, row in enumerate(rows) if i in held)])
        model = folder / "model.json"
        subprocess.run([plica, "fit", train, "--target", target, "--seed", str(seed), "-o", model], check=True, capture_output=True)
        score = json.loads(subprocess.run([plica, "score", model, test, "--json"], check=True, capture_output=True).stdout)
    return float(1 - score["accuracy"] if "accuracy" in score else score["outputs"][0]["rmse"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("plica", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", help="only these")
    args = parser.parse_args()
    print("| Table | Measure | Seed 0 | Seed 1 | Seed 2 | Mean | Bar |\n|---|---|--:|--:|--:|--:|--:|")
    for case in csv.DictReader((args.folder / "expected.csv").read_text().splitlines()):
        name = case["table"]
        if args.tables and name not in args.tables:
            continue
        table = list(csv.reader((args.folder / f"{name}.csv").read_text().splitlines()))
        splits = [set(map(int, line.split())) for line in (args.folder / f"{name}.splits").read_text().splitlines()[:5]]
        errors = [fmean(test_error(args.plica.resolve(), table, case["target"], held, seed) for held in splits) for seed in range(3)]
        figures = " | ".join(f"{error:,.0f}" if error > 1000 else f"{error:.3g}" for error in [*errors, fmean(errors)])
        print(f"| {name} | {case['measure']} | {figures} | {case['bar']} |", flush=True)


if __name__ == "__main__":
    main()
