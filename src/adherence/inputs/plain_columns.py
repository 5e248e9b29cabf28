"""A shortcut for study tables: columns that hold nothing but plain numbers, ISO dates or true and false.

Their type needs no inferring and their spelling no settling, so Arrow casts them as they are parsed. The first
rows suggest which columns those are, and every later row is checked. Any other column is left to studies.py.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from adherence.inputs import spellings
from adherence.inputs.source import ARROW_TYPES, Batch, Streamed, unreadable_file

SAMPLE_ROWS = 2_000
# Beside decimal commas, 1.234 is over a thousand.
_MAY_BE_THOUSANDS = r"^[+-]?[1-9]\d{0,2}\.\d{3}$"
# The words left out mean nothing only in some columns.
_BLANKS = [word for word in spellings.BLANKS if word not in ("none", "nan", "00000000")]


def likely_types(source: Streamed, positions: Mapping[str, int]) -> dict[str, str]:
    """The type of each of these columns whose first rows are plain."""
    with unreadable_file(source.label):
        batch = next((batch for batch in source.batches() if len(batch.numbers)), None)
    if batch is None:
        return {}
    found = {}
    for name, index in positions.items():
        for data_type in ("double", "date", "boolean"):
            if _cast(batch.cells[index][:SAMPLE_ROWS], data_type):
                found[name] = data_type
                break
    return found


class Precast(Streamed):
    """A source with some of its columns cast. Those that prove not to be plain are left null, and `spoiled`."""

    def __init__(self, source: Streamed, positions: Mapping[str, int], types: Mapping[str, str]):
        # The added column is filled in a row that says NA, which would otherwise pass for an empty row.
        super().__init__(source.path, source.label, [*source.headings, ""])
        self.may_use_decimal_commas = source.may_use_decimal_commas
        self.spoiled: set[str] = set()
        self._source = source
        self._positions = {name: index for name, index in positions.items() if name in types}
        self._types = {name: types[name] for name in self._positions}
        self._has_decimal_point: set[str] = set()

    @property
    def types(self) -> list[str]:
        types = super().types
        for name, index in self._positions.items():
            types[index] = self._types[name].upper()
        return types

    def batches(self) -> Iterator[Batch]:
        alike = defaultdict(list)
        for name, data_type in self._types.items():
            alike[data_type].append(name)
        for batch in self._source.batches():
            size = len(batch.numbers)
            cells = [*batch.cells, pa.nulls(size, pa.string())]
            for data_type, names in alike.items():
                self._cast_together(cells, names, data_type)
            for name in alike.get("double", []) if self.may_use_decimal_commas else []:
                self._check_mark(name, batch.cells[self._positions[name]], cells[self._positions[name]])
            yield replace(batch, cells=cells)

    def _cast_together(self, cells: list[pa.Array], names: Sequence[str], data_type: str) -> None:
        """Cast these columns in place. In a wide table, a call to Arrow for each would cost more than the casts."""
        indices, size = [self._positions[name] for name in names], len(cells[-1])
        if found := _cast(pa.concat_arrays([cells[index] for index in indices]), data_type):
            values, is_word = found
            for place, index in enumerate(indices):
                cells[index] = values.slice(place * size, size)
            if is_word is not None:
                has_word = is_word.to_numpy(zero_copy_only=False).reshape(len(indices), size).any(axis=0)
                cells[-1] = pc.if_else(has_word, "NA", cells[-1])
        elif len(names) == 1:
            self.spoiled.update(names)
            cells[indices[0]] = pa.nulls(size, ARROW_TYPES[data_type.upper()])
        else:
            for name in names:
                self._cast_together(cells, [name], data_type)

    def _check_mark(self, name: str, text: pa.Array, numbers: pa.Array) -> None:
        """1.234 is plain only once a value such as 12.5 has shown what the point means in this file and column."""
        if name not in self._has_decimal_point:
            is_doubtful = pc.match_substring_regex(text, _MAY_BE_THOUSANDS)
            if pc.and_not(pc.not_equal(numbers, pc.trunc(numbers)), is_doubtful).true_count:
                self._has_decimal_point.add(name)
            elif is_doubtful.true_count:
                self.spoiled.add(name)


def _cast(text: pa.Array, data_type: str) -> tuple[pa.Array, pa.Array | None] | None:
    """The values and, if there are any, which of them were words for nothing. None unless all are plain."""
    # Looking for words takes as long as casting, so the first values tell whether to expect any.
    if (
        _plain_values(text[:200], data_type) is not None
        and (values := _plain_values(text, data_type)) is not None
    ):
        return values, None
    blanks = pa.array([*_BLANKS, "nan"] if data_type == "double" else _BLANKS)
    is_blank = pc.is_in(pc.ascii_lower(text), blanks)
    values = _plain_values(pc.if_else(is_blank, None, text), data_type)
    return None if values is None else (values, pc.and_kleene(is_blank, pc.not_equal(text, "")))


def _plain_values(text: pa.Array, data_type: str) -> pa.Array | None:
    try:
        values = text.cast(ARROW_TYPES[data_type.upper()])
    except pa.ArrowInvalid:
        return None
    if data_type == "boolean":
        # Arrow also takes 0 and 1.
        return None if pc.equal(pc.binary_length(text), 1).true_count else values
    if data_type == "double" and (pc.is_finite(values).false_count or _has_codes(text, values)):
        return None
    return values


def _has_codes(text: pa.Array, numbers: pa.Array) -> bool:
    """Whether a whole number has a leading zero, or more digits than a double holds."""
    whole = text.filter(pc.equal(numbers, pc.trunc(numbers)))
    has_zero = pc.and_(pc.greater_equal(whole, "00"), pc.less(whole, "0:"))
    long = whole.filter(pc.greater_equal(pc.binary_length(whole), 16))
    return bool(has_zero.true_count or pc.match_substring(long, "e", ignore_case=True).false_count)
