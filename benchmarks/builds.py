"""Sides that build a warehouse. Every run starts with a new output folder, so nothing is kept from the last."""

import json
import os
import re
import shutil
import sys
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path

import yaml

from adherence.project import PROJECT_DIR
from benchmarks.harness import Run, Side, process, scratch

ADHERENCE = Path(sys.executable).with_name("adherence")

_COLOUR = re.compile(r"\x1b\[\d+m")
_NODE = re.compile(r"of \d+ (?:OK|PASS).*? (\S+) \.* ?\[.* in ([\d.]+)s\]")
_FINISHED = re.compile(r"Finished running .*\(([\d.]+)s\)")
_HOOKS = {"adherence.on-run-start.0": "loading", "adherence.on-run-end.0": "publishing"}


def earlier_release() -> Path | None:
    """The `adherence` command of a checkout of an earlier release, in which `make install` has been run."""
    if checkout := os.environ.get("ADHERENCE_EARLIER_RELEASE"):
        return Path(checkout, ".venv/bin/adherence")
    print(
        "ADHERENCE_EARLIER_RELEASE does not name a checkout, so there is no earlier release to compare with"
    )
    return None


def demo(members: int, command: Path = ADHERENCE) -> Path:
    folder = scratch()
    process(command, "demo", folder, "--members", members)()
    return folder


def write_settings(folder: Path, settings: Mapping[str, object]) -> None:
    (folder / "settings.yml").write_text(yaml.safe_dump(dict(settings)))


def building(build: Side, out: Path, published: Path | None = None) -> Side:
    """A process that builds in `out`, which is empty or holds only a copy of the `published` warehouse."""

    def side() -> Run:
        shutil.rmtree(out, ignore_errors=True)
        if published:
            out.mkdir(mode=0o700)
            shutil.copy(published, out)
        run = build()
        # The command keeps dbt's log in a file, and plain dbt prints it.
        path = out / ".work/logs/dbt.log"
        log = _COLOUR.sub("", path.read_text() if path.exists() else run.result)
        nodes = {
            _HOOKS.get(name, name.split(".")[-1]): float(seconds) for name, seconds in _NODE.findall(log)
        }
        return replace(run, nodes=nodes, dbt_seconds=float(_FINISHED.findall(log)[-1]))

    return side


def adherence_run(
    folder: Path,
    *selectors: str,
    out: Path | None = None,
    published: Path | None = None,
    command: Path = ADHERENCE,
    **environment: object,
) -> Side:
    out = out or scratch()
    selection = ["--select", *selectors] if selectors else []
    return building(process(command, "run", folder, "--out", out, *selection, **environment), out, published)


@cache
def _target() -> Path:
    """All of a script's runs of plain dbt share a parse, as a user's do."""
    return scratch()


def _dbt(*arguments: str, **environment: object) -> Side:
    project = ["--project-dir", PROJECT_DIR, "--profiles-dir", PROJECT_DIR]
    paths = ["--target-path", _target(), "--log-path", _target()]
    return process(ADHERENCE.with_name("dbt"), *arguments, *project, *paths, **environment)


def dbt_parse() -> Side:
    return _dbt("parse", ADHERENCE_OUTPUT=scratch())


def dbt_run(folder: Path, *selectors: str, out: Path | None = None, published: Path | None = None) -> Side:
    """Plain dbt, on the selected models and their parents."""
    out = out or scratch()
    selection = ["--select", *(f"+{selector}" for selector in selectors)] if selectors else []
    return building(_dbt("run", *selection, ADHERENCE_INPUT=folder, ADHERENCE_OUTPUT=out), out, published)


def without_start(run: Run) -> Run:
    """A build's loading, models and publishing."""
    return replace(run, seconds=run.dbt_seconds)


def after_final_fills(folder: Path, mart: str) -> Side:
    """The models that a mart needs beyond final fills, from the start of the first to the end of the last."""
    out = scratch()
    dbt_run(folder, "final_fills", out=out)()
    rest = _dbt(
        *("run", "--select", f"+{mart}", "--exclude", "+final_fills"),
        ADHERENCE_INPUT=folder,
        ADHERENCE_OUTPUT=out,
    )

    def side() -> Run:
        rest()
        results = json.loads((_target() / "run_results.json").read_text())["results"]
        moments = [
            datetime.fromisoformat(step[edge])
            for result in results
            if result["unique_id"].startswith("model.")
            for step in result["timing"]
            for edge in ("started_at", "completed_at")
        ]
        return Run((max(moments) - min(moments)).total_seconds())

    return side
