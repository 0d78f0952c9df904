#!/usr/bin/env python3
"""Print the flash and the errors of integer C beside float32, for models of real tables.

    python3 bench/integers.py ./plica ../shared/corpus

Errors are shares of the span of the model's predictions on the table. "Seen" is the greatest on its rows.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

CASES = [
    ("Thermistor, 8 ReLU", "field/thermistor.csv.gz", "--target temp --hidden 8"),
    ("Battery, 16-16 ReLU", "field/battery.csv.gz", "--target soc --ignore run --hidden 16,16"),
    ("Concrete, 24-24 tanh", "tables/concrete.csv", "--target strength --hidden 24,24 --activation tanh"),
    ("Concrete, the default", "tables/concrete.csv", "--target strength"),
]


def measure(plica: Path, folder: Path, table: Path, flags: str) -> list[str]:
    def run(*words: object) -> str:
        return subprocess.run([plica, *map(str, words)], check=True, capture_output=True, text=True).stdout

    def predict(*words: object) -> list[float]:
        return [float(row[0]) for row in list(csv.reader(run("predict", model, table, *words).splitlines()))[1:]]

    def export(*words: object) -> Any:
        return json.loads(run("export", model, "-o", folder / "net.c", "--json", *words))

    model = folder / "net.json"
    run("fit", table, *flags.split(), "-o", model)
    want = predict()
    span = max(want) - min(want)
    cells = [f"{export()['flash_bytes']:,}"]
    for bits in (16, 8):
        said = export("--fixed", bits)
        seen = max(abs(got - y) for got, y in zip(predict("--fixed", bits), want, strict=True))
        cells += [
            f"{said['flash_bytes']:,}",
            f"{100 * said['rounding'][0]['bound'] / span:.2g}%",
            f"{100 * seen / span:.2g}%",
        ]
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("plica", type=Path)
    parser.add_argument("corpus", type=Path)
    args = parser.parse_args()
    print("| Model | float32 bytes | 16-bit bytes | Proved | Seen | 8-bit bytes | Proved | Seen |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, table, flags in CASES:
        with tempfile.TemporaryDirectory() as folder:
            print(
                "|", " | ".join([name, *measure(args.plica.resolve(), Path(folder), args.corpus / table, flags)]), "|"
            )


if __name__ == "__main__":
    main()
