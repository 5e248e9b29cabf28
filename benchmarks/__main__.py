"""Runs every benchmark in turn, each in a process of its own. Arguments are passed on."""

import platform
import subprocess
import sys

from joblib import cpu_count

WHOLE_PROCESSES = [
    "release",
    "pill_caps",
    "whole_process",
    "large_tables",
    "classifiers",
    "part_d",
    "comorbidity",
    "cohorts",
    "corners",
    "whole_state",
]
PARTS_OF_A_PROCESS = ["measures", "mems", "lasso", "mixed_model", "joint_model", "loading", "postgres"]
ACCURACY = ["forecast", "joint_coverage", "supd"]

print(f"{platform.platform()}, {cpu_count()} cores, Python {platform.python_version()}")
failed = []
for name in [*WHOLE_PROCESSES, *PARTS_OF_A_PROCESS, *ACCURACY]:
    print(f"\n## {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
