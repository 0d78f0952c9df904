#!/usr/bin/env python3
"""Print plica's workloads beside the fastest peer's, in rows a second.

Run it from the repository's root, with a Python that has jax and onnxruntime:

    python bench/compare.py --peers ../shared/peers/dense.py

Each workload runs in turn on plica and on the peers, several times over, and the best of each counts.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TARGETS = {"T1": 1.5, "T2": 1.2, "T3": 1.0, "T4": 1.0, "I1": 5.0, "I2": 1.15, "I3": 0.9, "I4": 1.3}
THREADED = ("T3", "T4", "I2", "I3")


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def plica_rate(binary: Path, workload: str, threads: int) -> float:
    text = output(binary, f"-test.bench=Workload/{workload}", "-test.benchtime=0.3s", "-test.count=3", f"-threads={threads}")
    return max(map(float, re.findall(r"(\S+) rows/s", text)))


def peer_modes(workload: str) -> list[list[str]]:
    if workload.startswith("T"):
        return [["jax"]]
    modes = [["jax"], ["onnxruntime"]]
    if workload in ("I2", "I4"):
        modes += [[*mode, "--chunk", "2048"] for mode in modes]
    return modes


def peer_rate(script: Path, workload: str, mode: list[str]) -> tuple[float, str]:
    text = output(sys.executable, script, mode[0], workload, "--threads", "1", *mode[1:])
    return float(json.loads(text)["best_samples_per_s"]), " ".join(mode)


def compare(binary: Path, script: Path, workload: str, rounds: int) -> str:
    one, two, (peer, name) = 0.0, 0.0, (0.0, "")
    for _ in range(rounds):
        one = max(one, plica_rate(binary, workload, 1))
        if workload in THREADED:
            two = max(two, plica_rate(binary, workload, 2))
        peer, name = max((peer, name), *(peer_rate(script, workload, mode) for mode in peer_modes(workload)))
    gain = f"{two / one:.2f}×" if two else ""
    return f"| {workload} | {one:,.0f} | {peer:,.0f} | {name} | {one / peer:.2f}× | {TARGETS[workload]}× | {gain} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", default=list(TARGETS))
    parser.add_argument("--peers", type=Path, default=Path("../shared/peers/dense.py"), help="the script that times the peers")
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    if not args.peers.exists():
        parser.error(f"{args.peers} does not exist; `go test -bench Workload ./bench` times plica alone")
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder) / "bench"
        output("go", "test", "-c", "-o", binary, "./bench")
        print("| | plica | Fastest peer | Which | Ratio | Target | Gain from two threads |\n|---|--:|--:|---|--:|--:|--:|")
        for workload in args.workloads:
            print(compare(binary, args.peers, workload, args.rounds), flush=True)


if __name__ == "__main__":
    main()
