"""The dbt-duckdb plugin named in profiles.yml, through which plain dbt gets all that the command does.

The project's macros call `adapter.store_relation`, the one way for Jinja to reach a plugin. They pass a
dictionary, and read the answer from it.
"""

import os
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.flags import get_flags
from dbt_common.events.event_manager_client import add_callback_to_manager
from dbt_common.exceptions import DbtRuntimeError

from adherence.access import close_to_others
from adherence.errors import InputError
from adherence.output import Output
from adherence.refresh import working
from adherence.refresh.nodes import read_graph
from adherence.refresh.refresh import Refresh
from adherence.refresh.request import Request
from adherence.refresh.turns import Turns


def current_request() -> Request:
    """The command passes its request to dbt as an argument. Plain dbt's is in the documented variables."""
    if request := getattr(get_flags(), "ADHERENCE_REQUEST", None):
        return request
    output = Output(Path(os.environ.get("ADHERENCE_OUTPUT") or "output").expanduser().resolve())
    folder = Path(os.environ.get("ADHERENCE_INPUT", output.demo)).expanduser().resolve()
    return Request(folder, output, getattr(get_flags(), "VARS", {}))


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self.request = current_request()
        self.refresh: Refresh | None = None
        self.turns = Turns()
        add_callback_to_manager(self.turns)
        try:
            # The command holds the lock itself, and plain dbt holds it until it exits.
            if not hasattr(get_flags(), "ADHERENCE_REQUEST"):
                self.lock = self.request.output.lock()
                # Its log lies outside the output folder, and repeats the unsuppressed rates that a run prints.
                close_to_others(Path(get_flags().LOG_PATH, "dbt.log"))
            self.state = working.prepare(self.request.output)
        except InputError as error:
            raise DbtRuntimeError(str(error)) from None
        # Set here and not in the profile, where a change of folder would make dbt parse the project again.
        assert self.creds
        self.creds.path = str(self.request.output.working_file)

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        self.connection = conn
        self.request.output.closing.callback(conn.close)

    def store(self, target_config: Any) -> None:
        call = target_config.config
        try:
            if call["step"] == "start":
                self._start(call["graph"], call["selected"], call["say"])
            elif call["step"] == "finish" and self.refresh:
                self.refresh.finish(call["results"])
        except InputError as error:
            call["error"] = str(error)
        except (OSError, duckdb.IOException, duckdb.OutOfMemoryException, duckdb.FatalException) as error:
            call["error"] = f"{str(error).splitlines()[0]} Nothing was published."
        call["job"] = vars(self.state) | {"is_check": self.request.is_check}

    def _start(self, graph: dict[str, Any], keys: list[str], say: Any) -> None:
        nodes = read_graph(graph)
        selected = [name for name, node in nodes.items() if node.declared["unique_id"] in keys]
        if not any(nodes[name].is_model for name in selected):
            return
        if getattr(get_flags(), "EMPTY", False) or getattr(get_flags(), "SAMPLE", None):
            raise InputError("--empty and --sample would publish wrong numbers, and are not supported.")
        if os.environ.get("ADHERENCE_INPUT") == "":
            raise InputError(
                "ADHERENCE_INPUT is set but empty. Name the input folder, or unset it for demo data."
            )
        if self.request.folder == self.request.output.demo:
            from adherence.demo import write_demo

            say("ADHERENCE_INPUT is not set: building from synthetic DEMO data.")
            write_demo(self.request.folder)
        refresh = Refresh(self.connection.cursor(), self.request, self.state, nodes, selected, say)
        refresh.start()
        self.refresh = refresh
        if refresh.publisher.has_room_for_two:
            self.turns.widen()
