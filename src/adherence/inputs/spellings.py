"""Dates, numbers and flags as people write them.

Plain spellings are cast as a file is read. The rest are held back as text, and settled here once per
distinct value, when it is known what the whole file says about date order and the decimal mark.
"""

from collections import defaultdict
from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from adherence import sql
from adherence.errors import InputError
from adherence.inputs.catalog import Column
from adherence.settings import Settings

# Values that settle the date order the other way are typing mistakes up to this share, and rejected.
STRAY_ORDER_SHARE = 0.01

DATES = ("date", "timestamp")
BLANKS = [
    "",
    *[
        r"na",
        r"n/a",
        r"null",
        r"none",
        r"nan",
        r"nat",
        r".",
        r"-",
        r"\n",
        r"#n/a",
        r"00000000",
        r"0000-00-00",
    ],
]
# What systems write in place of a date that is unknown or has not come.
NO_DATES = [
    *["0", "0.0", "00/00/0000", "00/00/00", "999999", "99999999", "99999999.0", "88888888"],
    *["9999-99", "9999-99-99", "9999/99/99", "99/99/9999", "99-99-9999", "99.99.9999", "99/99/99"],
    "0000-00-00 00:00:00",
]
# SAS and Stata count days from 1960, so a lower number than this may be theirs and not a spreadsheet's.
FIRST_SURE_DAY_NUMBER = 32874  # 1 January 1990 in a spreadsheet, and 2050 in SAS

_MACROS = r"""
-- Oracle and Db2 write 13.45.00, and others pack the time into 20250131134500.
create or replace temp macro with_colons(written) as regexp_replace(
    regexp_replace(lower(written), '(\d)[ -](\d{1,2})\.(\d\d)\.(\d\d)', '\1 \2:\3:\4'),
    '^(\d{8})[t ]?(\d\d)(\d\d)(\d\d)', '\1 \2:\3:\4');

create or replace temp macro clock_pattern() as
    '[t :,]+(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,:](\d+))?)? ?(?:([ap])\.?m\.?)? ?((?:z|utc|gmt)?(?:([+-])(\d\d?):?(\d\d)?)?)$';

create or replace temp macro date_words(written) as trim(regexp_replace(regexp_replace(
    regexp_replace(with_colons(written), clock_pattern(), ''), '([a-z]{3})[a-z]*', ' \1 '), '[-/., ]+', ' ', 'g'));

create or replace temp macro clock_parts(written) as regexp_extract(with_colons(written), clock_pattern(),
    ['h', 'm', 's', 'fraction', 'half', 'zone', 'sign', 'zone_h', 'zone_m']);

create or replace temp macro clock_time(parts) as case when parts.h = '' then time '00:00' else try_cast(
    case when parts.half = '' then parts.h::int when parts.h::int <= 12
        then parts.h::int % 12 + if(parts.half = 'p', 12, 0) end
    || ':' || parts.m || ':' || if(parts.s = '', '00', parts.s) || '.' || parts.fraction || '0' as time) end;

create or replace temp macro utc_offset(parts) as case when parts.zone != '' then to_minutes(
    if(parts.sign = '-', -1, 1) * (('0' || parts.zone_h)::int * 60 + ('0' || parts.zone_m)::int)) end;

-- A spreadsheet counts days from 1900. Numbers that could be a year, or are past 2100 and not 9999-12-31, are left out.
create or replace temp macro day_number(written) as case
    when regexp_full_match(written, '(2[2-9]\d\d|[3-9]\d{3}|[1-6]\d{4}|7[0-2]\d{3}|73[0-4]\d\d|2958465)([.,]\d+)?')
        then replace(written, ',', '.')::double end;

create or replace temp macro read_date(words, numeric_order) as cast(case
    when regexp_full_match(words, '\d{8}( 0+)?') then try_strptime(words[:8], '%Y%m%d')
    when regexp_full_match(words, '\d{4} \w+ \d{1,2}') then try_strptime(words, ['%Y %m %d', '%Y %b %d'])
    when regexp_full_match(words, '\d{1,2} [a-z]{3} \d{4}|[a-z]{3} \d{1,2} \d{4}')
        then try_strptime(words, ['%d %b %Y', '%b %d %Y'])
    when regexp_full_match(words, '\d{1,2} [a-z]{3} \d\d|[a-z]{3} \d{1,2} \d\d')
        then try_strptime(words, ['%d %b %y', '%b %d %y'])
    when regexp_full_match(words, '\d{1,2} \d{1,2} \d{4}') then if(numeric_order = 'month_first',
        try_strptime(words, '%m %d %Y'), try_strptime(words, '%d %m %Y'))
    when regexp_full_match(words, '\d{1,2} \d{1,2} \d\d') then if(numeric_order = 'month_first',
        try_strptime(words, '%m %d %y'), try_strptime(words, '%d %m %y'))
end as date);

create or replace temp macro read_month(words) as cast(case
    when regexp_full_match(words, '(19|2\d|99)\d{4}( 0+)?') then try_strptime(words[:6], '%Y%m')
    when regexp_full_match(words, '[01]\d(19|20)\d\d') then try_strptime(words, '%m%Y')
    when regexp_full_match(words, '\d{4}[ m]\w{1,3}') then try_strptime(words, ['%Y %m', '%Ym%m', '%Y %b'])
    when regexp_full_match(words, '\w{1,3} \d{4}') then try_strptime(words, ['%m %Y', '%b %Y'])
    when regexp_full_match(words, '[a-z]{3} \d\d') then try_strptime(words, '%b %y')
end as date);

create or replace temp macro number_digits(written) as regexp_replace(
    regexp_replace(replace(written, chr(8722), '-'), '[$€£''\s\x{a0}\x{202f}]', '', 'g'), '^\((.*)\)$|^(.*)-$', '-\1\2');

create or replace temp macro read_number(digits, mark) as case
    when mark = 'point' and regexp_full_match(digits, '[+-]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?([eE][+-]?\d+)?')
        then try_cast(replace(digits, ',', '') as double)
    when mark = 'comma' and regexp_full_match(digits, '[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][+-]?\d+)?')
        then try_cast(replace(replace(digits, '.', ''), ',', '.') as double)
end;
"""


def define_macros(connection: DuckDBPyConnection) -> None:
    connection.execute(_MACROS)


def plain_value(written: str, column: Column, may_use_decimal_commas: bool) -> str:
    """SQL for the value of text in the plain spelling of its type, and null for any other."""
    data_type = column.data_type
    if data_type == "date":
        return f"case when {written} like '____-__-__' then try_cast({written} as date) end"
    if data_type == "timestamp":
        iso = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?"
        instant = (
            rf"when regexp_full_match({written}, '{iso}(Z|[+-]\d\d(:\d\d)?)') "
            f"then make_timestamp(epoch_us(try_cast({written} as timestamptz)))"
        )
        return (
            f"case when regexp_full_match({written}, '{iso}') then try_cast({written} as timestamp) "
            f"{instant if column.zone == 'UTC' else ''} end"
        )
    if data_type == "boolean":
        return (
            f"case when lower({written}) in ('1', '1.0', 'true', 't', 'yes', 'y') then true "
            f"when lower({written}) in ('0', '0.0', 'false', 'f', 'no', 'n') then false end"
        )
    # Beside decimal commas, 1.234 is over a thousand.
    guard = f" and {written} not like '%.___'" if may_use_decimal_commas else ""
    # Text that starts with a digit cannot be NaN or infinity, and is cast only once.
    is_finite = f"case when {written} >= '0' and {written} < ':' then true else isfinite(try_cast({written} as double)) end"
    return f"case when {is_finite}{guard} then try_cast({written} as double) end"


def to_grain(column: Column, value: str) -> str:
    """SQL for the value itself or, in a column of months, for the first day of its month."""
    return f"date_trunc('month', {value})::date" if column.is_month else value


def held(column: Column) -> str:
    """The name of the column that holds back what `plain_value` could not read."""
    return sql.name(f"{column.name} as written")


def settle(
    connection: DuckDBPyConnection, table: str, name: str, columns: Sequence[Column], settings: Settings
) -> dict[Column, str]:
    """For each column, a temporary table (source_file, written, value, has_short_year)."""
    define_macros(connection)
    lookups = {column: f"spellings_{index}" for index, column in enumerate(columns)}
    for column, lookup in lookups.items():
        connection.execute(
            f"create or replace temp table {lookup} as {_both_readings(column)} from ("
            f"select source_file, {held(column)} as written, count(*) as uses, min(row_number) as first_row "
            f"from {table} where {held(column)} is not null and not is_empty group by all)"
        )
    dates = {column: lookup for column, lookup in lookups.items() if column.data_type in DATES}
    numbers = {column: lookup for column, lookup in lookups.items() if column.data_type == "double"}
    order = settings.date_order.get(name) if isinstance(settings.date_order, dict) else settings.date_order
    for column, lookup in dates.items():
        _refuse_short_year_first(connection, column, lookup)
    _doubt_low_day_numbers(connection, dates)
    _choose(connection, dates, "date_order", ("month_first", "day_first"), order)
    _choose(connection, numbers, "decimal_mark", ("point", "comma"), settings.decimal_mark, table)
    return lookups


def _refuse_short_year_first(connection: DuckDBPyConnection, column: Column, lookup: str) -> None:
    """25-01-15 is also a day-first date. A "day" that stays within a few values while the "year" ranges gives it away."""
    for (file,) in connection.execute(
        f"select source_file from {lookup} where has_short_year and first is null group by all "
        "having max(year(second)) - min(year(second)) > greatest(5, max(day(second)) - min(day(second))) "
        "and min(year(second)) > 2000 and max(year(second)) <= 2031 order by all limit 1"
    ).fetchall():
        raise InputError(
            f"{file}: {column.name} seems to start with a two-digit year. Save it with four digits."
        )


def _both_readings(column: Column) -> str:
    if column.data_type == "double":
        first, second = (f"read_number(number_digits(written), '{mark}')" for mark in ("point", "comma"))
        return f"select *, {first} as first, {second} as second, false as has_short_year, first as value"
    if column.data_type == "boolean":
        return f"select *, false as has_short_year, {plain_value('written', column, False)} as value"
    clock = " + clock_time(clock)" if column.data_type == "timestamp" else ""
    month = "read_month(words)" if column.is_month else "null"
    counted = f"(timestamp '1899-12-30' + to_seconds(round(days * 86400)))::{column.data_type}"
    first, second = (
        to_grain(column, f"coalesce({month}, read_date(words, '{order}'){clock}, {counted})")
        for order in ("month_first", "day_first")
    )
    return (
        "select *, date_words(written) as words, day_number(written) as days, "
        + ("clock_parts(written) as clock, utc_offset(clock) as utc_offset, " if clock else "")
        + f"{first} as first, {second} as second, "
        r"not regexp_matches(words, '\d{4}') as has_short_year, first as value"
    )


def _doubt_low_day_numbers(connection: DuckDBPyConnection, lookups: dict[Column, str]) -> None:
    """Only a birth can have a low day number, and only in a file whose other dates show a spreadsheet's counting."""
    sure = " union ".join(
        f"select source_file from {lookup} where days >= {FIRST_SURE_DAY_NUMBER}"
        for lookup in lookups.values()
    )
    for column, lookup in lookups.items():
        connection.execute(
            f"update {lookup} set first = null, second = null, value = null where days < {FIRST_SURE_DAY_NUMBER} "
            + (f"and source_file not in ({sure})" if column.before else "")
        )


def _choose(
    connection: DuckDBPyConnection,
    lookups: dict[Column, str],
    setting: str,
    options: tuple[str, str],
    given: str | None,
    numbers_table: str | None = None,
) -> None:
    """Keep the first or the second reading, for each file and column.

    A value with one valid reading is a vote. A column's own votes decide; failing those, its file's;
    failing those, the other files'.
    """
    votes: dict[tuple[str, Column], list[int]] = defaultdict(lambda: [0, 0])
    doubts: dict[tuple[str, Column], int] = {}
    for column, lookup in lookups.items():
        for file, first, second, doubtful_row in connection.execute(
            f"select source_file, sum(uses * (first is not null and second is null)::int), "
            f"sum(uses * (second is not null and first is null)::int), "
            f"min(first_row) filter (first != second) from {lookup} group by all order by all"
        ).fetchall():
            votes[file, column] = [first, second]
            doubts[file, column] = doubtful_row
    if numbers_table and any(doubts.values()):
        _count_plain_fractions(connection, numbers_table, votes)

    by_file: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    overall = [0, 0]
    for (file, _), count in votes.items():
        for side in (0, 1):
            by_file[file][side] += count[side]
            overall[side] += count[side]

    files_by_change: dict[tuple[Column, str], list[str]] = defaultdict(list)
    for (file, column), doubtful_row in doubts.items():
        tally = next(filter(any, (votes[file, column], by_file[file])), overall)
        choice = int(tally[1] > tally[0])
        is_clear = any(tally) and min(tally) <= STRAY_ORDER_SHARE * sum(tally)
        advice = f"Set {setting} to {options[0]} or {options[1]}."
        if given:
            if is_clear and any(votes[file, column]) and options[choice] != given:
                raise InputError(
                    f"{file}: {column.name} is written {options[choice]}, but {setting} is {given}."
                )
            choice = options.index(given)
        elif doubtful_row and not is_clear:
            cause = "other values point both ways" if any(tally) else "no other value settles which"
            raise InputError(
                f"{file}, row {doubtful_row}: {column.name} can be read two ways, and {cause}. {advice}"
            )
        if not doubtful_row and not given and setting == "decimal_mark":
            files_by_change[column, "coalesce(first, second)"].append(file)
        elif choice:
            files_by_change[column, "second"].append(file)
    for (column, value), files in files_by_change.items():
        connection.execute(
            f"update {lookups[column]} set value = {value} where source_file in (select unnest(?))", [files]
        )


def _count_plain_fractions(
    connection: DuckDBPyConnection, table: str, votes: dict[tuple[str, Column], list[int]]
) -> None:
    """Numbers such as 12.5, which were never held back, vote for the point."""
    relation = connection.sql(f"from {table}")
    numeric = [name for name, kind in zip(relation.columns, relation.types, strict=True) if kind == "DOUBLE"]
    fractions = ", ".join(f"count(*) filter ({sql.name(name)} % 1 != 0)" for name in numeric)
    held_back = {column.name: column for _, column in votes}
    columns = [held_back.get(name, Column(name, "double")) for name in numeric]
    for file, *counts in connection.execute(
        f"select source_file, {fractions} from {table} where not is_empty group by all"
    ).fetchall():
        for column, count in zip(columns, counts, strict=True):
            votes[file, column][0] += count
