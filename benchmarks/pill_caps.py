"""Pill caps from CSV files to published types, against the release that ADHERENCE_EARLIER_RELEASE names."""

from pathlib import Path

import numpy as np
import pyarrow.csv

from adherence.demo import caps
from benchmarks.builds import adherence_run, earlier_release
from benchmarks.harness import Side, faster, race, scaled, scratch

WARM_UP = 100


def sides(subjects: int, earlier: Path | None) -> list[Side | None]:
    folder = scratch()
    for name, table in caps.tables(np.random.default_rng(0), subjects).items():
        pyarrow.csv.write_csv(table, folder / f"{name}.csv")
    return [adherence_run(folder), earlier and adherence_run(folder, command=earlier)]


def main() -> None:
    subjects, earlier = scaled(10_000, WARM_UP), earlier_release()
    ours, theirs = race(*sides(subjects, earlier), warm_up=sides(WARM_UP, earlier))
    faster(f"Pill caps, {subjects:,} subjects", ours, "the earlier release", theirs, 2)


if __name__ == "__main__":
    main()
