"""Runs `dbt build` on the packaged project, showing progress in place of dbt's log."""

import os
import re
import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from graphlib import CycleError
from pathlib import Path
from typing import Any
from unittest.mock import patch

from adherence.errors import InputError
from adherence.project import PROJECT_DIR
from adherence.refresh import working
from adherence.refresh.nodes import Node, descendants, read_graph
from adherence.refresh.progress import Progress
from adherence.refresh.request import Request
from adherence.refresh.subjects import analysis_data, idle_nodes
from adherence.settings.schema import ANALYSIS_KINDS

# The project's `refuse` macro starts its message with this. dbt indents it, and adds the stack of macros.
_REFUSAL = re.compile(r"( *)Refused: (.*?)(\n *\n *> in |\Z)", re.DOTALL)


def build(request: Request, selectors: Sequence[str] = (), *, only_analyses: bool = False) -> None:
    """Build and publish the selected models, or all that the inputs call for.

    With `only_analyses`, the caller knows that nothing else has changed since the working file was built.
    """
    options = ["--warn-error-options", "{error: [NoNodesForSelectionCriteria]}"]
    if not selectors:
        options = [
            "--indirect-selection",
            "eager",
        ]  # the same tests, without a walk over every node's ancestors
    for selector in selectors:
        # `pdc` becomes `+pdc`, so that a selection builds in an empty folder.
        options += ["--select", re.sub(r"(^|[\s,])(?![\s,+@]|\d+\+|$)", r"\1+", selector)]
    request.examine()
    with request.output.lock():
        if not selectors:
            # Now, since the named analyses may be the first nodes.
            request.start_worker(
                [f"fit_{kind}" for kind in ANALYSIS_KINDS if getattr(request.settings, kind)]
            )
        project = Project(request)
        state = working.prepare(request.output)
        if only_analyses and state.folder == str(request.folder):
            readers = ["int_run_settings", *analysis_data(request.settings, request.inputs)]
            request.reused = set(state.built) - descendants(project.nodes, readers)
        if not project.build(options, leave_out=request.reused):
            raise InputError(f"--select {' '.join(selectors)} matches no model that these inputs can build.")


class Project:
    """The parsed dbt project. Parsing takes no vars and no folders, so it is as quick for one job as for the last."""

    def __init__(self, request: Request, profiles: Path = PROJECT_DIR, target: str = "embedded"):
        self.request, self.nodes = request, dict[str, Node]()
        work = request.output.work
        self.arguments = ["--project-dir", PROJECT_DIR, "--profiles-dir", profiles, "--target", target]
        self.arguments += ["--target-path", work / "target", "--log-path", work / "logs", "--no-write-json"]
        self.arguments += ["--log-level", "none", "--log-level-file", "info"]
        # dbt's parse is kept beside the project, as Python's bytecode is, so that a new output folder starts warm.
        # It holds no data, dbt checks it against the project's files, and a read-only install goes without.
        ours = work / "target" / "partial_parse.msgpack"
        shared = PROJECT_DIR / "target" / f"{'duckdb' if target == 'embedded' else 'spark'}_parse.msgpack"
        _copy_if_possible(shared, ours)
        self.manifest = None
        self.manifest = self._invoke("parse")
        _copy_if_possible(ours, shared)
        try:
            self.nodes = read_graph(self.manifest.flat_graph)
        except CycleError as error:
            raise InputError(
                f"These would each wait for the other: {', '.join(error.args[1][1:])}."
            ) from None
        self.idle = idle_nodes(self.nodes, request.settings, request.inputs)

    def build(self, options: Sequence[str], leave_out: Collection[str] = ()) -> bool:
        """`dbt build` without the idle models, to success. Returns whether it built any model."""
        assert self.manifest
        left_out = {*self.idle, *leave_out}
        for name in left_out:
            self.manifest.nodes[self.nodes[name].declared["unique_id"]].tags.append("left_out")
        exclusion = ["--exclude", "tag:left_out"] if left_out else []
        results = self._invoke("build", *options, *exclusion, "--exclude-resource-type", "unit_test")
        return any(result.node.resource_type == "model" for result in results)

    def _invoke(self, *command: str) -> Any:
        from dbt.cli.main import dbtRunner

        # The project is self-contained: settings meant for the user's other dbt projects must not reach it.
        foreign = re.compile("DBT_(?!ENV_SECRET_)|ADHERENCE_INPUT$")
        environment = {name: value for name, value in os.environ.items() if not foreign.match(name)}
        with patch.dict(os.environ, environment, clear=True):
            runner = dbtRunner(self.manifest, [progress := Progress(self.nodes)])
            outcome: Any = runner.invoke(
                [*command, *map(str, self.arguments)], adherence_request=self.request
            )
        progress.flush()
        messages = [str(outcome.exception)] if outcome.exception else []
        if command[0] == "build":
            failures = [result for result in outcome.result or [] if result.status in ("error", "fail")]
            failures.sort(key=lambda result: progress.place(result.node.name))
            messages += [f"{result.node.name}: {result.message}" for result in failures]
        problems = progress.problems + [_shorten(message) for message in messages]
        if problems or not outcome.success:
            raise InputError("\n".join(dict.fromkeys(problems)) or "The build did not finish.")
        return outcome.result


def _shorten(message: str) -> str:
    """A user's mistake without dbt's wrapping. Anything else is left whole."""
    if unmatched := re.search(r"selection criterion '\+?(.*)' does not match", message):
        return f"--select {unmatched[1]} matches no model."
    return (
        found[2].replace(f"\n{found[1]}", "\n").rstrip() if (found := _REFUSAL.search(message)) else message
    )


def _copy_if_possible(source: Path, target: Path) -> None:
    with suppress(OSError):
        target.parent.mkdir(exist_ok=True)
        Path(shutil.copy(source, target.with_suffix(f".{os.getpid()}"))).replace(target)
