"""Which columns of a user's table may tell people apart, so that people are counted and not rows.

A table with a row for each visit can call its id anything, and no test tells ten patients from ten clinics for
certain. So every column that may be a person is kept, and a group has as many people as the fewest of them show.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from adherence.small_cells import FEWEST

SAMPLE_ROWS = 20_000
_PERSON = re.compile(
    r"(person|patient|pid|pat|pt|subject|subj|usubj|participant|member|bene|beneficiary|client|respondent|individual)"
    r"(id|no|nr|num|number|code|key|name)?|mrn|ssn|mbi|id|(first|last|full|given|family|sur)?name"
)
_PART_OF_NAME = re.compile(r"first|last|given|family|sur", re.IGNORECASE)
_TIME = re.compile(r"visit|time|date|day|week|month|year|wave|period", re.IGNORECASE)
# A pattern counts as evidence only if chance alone would have broken it this many times.
_BEYOND_CHANCE = 10


def person_columns(table: pd.DataFrame, subject: str | None = None) -> list[str]:
    """The columns that may identify a person. There are none if nothing suggests that rows repeat people."""
    stated = [name for name in (subject, "person_id") if name in table.columns][:1]
    named = [name for name in table.columns if _PERSON.fullmatch(re.sub(r"[\W_]", "", str(name).lower()))]
    # In a column of yes and no, `patient` or `member` is a fact about the person.
    named = [name for name in named if table[name].nunique() > 2 or _is_text(table[name])]
    # A bare `id` that never repeats may be the visit's.
    if stated or any(str(name).lower() != "id" or not table[name].dropna().is_unique for name in named):
        # Beside an id, a first or last name only shows which people share one.
        return list(
            dict.fromkeys(stated + [n for n in named if not (stated and _PART_OF_NAME.match(str(n)))])
        )
    sample = table.iloc[:SAMPLE_ROWS]
    codes = np.column_stack([_codes(sample[name]) for name in sample.columns])
    agreement = np.array([_pairs(column) for column in codes.T]) / max(1, _pairs(np.zeros(len(codes), int)))
    return [name for place, name in enumerate(sample) if _acts_as_person(sample, codes, agreement, place)]


def count_people(chosen: np.ndarray, persons: Sequence[np.ndarray]) -> int:
    """The fewest people that the chosen rows can be, given each person column's codes, with -1 for a blank.

    A column that is blank throughout says nothing.
    """
    distinct = (np.count_nonzero(np.bincount(codes[chosen] + 1)[1:]) for codes in persons)
    return int(min([np.count_nonzero(chosen), *filter(None, distinct)]))


def _is_text(values: pd.Series) -> bool:
    return pd.api.types.infer_dtype(values, skipna=True) in ("string", "categorical")


def _codes(values: pd.Series) -> np.ndarray:
    return pd.factorize(values.astype("string") if values.dtype == object else values)[0] + 1


def _pairs(codes: np.ndarray) -> int:
    """The pairs of rows that have the same code."""
    sizes = np.unique(codes, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def _acts_as_person(sample: pd.DataFrame, codes: np.ndarray, agreement: np.ndarray, place: int) -> bool:
    """Weighs the signs. A column of few values, which is more often an arm or a site, needs two of them."""
    values, own = sample.iloc[:, place], codes[:, place]
    distinct, is_text = values.dropna().drop_duplicates(), _is_text(values)
    is_whole = pd.api.types.is_numeric_dtype(values) and bool((distinct % 1 == 0).all())
    if len(distinct) < 3 or values.dropna().is_unique or not (is_text or is_whole):
        return False
    if _TIME.search(str(values.name)):
        return False
    codes, own = codes[own > 0], own[own > 0]
    _, firsts, groups, sizes = np.unique(own, return_index=True, return_inverse=True, return_counts=True)
    repeats = len(own) - len(firsts)
    # A number that repeats mostly as one value, such as 0, is a measurement.
    if not is_text and len(distinct) >= FEWEST and sizes.max() > repeats / 2:
        return False

    # A person's name, sex and arm are the same on each of their rows. A few rows rule most columns out.
    others = np.flatnonzero(repeats * (1 - agreement) >= _BEYOND_CHANCE)
    for rows in (slice(-200, None), slice(None)):
        is_same = codes[rows][:, others] == codes[np.ix_(firsts[groups[rows]], others)]
        others = others[is_same.all(axis=0)]
    varies = (codes[:, others] != codes[0, others]).any(axis=0)
    signs = np.count_nonzero(varies & (others != place))

    # A person's rows usually stand together.
    signs += repeats >= _BEYOND_CHANCE and np.count_nonzero(np.diff(own)) == len(firsts) - 1

    # A person has each visit once.
    times = [other for other, name in enumerate(sample) if _TIME.search(str(name))]
    signs += 2 * any(
        _pairs(own) * agreement[other] >= _BEYOND_CHANCE and not _pairs(own * len(sample) + codes[:, other])
        for other in times
    )
    if is_text:
        signs += (len(distinct) > 4) + 2 * distinct.astype(str).str.contains(r"\d{3}").all()
    return bool(signs >= (1 if len(distinct) >= FEWEST else 2))
