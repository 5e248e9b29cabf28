"""A second process for the fits of small tables.

Such a fit is mostly imports and Python, and would take turns with dbt's own Python on one core. A fit of a large
table is mostly DuckDB and numpy, and stays in dbt's process, where it can stream its rows.
"""

import gc
import math
import os
import re
import signal
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import duckdb
from duckdb import DuckDBPyRelation

from adherence.errors import InputError

T = TypeVar("T")

MOST_CELLS = 10_000_000
# A table with any other type, such as a day array, would not arrive as it was sent.
_KEPT_BY_ARROW = re.compile(
    r"(BOOLEAN|(TINY|SMALL|BIG)INT|INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)|VARCHAR|DATE|TIMESTAMP)(\[\])?"
)
# Small matrices gain nothing from more threads, and idle ones spin on the core that dbt needs.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# The modules of `stats` that are worth importing before their model's turn.
_LIBRARIES = {
    "fit_baseline_tables": "baseline",
    "fit_classifiers": "classifiers",
    "fit_effects": "effects",
    "fit_joint_models": "longitudinal.joint",
    "fit_lasso": "lasso",
    "fit_mixed_models": "longitudinal.mixed",
    "fit_regressions": "regression",
    "fit_survival_models": "longitudinal.cox",
}

_executor: Executor | None = None


@contextmanager
def running(models: Collection[str] = ()) -> Iterator[None]:
    """Start the process, unless there is one. It imports what these models need while the caller goes on."""
    global _executor
    if _executor:
        yield
        return
    from joblib.externals import loky

    lifeline, held = Pipe(duplex=False)
    executor = loky.ProcessPoolExecutor(1, initializer=_prepare, initargs=(lifeline,), env=_ONE_THREAD)
    executor.submit(_import_libraries, [module for model, module in _LIBRARIES.items() if model in models])
    _executor = executor
    try:
        yield
    finally:
        _executor = None
        executor.shutdown(kill_workers=True)
        held.close()


def call(function: Callable[..., T], arguments: Sequence[Any], resources: Mapping[str, Any]) -> T:
    """`function(*arguments, **resources)`, in the second process if there is one and the tables are small."""
    if not _executor or sum(map(_cells, arguments)) > MOST_CELLS:
        return function(*arguments, **resources)
    sent = [
        _Rows(item.to_arrow_table()) if isinstance(item, DuckDBPyRelation) else item for item in arguments
    ]
    try:
        return _executor.submit(_call_here, function, sent, resources).result()
    except BrokenExecutor:
        raise InputError(
            "The process that fits the models was stopped, perhaps for lack of memory."
        ) from None


def _cells(argument: Any) -> float:
    if not isinstance(argument, DuckDBPyRelation):
        return getattr(argument, "nbytes", 0) / 8
    if not all(_KEPT_BY_ARROW.fullmatch(str(kind)) for kind in argument.types):
        return math.inf
    return argument.aggregate("count(*)").fetchall()[0][0] * len(argument.columns)


@dataclass(frozen=True)
class _Rows:
    """A relation on its way to the second process."""

    table: Any


def _call_here(function: Callable[..., T], sent: Sequence[Any], resources: Mapping[str, Any]) -> T:
    with duckdb.connect(config={"threads": 1, "temp_directory": ""}) as connection:
        arguments = list(sent)
        for place, item in enumerate(sent):
            if isinstance(item, _Rows):
                connection.from_arrow(item.table).to_table(f"argument_{place}")
                arguments[place] = connection.table(f"argument_{place}")
        return function(*arguments, **resources)


def _prepare(lifeline: Connection) -> None:
    """Leave Ctrl-C to the first process, and end when that one does, however it ends."""

    def watch() -> None:
        with suppress(EOFError):
            lifeline.recv()
        os._exit(1)

    gc.set_threshold(200_000, 20, 100)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _import_libraries(modules: Sequence[str]) -> None:
    for name in ["fits.results", *(f"stats.{module}" for module in modules)]:
        import_module(f"adherence.{name}")
