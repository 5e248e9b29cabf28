"""The published marts, as the sections read them."""

import json
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from adherence import sql


class Marts:
    def __init__(self, connection: DuckDBPyConnection):
        self._has_rows: dict[str, bool] = {}
        self._connection = connection
        self.info = self.first("from marts.build_info")
        self.settings = json.loads(self.info.settings)
        present = self.frame("select table_name from information_schema.tables where table_schema = 'marts'")
        self.published = set(json.loads(self.info.objects)).intersection(present.table_name)

    def has(self, *names: str) -> bool:
        """Whether all these marts were published, and have rows."""
        for name in self.published.intersection(names).difference(self._has_rows):
            query = f"select 1 from {sql.name('marts', name)} limit 1"
            self._has_rows[name] = bool(self._connection.execute(query).fetchall())
        return all(self._has_rows.get(name) for name in names)

    def has_column(self, name: str, column: str) -> bool:
        """False where an earlier release published the mart without it."""
        return column in self._connection.sql(f"from {sql.name('marts', name)}").columns

    def frame(self, query: str, *parameters: Any) -> pd.DataFrame:
        """A query's rows, with NaN for a null number. It must aggregate, or else have a limit."""
        frame = self._connection.execute(query, parameters).df()
        nullable = [name for name, kind in frame.dtypes.items() if str(kind).startswith("Int")]
        return frame.astype(dict.fromkeys(nullable, float))

    def rows(self, query: str, *parameters: Any) -> list[Any]:
        return list(self.frame(query, *parameters).itertuples(index=False))

    def first(self, query: str, *parameters: Any) -> Any:
        return self.rows(query, *parameters)[0]

    def threshold(self, drug_class: str) -> float:
        thresholds = self.settings["adherence_thresholds"]
        return float(thresholds.get(drug_class, thresholds["default"]))
