#!/usr/bin/env python3
"""Print plica's workloads beside the fastest peer's, in rows a second.

Run it from the repository's root, with a Python that has jax and onnxruntime:

    python bench/compare.py --peers ../shared/peers/dense.py

In each round a workload runs on plica and then on each peer, and the fastest call of either side counts.
The rates and their ratio are the medians over the rounds.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

TARGETS = {"T1": 2.0, "T2": 1.25, "T3": 1.15, "T4": 1.2, "I1": 5.0, "I2": 1.6, "I3": 1.0, "I4": 1.4}
THREADED = ("T3", "T4", "I2", "I3")


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def plica_rate(binary: Path, workload: str, threads: int) -> float:
    text = output(binary, f"-test.bench=Workload/{workload}", "-test.benchtime=1s", f"-threads={threads}")
    return float(re.findall(r"(\S+) best-rows/s", text)[0])


def peer_modes(workload: str) -> list[list[str]]:
    if workload.startswith("T"):
        return [["jax"]]
    modes = [["jax"], ["onnxruntime"]]
    if workload in ("I2", "I4"):
        modes += [[*mode, "--chunk", "2048"] for mode in modes]
    return modes


def peer_rate(script: Path, workload: str, mode: list[str]) -> float:
    result = json.loads(output(sys.executable, script, mode[0], workload, "--threads", "1", *mode[1:]))
    return float(result["best_samples_per_s"])


def compare(binary: Path, script: Path, workload: str, rounds: int) -> str:
    ours: list[float] = []
    theirs: list[tuple[float, str]] = []
    for _ in range(rounds):
        ours.append(plica_rate(binary, workload, 1))
        theirs.append(max((peer_rate(script, workload, mode), mode[0]) for mode in peer_modes(workload)))
    ratio = median(rate / peer for rate, (peer, _) in zip(ours, theirs, strict=True))
    peer, name = sorted(theirs)[rounds // 2]
    gain = f"{plica_rate(binary, workload, 2) / median(ours):.2f}×" if workload in THREADED else ""
    return f"| {workload} | {median(ours):,.0f} | {name}, {peer:,.0f} | {ratio:.2f}× | {TARGETS[workload]}× | {gain} |"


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
        print("| | plica | Fastest peer | Ratio | Target | Gain from two threads |\n|---|--:|--:|--:|--:|--:|")
        for workload in args.workloads:
            print(compare(binary, args.peers, workload, args.rounds), flush=True)


if __name__ == "__main__":
    main()
