"""The marts as Parquet files. Ours carry a mark in their metadata, and no other file is ever touched."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from adherence import access, sql
from adherence.errors import InputError
from adherence.output import Output

MARK = "adherence_mart"
UNFINISHED = (
    "A refresh has not finished replacing the Parquet files, so some may be older than warehouse.duckdb. "
    "Unless it is still running, run it again."
)


def is_ours(path: Path) -> bool:
    """The mark holds the mart's name, so a copy that the user renamed is theirs."""
    query = f"from parquet_kv_metadata({sql.exact_path(path)}) where key = encode(?) and value = encode(?)"
    try:
        return bool(duckdb.execute(query, [MARK, path.stem]).fetchall())
    except duckdb.Error:
        return False


def is_demo(folder: Path) -> bool:
    """Whether the files are known to be of demo data."""
    info = folder / "build_info.parquet"
    query = f"from read_parquet({sql.exact_path(info)}) where is_demo"
    return is_ours(info) and bool(duckdb.execute(query).fetchall())


def of_build(output: Output, fingerprint: str) -> set[str]:
    """The marts in the folder, if it was left whole by a build with this fingerprint."""
    info = output.parquet / "build_info.parquet"
    if output.unfinished.exists() or not is_ours(info):
        return set()
    found = duckdb.execute(
        f"from read_parquet({sql.exact_path(info)}) where fingerprint = ?", [fingerprint]
    ).fetchall()
    return {path.stem for path in output.parquet.glob("*.parquet")} if found else set()


def refuse_overwriting(folder: Path, marts: Collection[str]) -> None:
    if folder.is_file():
        raise InputError(f"{folder} is a file, where the Parquet folder goes. Move it.")
    for name in [*marts, "build_info"]:
        path = folder / f"{name}.parquet"
        if path.exists() and not is_ours(path):
            raise InputError(
                f"{path} was not written by this product. Move it, or choose another output folder."
            )


def exports(tables: Collection[str], folder: Path, database: str = "working") -> list[str]:
    """The statements that write these marts into the folder."""
    return [
        f"copy {sql.name(database, 'marts', name)} to {sql.text(folder / f'{name}.parquet')} "
        f"(format parquet, kv_metadata {{{MARK}: {sql.text(name)}}})"
        for name in tables
    ]


@contextmanager
def replacing(output: Output, published: Collection[str]) -> Iterator[None]:
    """Replace the files after the block has replaced the warehouse.

    No system renames several files in one step, so a note beside them says so until the last is in place.
    """
    access.make_folder(output.parquet)
    was_whole = not output.unfinished.exists()
    note = output.scratch / output.unfinished.name
    note.write_text(f"{UNFINISHED}\n", encoding="utf-8")
    for path in [note, *output.scratch.glob("*.parquet")]:
        access.hand_on(path, output.parquet / path.name)
    note.replace(output.unfinished)
    warehouse = _identity(output.warehouse)
    try:
        yield
    except OSError:
        if was_whole and _identity(output.warehouse) == warehouse:
            output.unfinished.unlink()
        raise
    _replace(output.scratch, output.parquet, published)
    output.unfinished.unlink()


def _identity(path: Path) -> int | None:
    return path.stat().st_ino if path.exists() else None


def _replace(exported: Path, folder: Path, published: Collection[str]) -> None:
    """Move the exported files into place, and remove ours whose mart is no longer published."""
    for path in folder.glob("*.parquet"):
        if path.stem not in published and is_ours(path):
            path.unlink()
    # build_info goes last: once it is new, so is every other file.
    for path in sorted(exported.glob("*.parquet"), key=lambda path: path.stem == "build_info"):
        path.replace(folder / path.name)
