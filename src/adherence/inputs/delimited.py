"""Delimited text, gzipped or not."""

import csv
import gzip
import io
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Self, cast

import numpy as np
from charset_normalizer import from_bytes
from duckdb import DuckDBPyConnection

from adherence import sql
from adherence.errors import InputError
from adherence.inputs.source import HEADER_SEARCH_ROWS, Scan, Source, find_header, positional, title_of

SEPARATORS = ",\t|;"
ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]
BLOCK_BYTES = 1 << 22
HEAD_BYTES = 1 << 18


class Delimited(Source):
    def __init__(self, path: Path, label: str, vocabulary: Collection[str]):
        self.path, self.label = path, label
        with self._open() as file:
            head = file.read(HEAD_BYTES)
        lines = head.decode(self._encoding(head), errors="replace")

        def reading(separator: str) -> tuple[tuple[int, int, int], str, int, list[list[str]]]:
            reader = csv.reader(io.StringIO(lines, newline=""), delimiter=separator, skipinitialspace=True)
            rows = list(islice(reader, HEADER_SEARCH_ROWS)) or [[]]
            index, known = find_header(rows, vocabulary)
            width = len(rows[index])
            regular = sum(len(row) == width for row in rows) if width > 1 else 0
            return (known, regular, width), separator, index, rows

        _, self.separator, self.header_index, rows = max(map(reading, SEPARATORS), key=lambda found: found[0])
        self.may_use_decimal_commas = self.separator != ","
        super().__init__(path, label, rows[self.header_index], title=title_of(rows[: self.header_index]))

    def _open(self) -> IO[bytes]:
        return cast(IO[bytes], gzip.open(self.path)) if self._is_gzipped else self.path.open("rb")

    @property
    def _is_gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    def _encoding(self, sample: bytes) -> str:
        # A sample may end inside a character. Whole lines do not, in any encoding but UTF-16.
        whole = sample if b"\0" in sample else sample[: sample.rfind(b"\n") + 1] or sample
        match = from_bytes(whole, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False).best()
        if match is None:
            raise InputError(f"{self.label} is not text in UTF-8, UTF-16 or Windows-1252.")
        return "utf_8_sig" if match.encoding in ("ascii", "utf_8") else match.encoding

    @cached_property
    def _survey(self) -> tuple[str, int]:
        """The file's encoding, judged by its first block that is not ASCII, and its lines from the header to the last with text."""
        sample, line_ends, lines = b"", 0, 0
        with self._open() as file:
            while block := file.read(BLOCK_BYTES):
                if not sample and b"\0" not in block:
                    block += file.readline()
                if not sample and not block.isascii():
                    sample = block
                line_ends += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
                if body := block.rstrip(b"\r\n"):
                    lines = line_ends - block.count(b"\n", len(body)) + 1
        return self._encoding(sample), lines - self.header_index - 1

    @property
    def shape(self) -> Hashable:
        return tuple(self.headings), self.separator, self.header_index, self._is_gzipped

    def joint_scan(self, connection: DuckDBPyConnection, sources: Sequence[Self]) -> Scan | None:
        encodings, rows = zip(*(source._survey for source in sources), strict=True)
        if set(encodings) != {"utf_8_sig"} or min(rows) < 1:
            return None
        columns, skip = positional(len(self.headings)), self.header_index + 1
        reader = _read_csv(
            [source.path for source in sources], columns, self.separator, skip, self._is_gzipped
        )
        # DuckDB passes over empty lines, and after a stray quotation mark joins lines. Either changes the count.
        return Scan(reader, ["VARCHAR"] * len(columns), skip + 1, expected_rows=rows)

    def scans(self, connection: DuckDBPyConnection, scratch: Path) -> Iterator[AbstractContextManager[Scan]]:
        if direct := self.joint_scan(connection, [self]):
            yield nullcontext(direct)
        yield self._regular_copy(self._survey[0], scratch / "regular.csv")

    @contextmanager
    def _regular_copy(self, encoding: str, copy: Path) -> Iterator[Scan]:
        """Scan a UTF-8 copy in which every row has the header's width, and says if it had not."""
        width = len(self.headings)
        named = max((index + 1 for index, heading in enumerate(self.headings) if heading), default=0)
        number = 0
        try:
            with self._open() as file, copy.open("w", newline="", encoding="utf-8") as out:
                lines = io.TextIOWrapper(file, encoding, newline="")
                rows = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
                writer = csv.writer(out)
                for number, row in enumerate(rows, 1):
                    if number <= self.header_index + 1:
                        continue
                    if rows.line_num > number and _swallows_rows(row, self.separator, named):
                        raise csv.Error
                    problem = ""
                    if len(row) != width:
                        if "".join(row[width:]).strip():
                            problem = "more fields than the header"
                        elif len(row) < named and "".join(row).strip():
                            problem = "fewer fields than the header"
                        row = (row + [""] * width)[:width]
                    writer.writerow([*row, problem])
        except csv.Error:
            raise InputError(f"{self.label}, near row {number}: a quotation mark is never closed.") from None
        except UnicodeError:
            raise InputError(f"{self.label}, after row {number}: the text encoding changes.") from None
        reader = _read_csv([copy], [*positional(width), "problem"], ",", 0, False)
        yield Scan(reader, ["VARCHAR"] * width, self.header_index + 2, "problem")
        copy.unlink()


def _swallows_rows(row: list[str], separator: str, width: int) -> bool:
    """Whether a cell holds whole rows, as it does after a stray quotation mark."""
    later_lines = (line for cell in row for line in cell.splitlines()[1:])
    return any(line.count(separator) >= max(width - 1, 1) for line in later_lines)


def _read_csv(paths: list[Path], columns: list[str], separator: str, skip: int, is_gzipped: bool) -> str:
    # Sniffing strips leading zeros and drops rows, so every choice is stated and every column is text.
    types = ", ".join(f"{column}: 'varchar'" for column in columns)
    return (
        f"read_csv({sql.exact_paths(paths)}, auto_detect = false, header = false, skip = {skip}, "
        f"delim = {sql.text(separator)}, quote = '\"', escape = '\"', strict_mode = true, "
        f"hive_partitioning = false, compression = '{'gzip' if is_gzipped else 'none'}', columns = {{{types}}})"
    )
