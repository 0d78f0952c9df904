#!/usr/bin/env python3
"""Time plica approx on a list of formulas, proof included, and print a table.

    python3 bench/approx.py ./plica ../shared/corpus/approx.csv

The list is a CSV file with the columns formula, box, tol and activation. Without one, it runs the headline cases.
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

FRANKE = (
    "0.75*exp(-((9*x-2)^2+(9*y-2)^2)/4)+0.75*exp(-(9*x+1)^2/49-(9*y+1)/10)"
    "+0.5*exp(-((9*x-7)^2+(9*y-3)^2)/4)-0.2*exp(-(9*x-4)^2-(9*y-7)^2)"
)
DAMPED, DAMPED_BOX = "a*exp(-g*t)*cos(w*t)", "a=0.5:1 g=0:1 w=1:3 t=0:2"
HEADLINES = [
    ("log(x)", "x=0.01:10", "1e-4", "relu"),
    ("sin(x)", "x=0:2*pi", "1e-8", "relu"),
    ("sin(x)", "x=0:2*pi", "1e-3", "sigmoid"),
    (FRANKE, "x=0:1 y=0:1", "1e-3", "relu"),
    (FRANKE, "x=0:1 y=0:1", "1e-3", "tanh"),
    (DAMPED, DAMPED_BOX, "1e-3", "relu"),
    (DAMPED, DAMPED_BOX, "1e-2", "tanh"),
]


def measure(plica: Path, folder: Path, formula: str, box: str, tol: str, activation: str) -> str:
    sides = [word for side in box.split() for word in ("--box", side)]
    flags = ["--tol", tol, "--activation", activation, "--json", "-o", str(folder / "net.json")]
    start = time.perf_counter()
    with subprocess.Popen([plica, "approx", *sides, *flags, "--", formula], stdout=subprocess.PIPE) as process:
        printed = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    result = json.loads(printed) if printed else {"units": "", "bound": "nan"}
    name = formula if len(formula) <= 40 else formula[:39] + "…"
    failure = f" (exit {os.waitstatus_to_exitcode(status)})" if status else ""
    cells = (f"`{name}`{failure}", activation, tol, result["units"], f"{float(result['bound']):.3g}")
    return "| " + " | ".join(map(str, (*cells, f"{wall:.2f}", f"{cpu:.2f}", usage.ru_maxrss // 1024))) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("plica", type=Path)
    parser.add_argument("cases", type=Path, nargs="?")
    args = parser.parse_args()
    cases = HEADLINES
    if args.cases:
        with args.cases.open(newline="") as file:
            cases = [(row["formula"], row["box"], row["tol"], row["activation"]) for row in csv.DictReader(file)]
    print("| Formula | Activation | Tolerance | Units | Proved | Seconds | CPU seconds | Peak MB |\n" + "|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            print(measure(args.plica.resolve(), Path(folder), *case), flush=True)


if __name__ == "__main__":
    main()
