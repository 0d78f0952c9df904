"""The time and the memory of a whole process."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def attempt(*command: object) -> tuple[int, Cost]:
    start = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, ended, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ended)
    return process.returncode, Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def run(*command: object, status: int = 0) -> Cost:
    ended, cost = attempt(*command)
    if ended != status:
        sys.exit(f"{' '.join(map(str, command))} exited {ended}, not {status}")
    return cost


def show(name: str, *costs: Cost) -> None:
    wall, cpu = sum(cost.wall for cost in costs), sum(cost.cpu for cost in costs)
    print(f"{name:32}{wall:8.2f} s{cpu:8.2f} CPU s{max(cost.megabytes for cost in costs):6.0f} MB", flush=True)
