"""Study tables: any columns, typed by what they hold, in `study.<name>`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from adherence import sql
from adherence.checksums import digest
from adherence.errors import InputError
from adherence.inputs import spellings
from adherence.inputs.catalog import Column
from adherence.inputs.formats import Parquet
from adherence.inputs.loading import BOOKKEEPING, Loader
from adherence.inputs.plain_columns import Precast, likely_types
from adherence.inputs.source import Source, Streamed, places

# A column that is numbers but for this share of its values has mistakes in it, and is not categories.
STRAY_TEXT_SHARE = 0.05
_RESERVED = (*BOOKKEEPING, "is_empty", "problem", "file_index", "file_row", "rowid")
_FIRST_ROWS = 2_000


def load_study(
    loader: Loader, name: str, sources: Sequence[Source], renames: Mapping[str, str], as_text: bool = False
) -> None:
    """Create `study.<name>`, with the files' rows in order. `renames` maps plain headings to our names.

    A table that is only published is read `as_text`, so that a phone number is not taken for a number.
    """
    connection, target = loader.connection, sql.name("study", name)
    if all(isinstance(source, Parquet) and source.is_ordered for source in sources) and not renames:
        connection.execute(f"create view {target} as {_parquet_query(sources)}")
        return

    positions = _positions(sources, {"person_id": "person_id", **renames})
    if not positions:
        raise InputError(f"{sources[0].label} is empty.")
    # The table's own name may hold any character.
    rows, typed = (f"loaded.study_{digest(name)[:16]}_{stage}" for stage in ("rows", "typed"))
    columns = _load_rows(loader, rows, positions, as_text)
    loader.finish(rows, typed, name, columns)
    problems = f"select source_file, row_number, row_problem from {typed} where row_problem is not null"
    for file, row, problem in connection.execute(f"{problems} order by row_key limit 1").fetchall():
        raise InputError(f"{file}, row {row}: {problem}.")
    # Whole numbers become integers, so that a category reads 1 and not 1.0.
    whole = _whole(connection, typed, [column.name for column in columns if column.data_type == "double"])
    selected = ", ".join(
        f"{sql.name(column.name)}{'::bigint' * (column.name in whole)} as {sql.name(column.name.strip())}"
        for column in columns
    )
    if _is_in_order(connection, rows):
        connection.execute(f"create view {target} as select {selected} from {typed}")
    else:
        connection.execute(
            f"create table {target} as select {selected} from {typed} order by {typed}.row_key; "
            f"drop view {typed}; drop table {rows}"
        )


def _load_rows(
    loader: Loader, table: str, positions: Mapping[Source, Mapping[str, int]], as_text: bool
) -> list[Column]:
    """Fill the table, and return its columns. The files are read again only if a column needs another type."""
    names = list(dict.fromkeys(name for found in positions.values() for name in found))
    plain = {} if as_text else _likely_plain(loader, positions)

    def load(types: Mapping[str, str]) -> list[Column]:
        columns = [Column(name, plain.get(name) or types.get(name, "string")) for name in names]
        cast = {
            Precast(source, found, plain) if plain and isinstance(source, Streamed) else source: found
            for source, found in positions.items()
        }
        loader.create(table, columns, native=plain)
        loader.append(table, columns, cast)
        spoiled = {name for source in cast if isinstance(source, Precast) for name in source.spoiled}
        for name in spoiled:
            del plain[name]
        return load(types) if spoiled else columns

    columns = load({})
    unknown = [] if as_text else [name for name in names if name not in plain and name != "person_id"]
    types = _infer(loader.connection, table, unknown)
    return columns if set(types.values()) <= {"string"} else load(types)


def _likely_plain(loader: Loader, positions: Mapping[Source, Mapping[str, int]]) -> dict[str, str]:
    """The types of the columns that seem to need no inferring."""
    streamed = [source for source in places(positions) if isinstance(source, Streamed)]
    if len(streamed) < len(positions) or loader.settings.decimal_mark == "comma":
        return {}
    found = positions[streamed[0]]
    return likely_types(streamed[0], {name: found[name] for name in found if not name.endswith("person_id")})


def _is_in_order(connection: DuckDBPyConnection, table: str) -> bool:
    """Whether the rows were stored in reading order, as they usually are. A query without joins then keeps it."""
    return not connection.execute(
        f"select 1 from (select row_key < lag(row_key) over () as is_early from {table}) where is_early limit 1"
    ).fetchall()


def _parquet_query(sources: Sequence[Source]) -> str:
    """Parquet is read where it lies, with its own types."""
    paths = [source.path for source in places(sources)]
    values = {
        name: f"{sql.name(name)}::varchar::enum({', '.join(map(sql.text, levels))})"
        for name, levels in _categories(paths).items()
    }
    if "person_id" in sources[0].headings:
        # One blank makes pandas hold whole numbers as floats, and 7.0 would not find the person 7.
        is_float = pa.types.is_floating(pq.read_schema(paths[0]).field("person_id").type)
        values["person_id"] = (
            r"regexp_replace(person_id::varchar, '\.0$', '')" if is_float else "person_id::varchar"
        )
    casts = [f"{value} as {sql.name(name)}" for name, value in values.items()]
    reader = f"read_parquet({sql.exact_paths(paths)}, union_by_name = true, hive_partitioning = false)"
    return f"select * replace ({', '.join(casts)}) from {reader}" if casts else f"from {reader}"


def _categories(paths: Sequence[Path]) -> dict[str, list[str]]:
    """The levels of each categorical column, in their declared order. DuckDB would read them as plain text."""
    found: dict[str, dict[str, None]] = {name: {} for name in _categorical(pq.read_schema(paths[0]))}
    for path in paths if found else ():
        with pq.ParquetFile(path) as file:
            table = file.read([name for name in found if name in file.schema_arrow.names])
        for name, column in zip(table.column_names, table.columns, strict=True):
            for chunk in column.chunks:
                # Parquet keeps the order only of text. Numbers are sorted.
                levels = chunk.dictionary if pa.types.is_dictionary(chunk.type) else chunk.unique().sort()
                found[name] |= dict.fromkeys(_as_text(levels))
    return {name: list(levels) for name, levels in found.items() if levels}


def _categorical(schema: pa.Schema) -> list[str]:
    """The columns that pandas saved as categorical, and those whose levels any writer marked as ordered."""
    described = (schema.pandas_metadata or {}).get("columns", [])
    from_pandas = {column["field_name"] for column in described if column["pandas_type"] == "categorical"}
    return [
        field.name for field in schema if field.name in from_pandas or getattr(field.type, "ordered", False)
    ]


def _as_text(levels: pa.Array) -> list[str]:
    """As DuckDB spells them, since it is DuckDB that will look for each value among them."""
    with duckdb.connect() as connection:
        rows = (
            connection.from_arrow(pa.table({"level": levels.drop_null()})).select("level::varchar").fetchall()
        )
    return [level for (level,) in rows]


def _positions(sources: Sequence[Source], renames: Mapping[str, str]) -> dict[Source, dict[str, int]]:
    """Where each column is in each source. Names match without regard to case, so `Time, time` becomes
    `Time, time_1`. One that the loader uses itself gets a space after it until the end."""
    spelled: dict[str, str] = {}
    positions: dict[Source, dict[str, int]] = {source: {} for source in sources}
    for source in sources:
        seen: Counter[str] = Counter()
        for index, heading in enumerate(source.headings):
            name = renames.get(source.plain_headings[index], heading)
            seen[name.lower()] += 1
            name += (
                f"_{seen[name.lower()] - 1}" if seen[name.lower()] > 1 else " " * (name.lower() in _RESERVED)
            )
            if heading:
                positions[source][spelled.setdefault(name.lower(), name)] = index
    return {source: found for source, found in positions.items() if found}


def _infer(connection: DuckDBPyConnection, table: str, names: Sequence[str]) -> dict[str, str]:
    """The types of these columns of text."""
    if not names:
        return {}
    spellings.define_macros(connection)
    # Plain numbers are counted together, and only the other values are looked at, once each.
    counts = connection.execute(
        rf"""
        with cells as (
            select unnest(range({len(names)})) as place, unnest([{", ".join(map(sql.name, names))}]) as cell from {table}
        ),
        distinct_values as (
            select
                place,
                if(try_cast(cell as double) is not null
                    and (cell not like '0_%' and strlen(cell) < 16 or cell like '0.%'), '1', cell) as written,
                count(*) as uses
            from cells group by 1, 2
        )
        select coalesce(columns(*), 0) from (select
            place,
            sum(uses),
            sum(uses) filter (coalesce(read_number(digits, 'point'), read_number(digits, 'comma')) is not null),
            sum(uses) filter (regexp_full_match(written, '0\d+|\d{{16,}}')),
            sum(uses) filter (regexp_matches(written, '\D')
                and coalesce(read_date(words, 'month_first'), read_date(words, 'day_first')) is not null),
            sum(uses) filter (regexp_matches(written, ':(0[1-9]|[1-5]\d)|[ T](0?[1-9]|[12]\d):\d\d')),
            sum(uses) filter (lower(written) in ('true', 'false'))
        from (select *, number_digits(written) as digits, date_words(written) as words from distinct_values)
        where not list_contains({sql.texts(spellings.BLANKS)}, lower(written)) or lower(written) = 'none'
        group by place)
        """
    ).fetchall()
    # A column of blanks is one of numbers.
    return dict.fromkeys(names, "double") | {names[place]: _type_of(*found) for place, *found in counts}


def _type_of(total: int, numbers: int, codes: int, dates: int, times: int, flags: int) -> str:
    """The type of a column with so many values of each kind. Ids, and codes with leading zeros, stay text."""
    enough = total * (1 - STRAY_TEXT_SHARE)
    if flags == total:
        return "boolean"
    if dates >= enough:
        return "timestamp" if times else "date"
    return "double" if numbers >= enough and not codes else "string"


def _whole(connection: DuckDBPyConnection, table: str, names: Sequence[str]) -> set[str]:
    """Those of these columns that hold only whole numbers. The first rows rule most others out."""
    for rows in (f"(from {table} limit {_FIRST_ROWS})", table):
        if names:
            tests = (
                f"bool_or({value} != trunc({value}) or abs({value}) > 1e15)" for value in map(sql.name, names)
            )
            [found] = connection.execute(f"select {', '.join(tests)} from {rows}").fetchall()
            names = [name for name, has_fractions in zip(names, found, strict=True) if not has_fractions]
    return set(names)
