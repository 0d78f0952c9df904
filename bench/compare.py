#!/usr/bin/env python3
"""Print plica's workloads beside the fastest peer's, in rows a second.

Run it from the repository's root, with a Python that has jax and onnxruntime:

    python bench/compare.py --peers ../shared/peers/dense.py

Each workload runs in turn on plica and on the peers, several times over. The usual rate is the median
over those rounds of plica's mean, with a fit's set-up included, and of the peer's median call.
The best rate is that of the fastest call of all, for the same rows on either side.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

TARGETS = {"T1": 1.5, "T2": 1.2, "T3": 1.0, "T4": 1.0, "I1": 5.0, "I2": 1.15, "I3": 0.9, "I4": 1.3}
THREADED = ("T3", "T4", "I2", "I3")


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class Rate(NamedTuple):
    best: float
    usual: float


def over_rounds(rates: list[Rate]) -> Rate:
    return Rate(max(rate.best for rate in rates), median(rate.usual for rate in rates))


def plica_rate(binary: Path, workload: str, threads: int) -> Rate:
    text = output(binary, f"-test.bench=Workload/{workload}", "-test.benchtime=1s", f"-threads={threads}")
    return Rate(*(float(re.findall(rf"(\S+) {unit}", text)[0]) for unit in ("best-rows/s", "rows/s")))


def peer_modes(workload: str) -> list[list[str]]:
    if workload.startswith("T"):
        return [["jax"]]
    modes = [["jax"], ["onnxruntime"]]
    if workload in ("I2", "I4"):
        modes += [[*mode, "--chunk", "2048"] for mode in modes]
    return modes


def peer_rate(script: Path, workload: str, mode: list[str]) -> Rate:
    result = json.loads(output(sys.executable, script, mode[0], workload, "--threads", "1", *mode[1:]))
    return Rate(result["best_samples_per_s"], result["median_samples_per_s"])


def compare(binary: Path, script: Path, workload: str, rounds: int) -> str:
    one: list[Rate] = []
    two: list[Rate] = []
    peers: dict[str, list[Rate]] = {}
    for _ in range(rounds):
        one.append(plica_rate(binary, workload, 1))
        for mode in peer_modes(workload):
            peers.setdefault(" ".join(mode), []).append(peer_rate(script, workload, mode))
        if workload in THREADED:
            two.append(plica_rate(binary, workload, 2))
    ours, theirs = over_rounds(one), {name: over_rounds(rates) for name, rates in peers.items()}
    name = max(theirs, key=lambda name: theirs[name].usual)
    usual, best = theirs[name].usual, max(rate.best for rate in theirs.values())
    gain = f"{over_rounds(two).usual / ours.usual:.2f}×" if two else ""
    ratios = f"{ours.usual / usual:.2f}× | {ours.best / best:.2f}× | {TARGETS[workload]}×"
    return f"| {workload} | {ours.usual:,.0f} | {usual:,.0f} | {name} | {ratios} | {gain} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", default=list(TARGETS))
    parser.add_argument("--peers", type=Path, default=Path("../shared/peers/dense.py"), help="the script that times the peers")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    if not args.peers.exists():
        parser.error(f"{args.peers} does not exist; `go test -bench Workload ./bench` times plica alone")
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder) / "bench"
        output("go", "test", "-c", "-o", binary, "./bench")
        print("| | plica | Fastest peer | Which | Ratio | Best to best | Target | Gain from two threads |\n|---|--:|--:|---|--:|--:|--:|--:|")
        for workload in args.workloads:
            print(compare(binary, args.peers, workload, args.rounds), flush=True)


if __name__ == "__main__":
    main()
