"""`adherence fit`: the statistical models, on DuckDB, from the marts that `adherence spark` wrote."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb

from adherence.errors import InputError
from adherence.inputs.catalog import declared_inputs
from adherence.inputs.discovery import Inventory
from adherence.output import Output
from adherence.refresh.handover import Handover, attach_marts
from adherence.refresh.invoke import Project
from adherence.refresh.previous import read_previous, readable
from adherence.refresh.request import Request
from adherence.refresh.shrinkage import Volumes, measure, refuse_shrinkage
from adherence.refresh.working import configure
from adherence.settings.schema import Analyses, Running


class FitRequest(Request):
    """Loads only the study tables, and reads Spark's marts where they lie."""

    def __init__(self, folder: Path, output: Output, overrides: Mapping[str, Any]):
        self.handover = Handover.read(output)
        given = [path.name for path in Handover.folder(output).iterdir() if path.is_dir()]
        super().__init__(folder, output, overrides, on_spark=True, given=given)

    @cached_property
    def inventory(self) -> Inventory:
        found = super().inventory
        wide = {
            name: files for name, files in found.direct.items() if declared_inputs()[name].keeps_other_columns
        }
        return Inventory(direct=wide, studies=found.studies, unused=found.unused)

    @property
    def inputs(self) -> set[str]:
        return set(self.handover.inputs)

    @cached_property
    def files(self) -> list[dict[str, Any]]:
        built: dict[str, Any] = {"built_at": self.handover.built_at, "built_from": self.handover.files}
        if self.volumes:
            # The next build is compared with these, by when Spark will have replaced the marts.
            built["volumes"] = vars(self.volumes)
        return [*super().files, {"file": "spark/marts", "read_as": "marts", **built}]

    @property
    def is_demo(self) -> bool:
        return self.handover.is_demo and Request(self.folder, self.output, on_spark=True).is_demo

    @cached_property
    def volumes(self) -> Volumes | None:
        if "data_range" not in self.given:
            return None
        with self._marts() as connection:
            return measure(connection, "marts", self.given, self.handover.is_demo)

    def refuse_shrinkage(self) -> None:
        """The marts are finished, so they can be compared with the published warehouse before any fit runs."""
        if read_previous(self.output).fingerprint and not self.settings.accept_changes:
            with self._marts() as connection:
                refuse_shrinkage(connection, readable(self.output), self.given, self.volumes)

    @contextmanager
    def _marts(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with duckdb.connect(config={"temp_directory": str(self.output.work / "spill")}) as connection:
            configure(connection, self.settings)
            attach_marts(connection, self.output)
            yield connection


def main(folder: Path, out: Path, accept_changes: bool) -> None:
    request = FitRequest(folder, Output(out), {"accept_changes": True} if accept_changes else {})
    request.examine()
    # No model that runs on Spark reads these, so they may change between the two commands.
    free = {*Analyses.model_fields, *Running.model_fields}
    for name, value in request.settings.model_dump(mode="json", exclude=free).items():
        if value != request.handover.settings.get(name):
            raise InputError(
                f"Setting {name} changed since Spark built the marts. Run `adherence spark` again."
            )
    with request.output.lock():
        request.refuse_shrinkage()
        Project(request).build(["--select", "adherence.fits+ int_run_settings visit_follow_up"])
