"""The start and the end of a `dbt run` or `dbt build` in the working file."""

import shutil
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from duckdb import DuckDBPyConnection

from adherence.databases.publishing import ServerPublisher
from adherence.errors import InputError
from adherence.fits.results import describe_refits
from adherence.inputs.folder import load_folder
from adherence.inputs.formats import Parquet
from adherence.inputs.source import Source
from adherence.refresh import history, working
from adherence.refresh.handover import attach_marts
from adherence.refresh.named import check_named_tables
from adherence.refresh.nodes import Node
from adherence.refresh.previous import readable
from adherence.refresh.publish import Publisher
from adherence.refresh.request import Request
from adherence.refresh.shrinkage import refuse_shrinkage
from adherence.refresh.subjects import analysis_data, idle_nodes
from adherence.refresh.summary import describe_inputs, summarise


class Refresh:
    def __init__(
        self,
        connection: DuckDBPyConnection,
        request: Request,
        state: working.State,
        nodes: Mapping[str, Node],
        selected: Collection[str],
        say: Callable[[str], object],
    ):
        self.connection, self.request, self.state, self.nodes, self.say = (
            connection,
            request,
            state,
            nodes,
            say,
        )
        self.selected = set(selected)
        self.models = {name for name in selected if nodes[name].is_model}
        self.idle = idle_nodes(nodes, request.settings, request.inputs)
        self.publisher = Publisher(connection, request, nodes)
        has_server = request.settings.publish_database and not request.is_check
        self.server = ServerPublisher(request, nodes, self.idle) if has_server else None

    def start(self) -> None:
        """Refuse what must not run, load the inputs, and forget what is about to be rebuilt."""
        request, state = self.request, self.state
        self.say("\n".join(describe_inputs(request.inventory)))
        shutil.rmtree(request.output.scratch, ignore_errors=True)
        request.output.scratch.mkdir()
        accounted_for = {*self.models, *self.idle, *request.given, *request.reused}
        left_out = {name for name, node in self.nodes.items() if node.is_model} - accounted_for
        previous = self.publisher.check(self.models, is_partial=bool(left_out) and not request.given)
        if self.server:
            self.server.check(previous.fingerprint)
        is_loaded = (state.fingerprint, state.folder) == (request.fingerprint(), str(request.folder))
        kept = set(state.built if left_out and is_loaded and not request.given else request.reused)
        self._check_parents(self.models, accounted_for | kept)

        request.start_worker(
            [name for name in self.models if self.nodes[name].declared["language"] == "python"]
        )
        request.output.receipt.unlink(missing_ok=True)
        working.configure(self.connection, request.settings)
        for note in history.restore(self.connection, request.output, self.nodes, previous, request.is_demo):
            self.say(note)
        state.built = sorted(kept - self.models)
        (state if kept else working.State()).write(self.connection)
        working.clear(self.connection, self.nodes, self.selected, is_loaded=bool(kept))
        if not kept:
            self._load()
        self.publisher.has_room_for_two = working.has_room_for_two(self.connection)
        check_named_tables(self.connection, request.settings, self.nodes, self.idle)
        state.fingerprint, state.folder = request.fingerprint(), str(request.folder)
        state.settings = request.settings.model_dump(mode="json")
        state.idle = sorted(self.idle - self.selected)
        state.write(self.connection)
        self.connection.execute(
            "delete from build.statements where not list_contains(?, model)", [state.built]
        )
        for name, tables in analysis_data(request.settings, request.inputs).items():
            self.connection.execute(f"create or replace table build.{name} as select ? as tables", [tables])
        for node in self.nodes.values():
            if (
                node.kind == "seed"
                and node.name not in self.selected
                and self.selected.intersection(node.children)
            ):
                working.load_seed(self.connection, node)

    def _load(self) -> None:
        request = self.request
        self.state.inputs = load_folder(self.connection, request.inventory, request.settings, self.say)
        self._refuse_changed()
        if request.given:
            attach_marts(self.connection, request.output, rebuilt=self.models)

    def _check_parents(self, names: Collection[str], available: Collection[str]) -> None:
        for name in sorted(names):
            for parent in (self.nodes[parent] for parent in self.nodes[name].parents):
                if parent.kind == "ephemeral":
                    self._check_parents([parent.name], available)
                elif parent.is_model and parent.name not in available:
                    raise InputError(
                        f"{name} needs {parent.name}, which is not built from these inputs. Select +{name}."
                    )

    def _refuse_changed(self, kind: type = Source) -> None:
        for _, source in self.request.inventory.uses():
            if isinstance(source, kind) and source.has_changed:
                raise InputError(
                    f"{source.label} changed during the run, so nothing was published. Run again."
                )

    def finish(self, results: Iterable[Any]) -> None:
        """Record the models that were built and passed their tests, and publish if nothing failed."""
        self._refuse_changed(Parquet)  # which is read in place throughout
        built = self.models.intersection(r.node.name for r in results if r.status == "success")
        failures = [r for r in results if r.status not in ("success", "pass", "warn", "no-op")]
        tests = [failure.node for failure in failures if failure.node.resource_type == "test"]
        built -= {key.split(".")[2] for test in tests for key in test.depends_on.nodes}
        self.state.built = sorted({*self.state.built, *built})
        self.state.write(self.connection)
        if failures or built != self.models:
            self.say("Nothing was published.")
            return
        lines = summarise(self.connection, self.state.built) + describe_refits(self.connection, self.models)
        if not self.request.is_check:
            if not self.request.settings.accept_changes:
                refuse_shrinkage(self.connection, readable(self.request.output), self.state.built)
            self.say("Publishing.")
            lines += self.publisher.publish(self.state.built, self.models)
        self.say("\n".join(lines))
        if self.server:
            self.say("\n".join(self.server.publish(self.connection)))
