#!/usr/bin/env python3
"""Print how much faster `plica regions` counts than the one-thread yardstick does.

Run it from the repository's root:

    python3 bench/regions.py --shared ../shared

plica is timed as a whole process on two threads, and the yardstick by its own clock, which leaves
out starting and loading. The best of several rounds counts, and the two counts must agree.
"""

import argparse
import json
import math
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# For each network: the yardstick's mode, and the ratio to reach.
NETWORKS = {
    "he_2-128x6-1": ("plane", 4.0),
    "he_3-32x4-1": ("vertex", 1.5),
    "he_4-26x3-1": ("vertex", 1.5),
    "def_8-10x2-1": ("simplex", 1.0),
}


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare(plica: Path, yardstick: Path, network: Path, rounds: int) -> str:
    mode, target = NETWORKS[network.stem]
    peer = json.loads(output(yardstick, mode, network))
    wall = cpu = math.inf
    for _ in range(rounds):
        began, used = time.perf_counter(), cpu_seconds()
        result = json.loads(output(plica, "regions", network, "--box", "-1:1", "--threads", "2", "--json"))
        wall, cpu = min(wall, time.perf_counter() - began), min(cpu, cpu_seconds() - used)
        if result["regions"] != peer["regions"]:
            sys.exit(f"{network.stem}: plica counts {result['regions']}, and the yardstick {peer['regions']}")
    return (
        f"| {network.stem} | {peer['regions']:,} | {wall:.3f} s | {peer['s']:.3f} s | {peer['s'] / wall:.2f}× "
        f"| {target}× | {peer['cpu'] / cpu:.2f}× |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("networks", nargs="*", default=list(NETWORKS))
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="the folder with peers/ and corpus/")
    parser.add_argument("--plica", type=Path, help="a binary to time, in place of a fresh build")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    source = args.shared / "peers" / "yardstick"
    if not source.exists():
        parser.error(f"{source} does not exist; `go test -bench Count ./region` times plica alone")
    if unknown := set(args.networks) - set(NETWORKS):
        parser.error(f"there is no {min(unknown)}; choose from {', '.join(NETWORKS)}")
    with tempfile.TemporaryDirectory() as folder:
        plica, yardstick = Path(folder) / "plica", Path(folder) / "yardstick"
        output("go", "build", "-C", source, "-o", yardstick, ".")
        if args.plica:
            plica = args.plica.resolve()
        else:
            output("go", "build", "-o", plica, "./cmd/plica")
        print("| Network | Regions | plica | Yardstick | Ratio | Target | Ratio of CPU time |\n|---|--:|--:|--:|--:|--:|--:|")
        for name in args.networks:
            print(compare(plica, yardstick, args.shared / "corpus" / "nets" / f"{name}.onnx", args.rounds), flush=True)


if __name__ == "__main__":
    main()
