"""Who can read the outputs, and what a killed process leaves behind."""

import os
import signal
import stat
import subprocess
import sys
import time

import duckdb
import pytest

from adherence import access
from adherence.output import Output
from adherence.refresh import parquet
from adherence.report import file as report_file
from adherence.warehouse import connect
from tests.support import build


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def group():
    """A group, other than our own, that we may give files to."""
    groups = {4321} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    return min(groups, default=os.getegid())


def test_a_new_folder_is_private_and_a_refresh_keeps_what_the_user_set(extract, tmp_path, group):
    out = build(extract(tmp_path / "in"), tmp_path / "out", "pdc").out
    warehouse, kept, new = out / "warehouse.duckdb", out / "parquet/pdc.parquet", out / "parquet/mpr.parquet"
    assert [mode(path) for path in (out, out / "parquet", warehouse, kept)] == [0o700, 0o700, 0o600, 0o600]

    chosen = {out: 0o751, out / "parquet": 0o750, warehouse: 0o440, kept: 0o604}
    for path, wanted in chosen.items():
        os.chown(path, -1, group)
        path.chmod(wanted)
    (out / ".work").chmod(0o755)
    build(tmp_path / "in", out, "pdc", "mpr")
    for path, wanted in (chosen | {new: 0o640}).items():
        assert (mode(path), path.stat().st_gid) == (wanted, group), path
    assert mode(out / ".work") == 0o700


def test_a_report_that_was_removed_as_stale_comes_back_as_the_user_had_it(tmp_path, group):
    output = Output(tmp_path)
    tmp_path.chmod(0o755)
    output.work.mkdir()
    report_file.write(output.report, "first", "a")
    assert mode(output.report) == 0o644
    os.chown(output.report, -1, group)
    output.report.chmod(0o640)
    access.remember(output.report)
    report_file.remove_if_stale(output.report, "b")
    assert not output.report.exists()
    report_file.write(output.report, "second", "b")
    assert (mode(output.report), output.report.stat().st_gid) == (0o640, group)


def test_a_group_that_cannot_be_kept_hands_its_rights_to_no_other(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    old, fresh = tmp_path / "old", tmp_path / "fresh"
    old.touch(), fresh.touch(), old.chmod(0o660)
    monkeypatch.setattr(os, "chown", refuse)
    access.hand_on(fresh, old)
    assert mode(fresh) == 0o600


def test_a_kill_between_the_warehouse_and_the_parquet_files_is_noticed(tmp_path):
    output = Output(tmp_path)
    output.scratch.mkdir(parents=True)
    with duckdb.connect(output.warehouse) as connection:
        connection.execute("create schema marts; create table marts.build_info as select 'a' as fingerprint")

    def publish():
        with duckdb.connect(output.warehouse) as connection:
            connection.execute(*parquet.exports(["build_info"], output.scratch, "warehouse"))
        with parquet.replacing(output, ["build_info"]):
            pass

    publish()
    killed = f"""
import os, pathlib
from adherence.output import Output
from adherence.refresh import parquet
with parquet.replacing(Output(pathlib.Path({str(tmp_path)!r})), []):
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", killed]).returncode == -9
    assert parquet.of_build(output, "a") == set()
    with pytest.warns(UserWarning, match="may be older than warehouse.duckdb"):
        connect(tmp_path).close()
    publish()
    assert parquet.of_build(output, "a") == {"build_info"} and not output.unfinished.exists()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_terminated_check_leaves_nothing_in_the_temporary_folder(extract, tmp_path, number):
    (temporary := tmp_path / "tmp").mkdir()
    command = [sys.executable, "-m", "adherence", "check", extract(tmp_path / "in")]
    with subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(temporary)},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # the tests may run under nohup
    ) as process:
        while not list(temporary.glob("*/review.duckdb")):
            assert process.poll() is None
            time.sleep(0.01)
        assert [mode(path) for path in temporary.iterdir()] == [0o700]
        process.send_signal(number)
    deadline = time.monotonic() + 20
    while list(temporary.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert process.returncode == -number and not list(temporary.iterdir())
