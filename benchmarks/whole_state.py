"""The whole demo at growing sizes: each model's time and peak memory, and then the waits of those who use it.

`--members 500000 4800000` ends with a whole state, and needs 25 GB of temporary disk. Memory is the process's resident
set, sampled ten times a second.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import psutil

from adherence import sql
from benchmarks import interfaces
from benchmarks.harness import adherence, options

SHOWN = 12


def build(inputs: Path, out: Path) -> dict[str, tuple[float, float]]:
    """The seconds and peak GB of each step, with its tests."""
    steps: dict[str, tuple[float, float]] = {}
    step, last, log = "start and loading", time.perf_counter(), out.with_suffix(".txt")
    command = [sys.executable, "-m", "adherence", "run", inputs, "--out", out]
    with log.open("w") as written, log.open() as progress:
        process = psutil.Popen(command, stdout=written, stderr=subprocess.STDOUT)
        while process.poll() is None:
            for line in progress.readlines():
                if line.startswith(("[", "Publishing", "Warehouse")):
                    step = "report" if line.startswith("Warehouse") else line.split()[-1].strip(".").lower()
            seconds, peak = steps.get(step, (0, 0))
            peak = max(peak, process.memory_info().rss / 2**30)
            time.sleep(0.1)
            steps[step], last = (seconds + (now := time.perf_counter()) - last, peak), now
    if process.returncode:
        sys.exit(log.read_text()[-2000:])
    return steps


def measure(members: int, folder: Path, shown: int) -> float:
    inputs, out, limit = folder / "in", folder / "out", "4GB" if members <= 500_000 else "12GB"
    adherence("demo", inputs, "--members", members)
    with (inputs / "settings.yml").open("a") as settings:
        settings.write(f"memory_limit: {limit}\n")
    steps = build(inputs, out)
    total, peak = sum(seconds for seconds, _ in steps.values()), max(peak for _, peak in steps.values())
    summary = sql.exact_path(out / "parquet/input_summary.parquet")
    rows = dict(duckdb.execute(f"select input, rows_read from {summary}").fetchall())
    print(
        f"\n{members:,} members, {rows['pharmacy_claim']:,} pharmacy and {rows['medical_claim']:,} medical rows, "
        f"limit {limit}: {total:.0f} s, peak {peak:.1f} GB"
    )
    for name in sorted(steps, key=steps.__getitem__, reverse=True)[:shown]:
        print("{},{:.1f},{:.1f}".format(name, *steps[name]))
    print(f"adherence check: {adherence('check', inputs).seconds:.1f} s")
    interfaces.report(out)
    return total


def main(arguments: argparse.Namespace) -> None:
    earlier = None
    for members in (max(round(count * arguments.scale), 1000) for count in arguments.members):
        with TemporaryDirectory() as folder:
            seconds = measure(members, Path(folder), arguments.steps)
        if earlier:
            print(
                f"{members / earlier[0]:.1f} times the members took {seconds / earlier[1]:.1f} times as long"
            )
        earlier = members, seconds


if __name__ == "__main__":
    parser = options()
    parser.add_argument("--members", type=int, nargs="+", default=[5000, 50_000, 500_000])
    parser.add_argument("--steps", type=int, default=SHOWN, help="how many of the slowest steps to print")
    main(parser.parse_args())
