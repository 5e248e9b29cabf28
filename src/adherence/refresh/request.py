"""What a refresh is asked to build from. Examining it touches nothing, and needs no dbt."""

from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from adherence import __version__
from adherence.checksums import demo_files, digest, sha256
from adherence.databases.reading import ServerTable, Snapshot
from adherence.databases.server import Server
from adherence.errors import InputError
from adherence.fits import worker
from adherence.inputs.discovery import Inventory, check_folder, discover
from adherence.output import Output
from adherence.settings import Settings, read_settings
from adherence.settings.schema import Running


@dataclass(repr=False)
class Request:
    folder: Path
    output: Output
    overrides: Mapping[str, Any] = field(default_factory=dict)  # laid over settings.yml
    is_check: bool = False  # report every problem, and publish nothing
    on_spark: bool = False
    given: Collection[str] = ()  # models that were built elsewhere
    reused: Collection[str] = ()  # models that the last refresh left as this one would build them

    def __deepcopy__(self, memo: object) -> "Request":
        """dbt copies its arguments for each package that it loads."""
        return self

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.folder, self.overrides)

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.settings, self.output.work / "tables")

    @cached_property
    def publish_server(self) -> Server | None:
        wanted = self.settings.publish_database
        return Server.named_in("publish_database", wanted.url_env) if wanted else None

    @property
    def spark_tables(self) -> dict[str, str]:
        """The entries of `input_tables` that Spark reads itself."""
        return {} if self.settings.input_database else self.settings.input_tables

    @cached_property
    def inventory(self) -> Inventory:
        check_folder(self.folder)
        if self.folder == self.output.folder:
            raise InputError("The output folder must not be the input folder.")
        if self.spark_tables and not self.on_spark:
            raise InputError(
                "Setting input_tables needs input_database, which names the server. Without it, it is for a dbt "
                "project that installs this one, and for `adherence spark`."
            )
        return discover(self.folder, self.settings, self.snapshot.tables)

    def examine(self) -> tuple[Settings, Inventory]:
        """Refuse any mistake in the settings or in the files' names and headings, before a folder is made."""
        return self.settings, self.inventory

    def start_worker(self, models: Collection[str]) -> None:
        """Have a second process ready for these Python models, until the output folder is given up."""
        if models and self.settings.threads != 1:
            self.output.closing.enter_context(worker.running(models))

    @property
    def inputs(self) -> set[str]:
        return self.inventory.inputs | set(self.spark_tables)

    @cached_property
    def files(self) -> list[dict[str, Any]]:
        """Everything that is read. Whatever is missing here can change without causing a new build.

        A server's tables are known by their rows, which this copies into the output folder. That must be locked.
        """
        uses = list(self.inventory.uses())
        self.snapshot.take([source for _, source in uses])
        paths = list({source.path for _, source in uses if not isinstance(source, ServerTable)})
        with ThreadPoolExecutor() as pool:
            facts: dict[Path, dict[str, Any]] = {
                path: {"bytes": path.stat().st_size, "sha256": checksum}
                for path, checksum in zip(paths, pool.map(sha256, paths), strict=True)
            }
        facts |= {table.path: table.facts for table in self.snapshot.tables}
        return [{"file": source.label, "read_as": use, **facts[source.path]} for use, source in uses]

    @property
    def is_demo(self) -> bool:
        return {file.get("sha256") for file in self.files} <= set(demo_files(self.folder).values())

    @property
    def versions(self) -> dict[str, str]:
        return {"adherence": __version__} | {
            name: version(name) for name in ("dbt-core", "dbt-duckdb", "duckdb")
        }

    def fingerprint(self, ignoring: Collection[str] = ()) -> str:
        """Equal for two builds whose tables may stand side by side."""
        settings = self.settings.model_dump(mode="json", exclude={*Running.model_fields, *ignoring})
        return digest(settings, self.files, __version__)
