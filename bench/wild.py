#!/usr/bin/env python3
"""Print the default recipe's test error on mixed tables beside gradient boosting's, as the mean of some seeds.

    python3 bench/wild.py ./plica ../shared/corpus/wild [PEERS.csv]

The folder has NAME.csv.gz for each table. PEERS.csv, by default the folder's expected.csv, has each one's target
and task, and the peers' errors and CPU seconds on the same folds.
"""

import argparse
import csv
import gzip
import math
import os
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import NamedTuple

Rows = list[list[str]]


class Trial(NamedTuple):
    error: float  # RMSE or log loss
    seconds: float
    covered: float  # by the 90% intervals


def write(path: Path, rows: Rows) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def trial(plica: Path, case: dict[str, str], train: Rows, test: Rows, seed: int) -> Trial:
    target, regresses = case["target"], case["task"] == "regress"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model, before = folder / "model.json", cpu_seconds()
        flags = ["--target", target, "--task", case["task"], "--seed", str(seed), "--threads", "1"]
        subprocess.run([plica, "fit", write(folder / "train.csv", train), *flags, "-o", model], check=True, capture_output=True)
        seconds = cpu_seconds() - before
        flags = ["--keep", target, *(["--interval", "90%"] if regresses else [])]
        said = subprocess.run([plica, "predict", model, write(folder / "test.csv", test), *flags], check=True, capture_output=True, text=True)
    header, *rows = csv.reader(said.stdout.splitlines())
    if not regresses:
        loss = fmean(-math.log(max(float(row[header.index(f"p_{row[0]}")]), 1e-15)) for row in rows)
        return Trial(loss, seconds, math.nan)
    numbers = [[float(cell) for cell in row] for row in rows]
    rmse = math.sqrt(fmean((predicted - truth) ** 2 for truth, predicted, _, _ in numbers))
    return Trial(rmse, seconds, fmean(low <= truth <= high for truth, _, low, high in numbers))


def mean_trial(plica: Path, folder: Path, case: dict[str, str], seeds: int) -> Trial:
    """A small table takes all four folds, and a large one the first."""
    with gzip.open(folder / f"{case['table']}.csv.gz", "rt", newline="") as file:
        header, *rows = csv.reader(file)
    draw = random.Random(7).random
    folds = [int(4 * draw()) for _ in rows]
    trials = []
    for k in range(4 if len(rows) < 5000 else 1):
        train = [header, *(row for row, fold in zip(rows, folds, strict=True) if fold != k)]
        test = [header, *(row for row, fold in zip(rows, folds, strict=True) if fold == k)]
        trials += [trial(plica, case, train, test, seed) for seed in range(seeds)]
    return Trial(*map(fmean, zip(*trials, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("plica", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("peers", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    print("| Table | plica | LightGBM | CatBoost | Ratio | CPU seconds: plica | CatBoost | Covered |\n|---|" + "--:|" * 7)
    ratios = []
    for case in csv.DictReader((args.peers or args.folder / "expected.csv").read_text().splitlines()):
        ours = mean_trial(args.plica.resolve(), args.folder, case, args.seeds)
        errors = [ours.error, float(case["lightgbm"]), float(case["catboost"])]
        ratios.append(errors[0] / min(errors[1:]))
        cells = [case["table"], *(f"{error:,.0f}" if error > 500 else f"{error:.4g}" for error in errors), f"{ratios[-1]:.3f}"]
        cells += [f"{ours.seconds:.1f}", f"{float(case['catboost_s']):.1f}", "" if math.isnan(ours.covered) else f"{ours.covered:.1%}"]
        print("|", " | ".join(cells), "|", flush=True)
    print(f"\nThe geometric mean of the ratios is {geometric_mean(ratios):.3f}.")


if __name__ == "__main__":
    main()
