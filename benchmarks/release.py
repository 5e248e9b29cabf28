"""The whole `adherence run` against an earlier release's, on the input that the earlier release's demo writes.

Name a checkout of it, with its own .venv, in ADHERENCE_EARLIER_RELEASE. Up to 5,000 members, the first run after
installing is timed too. From 500,000, so is the weekly job.
"""

import compileall
import shutil
import tomllib
from pathlib import Path

from adherence.project import PROJECT_DIR
from benchmarks.builds import ADHERENCE, adherence_run, demo, earlier_release
from benchmarks.harness import ARGUMENTS, Run, Side, faster, longer, options, race, scaled, scratch

# Nothing smaller is built. The demo of 0.2.0 hides some refills under an unmapped code, for which a small one is refused.
SMALL, LARGE = 5000, 500_000


def install() -> Path:
    """A copy of the files that a wheel holds, with bytecode as pip leaves it, and no compiled kernel or kept parse."""
    copy = scratch()
    wheel = tomllib.loads((PROJECT_DIR / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"][
        "wheel"
    ]
    for name in [*wheel["packages"], *wheel["force-include"]]:
        if (PROJECT_DIR / name).is_dir():
            shutil.copytree(PROJECT_DIR / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(PROJECT_DIR / name, copy)
    compileall.compile_dir(copy / "src", quiet=1)
    return copy


def first_run(folder: Path) -> Side:
    def side() -> Run:
        return adherence_run(folder, PYTHONPATH=install() / "src", NUMBA_CACHE_DIR=scratch())()

    return side


def main() -> None:
    ARGUMENTS.add_argument("--members", type=int, nargs="+", default=[SMALL, LARGE])
    earlier = earlier_release()

    def both(folder: Path) -> list[Side | None]:
        return [adherence_run(folder), earlier and adherence_run(folder, command=earlier)]

    warm_up = both(demo(SMALL, earlier or ADHERENCE))
    for size in options().members:
        members = scaled(size, SMALL)
        folder = demo(members, earlier or ADHERENCE)
        first = first_run(folder) if size <= SMALL else None
        weekly = adherence_run(folder, "exposure:weekly") if size >= LARGE else None
        ours, theirs, first, weekly = race(*both(folder), first, weekly, warm_up=warm_up)
        # Both releases stay warm for the next size.
        warm_up = []
        target = 2 if size <= SMALL else 1.5
        faster(f"The whole run, {members:,} members", ours, "the earlier release", theirs, target)
        if first:
            longer("The first run after installing", first, "a later one", ours, 1.5)
        if weekly:
            longer("The weekly job", weekly, "the whole run", ours, 1 / 3)


if __name__ == "__main__":
    main()
