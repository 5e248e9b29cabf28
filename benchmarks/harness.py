"""Times every benchmark in the same way, and prints its ratios.

A side is a function that does some work once and returns a `Run`. `race` warms each side up, lets the sides take
turns, and gives the median of each. A peer that is not installed is None, and so is its result.
"""

import argparse
import atexit
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from statistics import median
from threading import Event
from typing import Any

import psutil

# A script may add arguments of its own before it first asks for the options.
ARGUMENTS = argparse.ArgumentParser()
ARGUMENTS.add_argument("--scale", type=float, default=1.0, help="share of the documented input size")
ARGUMENTS.add_argument("--runs", type=int, default=3, help="timed runs of each side (%(default)s)")
ARGUMENTS.add_argument("--no-warm-up", action="store_true", help="for a quick check that a script works")
ARGUMENTS.add_argument("--nodes", type=int, default=8, help="how many of the slowest dbt nodes to print")

SAMPLE_SECONDS = 0.2


@dataclass(frozen=True)
class Run:
    seconds: float
    #: What a process printed, or what a function returned.
    result: Any = None
    peak_gb: float = 0.0
    #: dbt's own time from its first hook to its last, which leaves out its start and parse.
    dbt_seconds: float = 0.0
    #: The seconds of each dbt node. Nodes overlap, so their sum means nothing.
    nodes: Mapping[str, float] = field(default_factory=dict)


Side = Callable[[], Run]


@cache
def options() -> argparse.Namespace:
    return ARGUMENTS.parse_args()


def scaled(size: int, least: int = 1) -> int:
    """A documented size, times `--scale`."""
    return max(round(size * options().scale), least)


def scratch() -> Path:
    """A new folder, which is removed when the script ends."""
    folder = tempfile.mkdtemp(prefix="benchmark-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def race(*sides: Side | None, warm_up: Sequence[Side | None] | None = None) -> list[Any]:
    """The median run of each side. Long work may name the same sides on a small input as its `warm_up`."""
    if not options().no_warm_up:
        for side in filter(None, sides if warm_up is None else warm_up):
            side()
    turns = [[side and side() for side in sides] for _ in range(options().runs)]
    return [runs[0] and _median(runs) for runs in zip(*turns, strict=True)]


def _median(runs: Sequence[Run]) -> Run:
    """The middle run, with the highest peak of any."""
    return replace(
        sorted(runs, key=lambda run: run.seconds)[len(runs) // 2],
        seconds=median(run.seconds for run in runs),
        dbt_seconds=median(run.dbt_seconds for run in runs),
        peak_gb=max(run.peak_gb for run in runs),
    )


def call(work: Callable[[], object], before: Callable[[], object] = lambda: None) -> Side:
    """A function in this process. `before` prepares each run, and is not timed."""

    def side() -> Run:
        before()
        start = time.perf_counter()
        result = work()
        return Run(time.perf_counter() - start, result)

    return side


def process(*command: object, **environment: object) -> Side:
    """A command from its start to its exit, with the peak memory of it and its children together."""
    words = [str(word) for word in command]
    variables = os.environ | {name: str(value) for name, value in environment.items()}

    def side() -> Run:
        ended = Event()
        with ThreadPoolExecutor(1) as watcher:
            start = time.perf_counter()
            running = subprocess.Popen(
                words, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            )
            peak = watcher.submit(_peak_gb, psutil.Process(running.pid), ended)
            try:
                printed, _ = running.communicate()
                seconds = time.perf_counter() - start
            finally:
                ended.set()
        if running.returncode:
            raise RuntimeError(f"{words[0]} failed:\n{printed[-3000:]}")
        return Run(seconds, printed, peak.result())

    return side


def _peak_gb(root: psutil.Process, ended: Event) -> float:
    """Resident memory is sampled, because the system keeps no peak for a tree of processes."""
    peak = 0
    while not ended.wait(SAMPLE_SECONDS):
        with suppress(psutil.NoSuchProcess):
            tree = [root, *root.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in tree))
    return peak / 2**30


def python(script: str, *arguments: object) -> Side:
    return process(sys.executable, "-c", script, *arguments)


def r(script: str, *arguments: object, needs: Sequence[str]) -> Side | None:
    """An R script, if R has the packages that it needs."""
    loading = ["Rscript", "-e", "; ".join(f"loadNamespace('{package}')" for package in needs)]
    if not shutil.which("Rscript") or subprocess.run(loading, capture_output=True).returncode:
        return None
    path = scratch() / "peer.R"
    path.write_text(script)
    return process("Rscript", path, *arguments)


def self_timed(side: Side | None) -> Side | None:
    """A process that times a part of itself, and prints those seconds as its last word."""
    if side is None:
        return None

    def timed() -> Run:
        run = side()
        return replace(run, seconds=float(run.result.split()[-1]))

    return timed


def study_table(name: str) -> Path | None:
    """One of the published studies' tables, which are not part of the project."""
    if folder := os.environ.get("ADHERENCE_REFERENCE_DATA"):
        return Path(folder, "data/studies", name)
    print(f"ADHERENCE_REFERENCE_DATA is not set, so there is no {name}")
    return None


def verdict(target: str, is_met: bool) -> str:
    return f"(target {target}, {'met' if is_met else 'MISSED'})"


def report(work: str, ours: Run, remark: str = "") -> None:
    """Print our time and, for a build, where it went."""
    print(f"{work}: {ours.seconds:.3g} s{remark}", flush=True)
    if ours.nodes:
        slowest = sorted(ours.nodes, key=ours.nodes.__getitem__, reverse=True)[: options().nodes]
        times = ", ".join(f"{name:.40} {ours.nodes[name]:.3g} s" for name in slowest)
        print(f"  Peak {ours.peak_gb:.2f} GB. dbt's {len(ours.nodes)} nodes took {ours.dbt_seconds:.3g} s.")
        print(f"  Slowest: {times}", flush=True)


def faster(work: str, ours: Run, peer: str, theirs: Run | None, target: float | None = None) -> None:
    """Print how many times as fast as the peer we are."""
    if theirs is None:
        report(work, ours, f"; {peer} is not installed, so there is no ratio")
        return
    ratio = theirs.seconds / ours.seconds
    judged = f" {verdict(f'{target:g}x', ratio >= target)}" if target else ""
    report(work, ours, f"; {peer}: {theirs.seconds:.3g} s; {ratio:.3g}x as fast{judged}")


def longer(work: str, ours: Run, yardstick: str, theirs: Run, limit: float | None = None) -> None:
    """Print how many times as long as some other work ours takes."""
    ratio = ours.seconds / theirs.seconds
    judged = f" {verdict(f'at most {limit:.3g}', ratio <= limit)}" if limit else ""
    report(work, ours, f"; {yardstick}: {theirs.seconds:.3g} s; {ratio:.3g} times as long{judged}")
