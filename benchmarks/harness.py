"""Timing, memory and reporting shared by the benchmarks."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_gb: float
    output: str


def options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser()
    parser.add_argument("--scale", type=float, default=1.0, help="share of the documented input size")
    return parser


def scale() -> float:
    """The `--scale` argument: 1 is the documented size, and 0.01 a quick check that the script runs."""
    return float(options().parse_args().scale)


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """Wall-clock seconds of one call, and its result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def run(command: Sequence[str | os.PathLike[str]]) -> Usage:
    """Run a command to its end, measuring wall-clock time and peak resident memory."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if status:
        raise RuntimeError(f"{command[0]} failed:\n{output[-3000:]}")
    return Usage(seconds, usage.ru_maxrss / 2**20, output)


def adherence(*arguments: object) -> Usage:
    """Run the `adherence` command."""
    return run([sys.executable, "-m", "adherence", *map(str, arguments)])


def has_r_package(name: str) -> bool:
    """Whether R is installed and can load the package."""
    command = ["Rscript", "-e", f"library({name})"]
    return bool(shutil.which("Rscript")) and subprocess.run(command, capture_output=True).returncode == 0


def compare(work: str, ours: float, peer: str, theirs: float | None, target: float) -> None:
    """Print one ratio. `theirs` is None where the peer is not installed."""
    if theirs is None:
        print(f"{work}: {ours:.3g} s; {peer} is not installed, so there is no ratio", flush=True)
        return
    ratio = theirs / ours
    verdict = "met" if ratio >= target else "MISSED"
    print(
        f"{work}: {ours:.3g} s; {peer}: {theirs:.3g} s; {ratio:.3g}x (target {target:.3g}x, {verdict})",
        flush=True,
    )
