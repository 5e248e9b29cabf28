"""Packs the many tables of each analysis into the one table that a dbt Python model returns."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

import pandas as pd
import pyarrow as pa

from adherence.errors import InputError

Spec = TypeVar("Spec")
Results = Mapping[str, pd.DataFrame]

ROWS_PER_LIST = 100_000


@contextmanager
def naming(setting: str, analysis: str) -> Iterator[None]:
    """Say which analysis a user's mistake is in."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{setting}.{analysis}: {error}") from None


def pack_each(setting: str, analyses: Mapping[str, Spec], fit: Callable[[str, Spec], Results]) -> pa.Table:
    """`analysis`, and a list-of-structs column for each kind of result, which `unpack_results` reads."""
    pieces = [pa.table({"analysis": pa.array([], pa.string())})]
    for name, spec in sorted(analyses.items()):
        with naming(setting, name):
            results = fit(name, spec)
        for kind, frame in results.items():
            if len(frame):
                rows = pa.Table.from_pandas(frame, preserve_index=False).to_struct_array().combine_chunks()
                lists = pa.ListArray.from_arrays([*range(0, len(rows), ROWS_PER_LIST), len(rows)], rows)
                pieces.append(pa.table({"analysis": [name] * len(lists), kind: lists}))
    return pa.concat_tables(pieces, promote_options="permissive")
