"""Timing whole commands: CPU time, wall time and peak memory."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Command = Sequence[object]


@dataclass(frozen=True)
class Cost:
    """Seconds of CPU (user and system), seconds on the clock, and peak resident MB."""

    cpu: float
    wall: float
    peak_mb: float


def measure(command: Command) -> Cost:
    """Runs `command`, which must succeed, and drops its standard output."""
    # A child's peak starts at its parent's size, so a small process stands between them.
    launcher = [sys.executable, "-S", __file__, *map(str, command)]
    done = subprocess.run(launcher, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def best(costs: Sequence[Cost]) -> Cost:
    """The least times, since noise only adds to them, and the highest peak."""
    return Cost(
        min(cost.cpu for cost in costs),
        min(cost.wall for cost in costs),
        max(cost.peak_mb for cost in costs),
    )


def in_turn(commands: Mapping[str, Command], rounds: int) -> dict[str, list[Cost]]:
    """Runs the commands in turn, so that a slow spell of the machine hits them alike."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            costs[name].append(measure(command))
    return costs


def best_of(commands: Mapping[str, Command], rounds: int = 3) -> dict[str, Cost]:
    return {name: best(runs) for name, runs in in_turn(commands, rounds).items()}


def launch(command: list[str]) -> int:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    peak_unit = 1 if sys.platform == "darwin" else 1024
    print(
        usage.ru_utime + usage.ru_stime,
        time.perf_counter() - start,
        usage.ru_maxrss * peak_unit / 1e6,
    )
    return int(status != 0)


if __name__ == "__main__":
    sys.exit(launch(sys.argv[1:]))
