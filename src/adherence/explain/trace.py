"""Reads one person's rows from the marts."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from duckdb import DuckDBPyConnection

from adherence import sql
from adherence.errors import InputError

Row = dict[str, Any]

_FILL_ORDER = "fill_date, ingredient, supply_start"
# The marts that are read, each with the order of a person's rows.
ORDERS = {
    "dim_member": "person_id",
    "enrollment_spans": "start_date, payer",
    "stay_spans": "start_date",
    "status_spans": "start_date, status",
    "final_fills": "fill_date, source_file, row_number",
    "uncounted_rows": "row_date, source_file, row_number",
    "shifted_fills": f"drug_class, period_start, {_FILL_ORDER}",
    "coverage_spans": "start_date",
    "pdc": "drug_class, period_start",
    "pdc_by_ingredient": "ingredient, period_start",
    "mpr": "drug_class, period_start",
    "part_d_adherence": "measure, measurement_year, payer",
    "part_d_shifted_fills": _FILL_ORDER,
    "part_d_spans": "start_date",
    "measure_results": "measurement_year, payer, measure",
    "open_gaps": "measure, payer",
    "outreach": "measure, payer",
    "member_risk": "period_start",
    "mems_summary": "start_date",
    "mems_days": "dosing_date",
    "mems_openings": "opened_at",
    "mems_patterns": "status",
    "mems_intervals": "interval_number",
    "mems_clusters": "cluster",
    "mixed_residuals": "analysis, visit",
    "joint_residuals": "analysis, visit",
    "joint_forecasts": "analysis, step",
}
# Stockpiled supply can pass the year 9999, where dates arrive as text. Print those, and count with this.
_COLUMNS = dict.fromkeys(
    ["shifted_fills", "part_d_shifted_fills"], "*, supply_start - fill_date as shift_days"
)
# A selection may publish a measure without the marts that explain it.
_SHARED = ["dim_member", "enrollment_spans", "stay_spans", "final_fills", "uncounted_rows", "products"]
_NEEDS = {
    "final_fills": [*_SHARED, "known_drugs", "data_range", "period_months", "shifted_fills"],
    "shifted_fills": ["coverage_spans", "pdc", "pdc_by_ingredient"],
    "pdc": ["final_fills"],
    "part_d_adherence": ["final_fills", "part_d_shifted_fills", "part_d_spans", "status_spans"],
    "measure_results": ["measures"],
    "mems_summary": ["mems_days", "mems_openings"],
}
# The weekly job has these, which are enough to answer a question about its list.
_ENOUGH = {"part_d_adherence", "final_fills", "products", "data_range", "measures"}
BUILD_THE_REST = "Run `adherence run` on the same inputs with --select exposure:explain, or without --select."


@dataclass(frozen=True)
class Trace:
    """A person's rows in each mart, the reference rows that they need, and the part that was asked for."""

    person_id: str
    marts: Mapping[str, list[Row]]
    settings: Mapping[str, Any]
    drug_class: str | None = None
    year: int | None = None
    #: The warehouse has the results and the fills, but not all the marts that lead from one to the other.
    is_partial: bool = False
    _indexes: dict[tuple[str, ...], dict[tuple[Any, ...], list[Row]]] = field(
        default_factory=dict, repr=False
    )

    def rows(self, mart: str, **equal: Any) -> list[Row]:
        """The rows with these values. A mart is indexed the first time that it is asked by these columns."""
        if (name := (mart, *equal)) not in self._indexes:
            index = self._indexes[name] = {}
            for row in self.marts.get(mart, []):
                index.setdefault(tuple(row[column] for column in equal), []).append(row)
        return self._indexes[name].get(tuple(equal.values()), [])

    def one(self, mart: str, **equal: Any) -> Row:
        """The first such row, or an empty one."""
        return next(iter(self.rows(mart, **equal)), {})

    def shows(self, drug_class: str | None, first: date, last: date) -> bool:
        is_in_year = self.year is None or first.year <= self.year <= last.year
        return is_in_year and self.drug_class in (None, drug_class)

    def period_end(self, period_start: date) -> date:
        return self.one("period_months", period_start=period_start)["period_end"]

    def study_periods(self) -> list[tuple[str, date]]:
        """Each class and period with supply, whether or not it has a PDC."""
        if self.is_partial:
            return []
        found = {(row["drug_class"], row["period_start"]) for row in self.rows("coverage_spans")}
        return sorted(key for key in found if self.shows(*key, self.period_end(key[1])))

    def part_d_periods(self) -> list[Row]:
        rows = self.rows("part_d_adherence")
        return [row for row in rows if self.shows(row["measure"], row["index_date"], row["measured_to"])]

    def part_d_spans(self, period: Row) -> list[Row]:
        return self.rows("part_d_spans", **{k: period[k] for k in ("payer", "measure", "measurement_year")})


def distinct(rows: Iterable[Row], column: str) -> list[Any]:
    """A column's values in their order, without repeats or nulls."""
    return [value for value in dict.fromkeys(row[column] for row in rows) if value is not None]


def read_trace(
    connection: DuckDBPyConnection, person_id: str, drug_class: str | None = None, year: int | None = None
) -> Trace:
    """Raises InputError, without the id, for a person whom no mart knows."""

    def read(query: str) -> list[Row]:
        result = connection.execute(query)
        names = [column[0] for column in result.description]
        return [dict(zip(names, values, strict=True)) for values in result.fetchall()]

    [info] = read("select settings, objects from marts.build_info")
    published = set(json.loads(info["objects"]))
    missing = {name for mart in published for name in _NEEDS.get(mart, [])} - published
    if missing and not published >= _ENOUGH:
        raise InputError(
            f"This warehouse holds a selection without {', '.join(sorted(missing))}. {BUILD_THE_REST}"
        )

    person_id = person_id.strip().encode(errors="replace").decode()
    if "linked_ids" in published:
        for link in read(f"from marts.linked_ids where old_person_id = {sql.text(person_id)}"):
            person_id = link["person_id"]
    # A literal, since binding a parameter makes DuckDB import pandas, which takes longer than all the queries.
    person = f"person_id = {sql.text(person_id)}"
    marts = {
        mart: read(f"select {_COLUMNS.get(mart, '*')} from marts.{mart} where {person} order by {order}")
        for mart, order in ORDERS.items()
        if mart in published
    }
    if not any(marts.values()):
        raise InputError(
            "No one in this warehouse has that id. Ids are text: capitals and leading zeros matter."
            + f" It holds a selection, which may lack someone without fills. {BUILD_THE_REST}" * bool(missing)
        )
    if "final_fills" in published:
        keys = ", ".join(map(str, [*distinct(marts["final_fills"], "product_key"), "null"]))
        marts["products"] = read(f"from marts.products where product_key in ({keys}) order by ingredient")
        marts["data_range"] = read("from marts.data_range")
        if missing:
            marts["known_drugs"] = read("select distinct drug_class from marts.products")
        else:
            marts["known_drugs"] = read("select distinct * exclude (ingredient) from marts.known_drugs")
            marts["period_months"] = read("select distinct period_start, period_end from marts.period_months")
    if "measure_results" in published:
        marts["measures"] = read("from marts.measures")

    drug_class = drug_class and drug_class.lower()
    classes = sorted(distinct(marts.get("known_drugs", []), "drug_class"))
    if drug_class is not None and drug_class not in classes:
        raise InputError(f"--drug-class must be one of: {', '.join(classes) or 'none, without claims'}.")
    return Trace(person_id, marts, json.loads(info["settings"]), drug_class, year, bool(missing))
