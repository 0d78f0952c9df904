#!/usr/bin/env python3
"""Print the time and the memory that plica's proofs take, each as a whole process.

Run it from the repository's root:

    python3 bench/proofs.py ./plica --shared ../shared

It stops if an ACAS Xu answer is wrong, or if a search does not finish.
"""

import argparse
import csv
import tempfile
from pathlib import Path

from cost import run, show

PROVED, REFUTED = 0, 1


def tables(plica: Path, corpus: Path, model: Path) -> None:
    run(plica, "fit", corpus / "pump.csv", "--target", "power_w", "--ignore", "id", "--hidden", "16,16", "-o", model)
    show("pump 16,16: range", run(plica, "range", model))
    show("pump 16,16: monotone in rpm", run(plica, "monotone", model, "--increasing", "rpm"))
    run(plica, "fit", corpus / "power-plant.csv", "--target", "power", "-o", model)
    show("power plant: range to 1%", run(plica, "range", model, "--gap", "1%"))


def acasxu(plica: Path, corpus: Path) -> None:
    costs = []
    with (corpus / "expected.csv").open(newline="") as file:
        for case in csv.DictReader(file):
            status = REFUTED if case["answer"] == "sat" else PROVED
            net, spec = corpus / "onnx" / case["net"], corpus / "vnnlib" / case["property"]
            costs.append(run(plica, "verify", net, spec, "--timeout", "116s", status=status))
    show(f"ACAS Xu: all {len(costs)}", *costs)
    show("ACAS Xu: the slowest", max(costs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("plica", type=Path)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tables(args.plica.resolve(), args.shared / "corpus/tables", Path(scratch) / "model.json")
    acasxu(args.plica.resolve(), args.shared / "corpus/acasxu")


if __name__ == "__main__":
    main()
