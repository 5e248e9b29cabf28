"""Nodes take turns, and a small fit runs in a second process."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import duckdb
import psutil
import pytest

from adherence.errors import InputError
from adherence.fits import worker
from adherence.refresh.turns import Turns
from adherence.refresh.working import has_room_for_two


def event(name, path=""):
    return SimpleNamespace(
        info=SimpleNamespace(name=name),
        data=SimpleNamespace(node_info=SimpleNamespace(node_path=path)),
    )


@pytest.mark.parametrize(
    ("threads", "limit", "rows", "has_room"),
    [(2, "2GB", 1000, True), (1, "2GB", 1000, False), (2, "600MB", 1000, False), (2, "2GB", 10**7, False)],
)
def test_two_statements_need_threads_and_memory_for_the_rows(threads, limit, rows, has_room):
    with duckdb.connect(config={"threads": threads, "memory_limit": limit}) as connection:
        connection.execute(
            "attach ':memory:' as working; use working; create schema raw;"
            f"create view raw.pharmacy_claim as from range({rows})"
        )
        assert has_room_for_two(connection) is has_room


@pytest.mark.parametrize(
    ("is_wide", "expected"),
    [(True, {"a.sql": 2, "a.py": 1, "all": 3}), (False, {"a.sql": 1, "a.py": 1, "all": 1})],
)
def test_how_many_nodes_work_at_a_time(is_wide, expected):
    turns, working, most, lock = Turns(), [], dict.fromkeys(expected, 0), threading.Lock()
    if is_wide:
        turns.widen()

    def node(path, end):
        turns(event("NodeStart", path))
        with lock:
            working.append(path)
            most[path] = max(most[path], working.count(path))
            most["all"] = max(most["all"], len(working))
        time.sleep(0.05)
        with lock:
            working.remove(path)
        turns(event(end, path))

    with ThreadPoolExecutor(12) as pool:
        list(
            pool.map(
                node, ["a.sql", "a.py"] * 6, ["NodeFinished", "GenericExceptionOnRun", "NodeFinished"] * 4
            )
        )
    assert most == expected


def test_a_node_that_waited_does_not_start_after_the_run_is_stopped():
    turns = Turns()
    turns(event("NodeStart", "a.sql"))
    with ThreadPoolExecutor(2) as pool:
        waiting = [pool.submit(turns, event("NodeStart", "b.sql")) for _ in range(2)]
        turns(event("LogCancelLine"))
        turns(event("NodeFinished", "a.sql"))
        assert all(isinstance(node.exception(), RuntimeError) for node in waiting)


@pytest.fixture(scope="module")
def second_process():
    with worker.running():
        yield


def test_a_table_arrives_with_its_types_values_and_order(second_process):
    table = duckdb.connect().sql(
        """select
            (range * 7919) % 10007 as "a ""name", (1::bigint << 62) + range as big, 0.1::float as rough, [range / 3, null] as several,
            (range / 8)::decimal(9, 3) as exact, if(range % 3 = 0, null, 'nan'::double) as odd,
            date '0001-01-01' + range::int as day, timestamp '2025-01-01 01:02:03.456' as moment, null::varchar as nothing,
            '1e3' as text, range % 2 = 0 as flag
        from range(10000)"""
    )

    def describe(rows):
        return os.getpid(), rows.columns, list(map(str, rows.types)), str(rows.fetchall())

    there, here = worker.call(describe, [table], {}), describe(table)
    assert there[0] != here[0]
    assert there[1:] == here[1:]


@pytest.mark.parametrize("query", [f"from range({worker.MOST_CELLS + 1})", "select '0101'::bit"])
def test_a_table_that_is_large_or_would_be_changed_stays_where_it_is(second_process, query):
    table = duckdb.connect().sql(query)
    assert worker.call(lambda rows: os.getpid(), [table], {}) == os.getpid()


def test_a_mistake_comes_back_as_it_was_raised(second_process):
    def fit(column):
        raise InputError(f"No column {column}.")

    with pytest.raises(InputError, match=r"^No column age\.$"):
        worker.call(fit, [], {"column": "age"})


def test_the_second_process_ends_when_the_first_is_killed():
    script = (
        "import os, time\nfrom adherence.fits import worker\n"
        "with worker.running():\n    print(worker.call(os.getpid, [], {}), flush=True)\n    time.sleep(60)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as first:
        second = psutil.Process(int(first.stdout.readline()))
        first.kill()
        first.communicate(timeout=20)  # which waits for everyone who holds its output
    assert not second.is_running() or second.status() == psutil.STATUS_ZOMBIE
