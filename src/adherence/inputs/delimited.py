"""Delimited text. chardet names its encoding, CleverCSV its separator, and Arrow decodes and parses it."""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import chain, islice
from statistics import mode

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from adherence.errors import InputError
from adherence.inputs.files import File
from adherence.inputs.source import HEADER_SEARCH_ROWS, Batch, Streamed, find_header, positional, title_of

SEPARATORS = ",\t|;"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
SAMPLE_BYTES = 1 << 18
BLOCK_BYTES = 1 << 20
# UTF-8 that no text in Windows-1252 holds: a Latin letter, a punctuation mark, or two letters of another script.
UTF_8 = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|\xe2[\x80-\xbf]{2}|(?:[\xc6-\xf4][\x80-\xbf]{1,3}){2}")
TOO_MANY, TOO_FEW = "more fields than the header", "fewer fields than the header"


class Delimited(Streamed):
    def __init__(self, file: File, vocabulary: Collection[str], table: str = ""):
        self.file, self.member = file, file.member
        self.encoding = _encoding(file)
        with file.open() as stream:
            head = stream.read(SAMPLE_BYTES).decode(self.encoding, errors="ignore")
        lines = list(islice(io.StringIO(head, newline=None), HEADER_SEARCH_ROWS))
        # A header that is known by its names shows the separator better than titles and rows do.
        index, known = find_header([re.split(f"[{SEPARATORS}]", line) for line in lines], vocabulary)
        self.separator = _separator(lines[index] if known else "".join(lines))
        self.may_use_decimal_commas = self.separator != ","
        rows = list(self._split(lines)) or [[]]
        index, _ = find_header(rows, vocabulary)
        super().__init__(file.path, file.label, rows[index], table, title_of(rows[:index]))
        self._header_row = index + 1
        self._named = max((place for place, heading in enumerate(self.headings, 1) if heading), default=1)
        # Some programs end every row, or only the header, with a separator.
        self._usual_width = mode(
            [len(row) for row in rows[:index:-1] if len(row) >= self._named] or [self._named]
        )
        self._number = re.compile(rf"[\n{self.separator}]\d")
        self._has_numbers = bool(self._number.search("".join(lines[index:][:2])))

    def _split(self, lines: list[str]) -> Iterator[list[str]]:
        try:
            yield from csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        except csv.Error:
            raise InputError(f"{self.file.label}: a quotation mark is never closed.") from None

    def batches(self) -> Iterator[Batch]:
        # Arrow hands over the rows of another width one by one, and leaves them out of its batches.
        ragged: deque[pyarrow.csv.InvalidRow] = deque()
        columns, last_row = positional(self._usual_width), 0
        # Each column of a block has a fixed cost, so a wide table needs larger blocks.
        block_bytes = BLOCK_BYTES * min(1 + len(columns) // 32, 8)

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged.append(row)
            return "skip"

        try:
            with self.file.open() as stream:
                for parsed in pyarrow.csv.open_csv(
                    stream,
                    pyarrow.csv.ReadOptions(
                        column_names=columns,
                        encoding=self.encoding,
                        block_size=block_bytes,
                        use_threads=False,
                    ),
                    pyarrow.csv.ParseOptions(
                        delimiter=self.separator,
                        newlines_in_values=True,
                        ignore_empty_lines=False,
                        invalid_row_handler=set_aside,
                    ),
                    _text_columns(columns),
                ):
                    left_out: list[pyarrow.csv.InvalidRow] = []
                    while ragged and ragged[0].number <= last_row + len(parsed) + len(left_out) + 1:
                        left_out.append(ragged.popleft())
                    numbers = np.arange(1, len(parsed) + len(left_out) + 1) + last_row
                    numbers = np.delete(numbers, [row.number - last_row - 1 for row in left_out])
                    last_row += len(parsed) + len(left_out)
                    above = int(np.searchsorted(numbers, self._header_row, side="right"))
                    yield self._regular(parsed[above:].columns, pa.array(numbers[above:]))
                    yield from self._ragged(left_out)
            yield from self._ragged(ragged)
        except UnicodeError:
            raise _mixed_encodings(self.file) from None
        except pa.ArrowInvalid:
            raise InputError(
                f"{self.label}, after row {last_row}: a quotation mark is never closed."
            ) from None

    def _regular(self, cells: list[pa.Array], numbers: pa.Array) -> Batch:
        for column in cells:
            # Few columns hold a line end, and their bytes tell which at little cost.
            if b"\n" in (text := column.buffers()[2].to_pybytes()) or b"\r" in text:
                for index in pc.indices_nonzero(pc.match_substring_regex(column, "[\r\n]")).to_pylist():
                    self._refuse_swallowed_rows(column[index].as_py(), numbers[index].as_py())
        width, problems = len(self.headings), None
        if surplus := cells[width:]:
            joined = pc.binary_join_element_wise(*surplus, "", null_handling="replace")
            problems = pc.if_else(pc.match_substring_regex(joined, r"\S"), TOO_MANY, None)
        return Batch((cells + [pa.nulls(len(numbers), pa.string())] * width)[:width], numbers, problems)

    def _ragged(self, rows: Collection[pyarrow.csv.InvalidRow]) -> Iterator[Batch]:
        width, found = len(self.headings), []
        for row in rows:
            if row.number > self._header_row:
                self._refuse_swallowed_rows("\n".join(["", *row.text.splitlines()[1:]]), row.number)
                cells = [*chain.from_iterable(self._split(row.text.splitlines(keepends=True)))]
                is_short = len(cells) < self._named and "".join(cells).strip()
                problem = TOO_MANY if "".join(cells[width:]).strip() else TOO_FEW if is_short else None
                found.append([row.number, problem, *(cells + [""] * width)[:width]])
        if found:
            numbers, problems, *columns = zip(*found, strict=True)
            yield Batch([pa.array(c) for c in columns], pa.array(numbers), pa.array(problems, pa.string()))

    def _refuse_swallowed_rows(self, text: str, row: int) -> None:
        """After a stray quotation mark, one cell holds whole rows. A note of several lines lacks their numbers."""
        is_as_wide = text and text.count(self.separator) >= self._named - 1
        if is_as_wide and (self._number.search(text.replace("\r", "\n")) or not self._has_numbers):
            raise InputError(f"{self.label}, row {row}: a quotation mark is never closed.")


def _text_columns(names: list[str]) -> pyarrow.csv.ConvertOptions:
    """Guessing types would strip leading zeros, so every column is text."""
    types = dict.fromkeys(names, pa.string())
    return pyarrow.csv.ConvertOptions(
        column_types=types, null_values=[""], strings_can_be_null=True, check_utf8=False
    )


def _encoding(file: File) -> str:
    """The encoding of the first part of the file that is not ASCII. The rest must agree with it."""
    with file.open() as stream:
        blocks = iter(lambda: stream.read(SAMPLE_BYTES), b"")
        sample = next((block + next(blocks, b"") for block in blocks if not block.isascii()), b"")
        # Padding with zero bytes would make text look like a binary file.
        found = chardet.detect(
            sample.replace(b"\0", b" "), max_bytes=2 * SAMPLE_BYTES, include_encodings=ENCODINGS
        )
        name = (found["encoding"] or "").lower()
        if not name:
            raise InputError(f"{file.label} is not text in UTF-8, UTF-16 or Windows-1252.")
        # One stray byte makes UTF-8 pass for Windows-1252, which would garble every accent in it.
        if "1252" in name and any(map(UTF_8.search, chain([sample], blocks))):
            raise _mixed_encodings(file)
    # Arrow has Python's codec check and decode any encoding but "utf-8", which is left for plain ASCII.
    return "utf-8-sig" if sample and name == "utf-8" else name


def _mixed_encodings(file: File) -> InputError:
    with file.open() as stream:
        lines = io.TextIOWrapper(stream, "utf-8", errors="replace")
        line = next((number for number, text in enumerate(lines, 1) if "\ufffd" in text), 1)
    return InputError(
        f"{file.label}, line {line}: a character is damaged, or in another encoding than the rest."
    )


@lru_cache
def _separator(sample: str) -> str:
    # Importing CleverCSV takes a tenth of a second, and most files leave it nothing to choose from.
    if set(sample).intersection(SEPARATORS) <= {","}:
        return ","
    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=list(SEPARATORS))
    # A table of one column has no separator.
    return dialect.delimiter if dialect and dialect.delimiter else ","
