"""A table of baseline characteristics ("Table 1"). People, and not rows, decide what it shows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from adherence.report import privacy, text
from adherence.report.parts import Figure, Table

EVERYONE = "Everyone"


def characteristics(title: str, cells: pd.DataFrame, mart: str) -> Figure:
    """Beside groups, only the internal report has a column for everyone, as it would give a small group away."""
    cells = cells[cells.kind != "skipped"]
    cells = cells.assign(
        people=cells.get("people", cells.n), people_at_level=cells.get("people_at_level", cells.n_at_level)
    )
    if cells.group_name.notna().any() and not privacy.is_lifted():
        cells = cells[cells.group_name.notna()]
    # No group's name is empty, so this one sorts first and meets no other.
    cells = cells.fillna({"group_name": ""})
    sizes = cells.groupby("group_name")[["n", "people"]].max()
    most = 61 if privacy.is_lifted() else 10
    groups = sizes.people[sizes.people >= privacy.fewest()].nlargest(most).sort_index().index.tolist()
    # A few namesakes are no reason to doubt that each row is a person.
    repeats_people = bool(sizes.people.sum() < 0.9 * sizes.n.sum())
    unit = "rows" if repeats_people else "people"
    headings = [f"{group or EVERYONE}, {text.roughly(sizes.n[group], '≈')} {unit}" for group in groups]

    table, is_partial = Table(["Characteristic", *headings, "p"]), len(groups) < len(sizes)
    for name, found in cells[cells.group_name.isin(groups)].groupby("characteristic"):
        describe = _means if found.kind.iloc[0] == "continuous" else _shares
        rows = list(describe(text.words(name), found, groups))
        p = text.p_value(None if repeats_people and not privacy.is_lifted() else found.p_value.iloc[0])
        table.rows += [[*row, p if place == 0 else text.Number("")] for place, row in enumerate(rows)]
        is_partial |= not rows

    reading = f"Mean (standard deviation), or {'count (share of the group)' if privacy.is_lifted() else 'share of the group'}."
    if repeats_people:
        reading += " The rows may repeat people, and then the figures are of rows and no test holds. Name the column of ids as the analysis's subject to count each person once."
    else:
        reading += " A small p says that the groups differ by more than chance."
    if is_partial:
        reading += f" Groups and characteristics that may describe {privacy.few()} people, and groups past the {most} largest, are only in marts.{mart}."
    return Figure(title, reading, table)


def _means(name: str, found: pd.DataFrame, groups: list[str]) -> Iterator[list[str]]:
    # Where rows repeat people, the rows that differ from the rest count for as many fewer.
    shown = found[privacy.has_safe_mean(found.assign(n=found.people))]
    means = {
        row.group_name: text.beside(text.number(row.mean), text.number(row.sd, 2), ("value", "in brackets"))
        for row in shown.itertuples()
    }
    if means:
        yield [name, *(means.get(group, "" if privacy.is_lifted() else text.WITHHELD) for group in groups)]
    if privacy.is_lifted():
        for column, label in (("q1", "25th percentile"), ("median", "median"), ("q3", "75th percentile")):
            values = found.set_index("group_name")[column].reindex(groups)
            yield [f"{name}, {label}", *map(text.number, values)]


def _shares(name: str, found: pd.DataFrame, groups: list[str]) -> Iterator[list[str]]:
    rows, people = (
        found.pivot_table(column, "level", "group_name", "sum", sort=False).reindex(columns=groups).fillna(0)
        for column in ("n_at_level", "people_at_level")
    )
    if not privacy.is_lifted():
        # A level that no one in these groups has would name a value of the people who are left out.
        rows, people = (counts[people.any(axis=1)] for counts in (rows, people))
    levels = privacy.pool(people)
    if len(levels) < 2 and not privacy.is_lifted():
        return
    for level in levels:
        counts = rows.iloc[level].sum()
        shares = [text.percent(share, 0) for share in counts / rows.sum().replace(0, np.nan)]
        if privacy.is_lifted():
            shares = [
                text.beside(text.count(n), share, ("value", "in brackets"))
                for n, share in zip(counts, shares, strict=True)
            ]
        yield [f"{name}: {rows.index[level[0]] if len(level) == 1 else privacy.POOLED}", *shares]
