#!/usr/bin/env python3
"""Print how many VNN-COMP instances plica decides, and what certificates for them and for ACAS Xu cost.

    python3 bench/verify.py ./plica ../shared/corpus

It stops at a wrong answer, and at a certificate that does not check.
"""

import argparse
import csv
import gzip
import sys
import tempfile
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from cost import Cost, attempt

PROVED, REFUTED, BAD_INPUT, UNDECIDED = range(4)
PEER_SECONDS = 20
LIMIT = "20s"  # for writing a certificate, and for checking it


class Instance(NamedTuple):
    net: Path
    spec: Path
    answer: str


class Certified(NamedTuple):
    search: Cost
    write: Cost
    check: Cost
    megabytes: float


def records(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def unpacked(net: Path, scratch: Path) -> Path:
    if net.suffix != ".gz":
        return net
    (scratch / net.stem).write_bytes(gzip.decompress(net.read_bytes()))
    return scratch / net.stem


def certify(plica: Path, case: Instance, search: Cost, proof: Path) -> list[Certified | None]:
    """The list is empty for a smooth network, and has None if no certificate was written and checked in time."""
    proof.unlink(missing_ok=True)
    status, write = attempt(plica, "verify", case.net, case.spec, "--timeout", LIMIT, "--certificate", proof)
    if status == BAD_INPUT:
        return []
    if proof.exists():
        status, check = attempt("timeout", "--signal=KILL", LIMIT, plica, "check", proof, case.net, case.spec)
        if status == PROVED:
            return [Certified(search, write, check, proof.stat().st_size / 1e6)]
        if status in (REFUTED, BAD_INPUT):
            sys.exit(f"the certificate of {case.net} {case.spec} does not hold")
    size = f"{proof.stat().st_size / 1e6:.0f} MB" if proof.exists() else "no file"
    print(f"not certified: {case.net.name} {case.spec.name}, {size}", file=sys.stderr)
    return [None]


def benchmark(plica: Path, name: str, cases: list[Instance], peers: str, scratch: Path) -> str:
    decided, certified, memory = 0, [], 0.0
    for case in cases:
        status, cost = attempt(plica, "verify", case.net, case.spec, "--timeout", "10s")
        memory = max(memory, cost.megabytes)
        if status == UNDECIDED:
            continue
        if status != (REFUTED if case.answer == "sat" else PROVED):
            sys.exit(f"{case.net} {case.spec} is {case.answer}, but plica exits {status}")
        decided += 1
        if status == PROVED:
            certified += certify(plica, case, cost, scratch / "proof.cert")
    done = [c for c in certified if c]
    cells = [name, str(len(cases)), str(decided), peers, f"{memory:.0f} MB", f"{len(done)} of {len(certified)}"]
    cells += [f"{sum(cost.wall for cost in costs):.1f} s" for costs in zip(*(c[:3] for c in done), strict=True)] or [""] * 3
    return "| " + " | ".join([*cells, f"{sum(c.megabytes for c in done):.1f} MB"]) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("plica", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("names", nargs="*", help="only these benchmarks")
    args = parser.parse_args()
    plica, acas = args.plica.resolve(), args.corpus / "acasxu"
    print("| Benchmark | Instances | plica | Best CPU tool | Best of all | Memory | Certified | Search | With writing | Check | Size |")
    print("|---|" + "--:|" * 10)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if not args.names or "acasxu" in args.names:
            cases = [Instance(acas / "onnx" / c["net"], acas / "vnnlib" / c["property"], c["answer"]) for c in records(acas / "expected.csv")]
            print(benchmark(plica, "acasxu", cases, " | ", scratch), flush=True)
        for name, group in groupby(records(args.corpus / "vnncomp/expected.csv"), lambda c: c["benchmark"]):
            if args.names and name not in args.names:
                continue
            rows, root = list(group), args.corpus / "vnncomp" / name
            cases = [Instance(unpacked(root / c["onnx"], scratch), root / c["vnnlib"], c["answer"]) for c in rows]
            peers = (sum(float(c[key] or "inf") <= PEER_SECONDS for c in rows) for key in ("cpu_s", "best_s"))
            print(benchmark(plica, name, cases, " | ".join(map(str, peers)), scratch), flush=True)


if __name__ == "__main__":
    main()
