"""Files of FHIR resources: NDJSON, with one on each line, and JSON, with one resource or a bundle."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa

from adherence.errors import InputError
from adherence.inputs.fhir import claims, deletions, people
from adherence.inputs.fhir.elements import Element, every, first, tail
from adherence.inputs.files import File
from adherence.inputs.source import Batch, Source, Streamed

SUFFIXES = (".ndjson", ".jsonl", ".json")
# A bundle is parsed whole, which takes several times its size in memory.
MOST_BUNDLE_BYTES = 256 << 20
BATCH_ROWS = 20_000


@dataclass(frozen=True)
class Table:
    resource_type: str
    headings: list[str]
    rows: Callable[[Element], Iterator[dict[str, Any]]]
    holds: Callable[[Element], object] = lambda resource: True


TABLES = [
    Table("ExplanationOfBenefit", claims.PHARMACY, claims.pharmacy_rows, claims.is_pharmacy),
    Table(
        "ExplanationOfBenefit",
        claims.MEDICAL,
        claims.medical_rows,
        lambda claim: not claims.is_pharmacy(claim),
    ),
    Table("Coverage", people.COVERAGE, people.coverage_rows),
    Table("Patient", people.PATIENT, people.patient_rows),
    Table("Patient", people.LINK, people.link_rows, lambda patient: any(people.link_rows(patient))),
    Table(deletions.TYPE, deletions.HEADINGS, deletions.deletion_rows),
]
_REFERENCES = {"patient": "Patient", "beneficiary": "Patient", "insurance.coverage": "Coverage"}
_RESOURCE = re.compile(rb'"resourceType"\s*:\s*"(ExplanationOfBenefit|Coverage|Patient|Bundle)"')


def is_json(file: File) -> bool:
    return file.name.name.lower().removesuffix(".gz").endswith(SUFFIXES)


def open_fhir(file: File, table: str = "") -> list[Source]:
    """A source for each kind of table that the file has rows for. An input must not seem to be given when it is not."""
    with file.open() as stream:
        if not _RESOURCE.search(stream.read(MOST_BUNDLE_BYTES >> 4).replace(b"\0", b"")):
            return []
    unseen = list(TABLES)
    for _, resource in _resources(file):
        unseen = [
            kind
            for kind in unseen
            if not (kind.resource_type == resource["resourceType"] and kind.holds(resource))
        ]
    return [Resources(file, kind, table) for kind in TABLES if kind not in unseen]


class Resources(Streamed):
    def __init__(self, file: File, kind: Table, table: str):
        super().__init__(file.path, file.label, kind.headings, table)
        self.file, self.member, self.kind = file, file.member, kind

    def batches(self) -> Iterator[Batch]:
        rows = self._rows()
        while chunk := list(islice(rows, BATCH_ROWS)):
            cells = [
                pa.array([_text(row.get(name)) for _, row in chunk], pa.string()) for name in self.headings
            ]
            yield Batch(cells, pa.array([number for number, _ in chunk]))

    def _rows(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, resource in _resources(self.file):
            if resource["resourceType"] == self.kind.resource_type:
                try:
                    yield from ((number, row) for row in self.kind.rows(resource))
                except InputError as error:
                    raise InputError(f"{self.label}, row {number}: {error}") from None
                except (AttributeError, TypeError):
                    raise InputError(
                        f"{self.label}, row {number}: an element has a form that FHIR does not allow."
                    ) from None


def _text(value: object) -> str | None:
    return None if value is None or value is False else str(value)


def _resources(file: File) -> Iterator[tuple[int, Element]]:
    """Each resource with its row: its line in NDJSON, and its entry in a bundle."""
    with file.open() as stream:
        lines = enumerate(iter(lambda: stream.readline(MOST_BUNDLE_BYTES + 1), b""), 1)
        filled = (line.strip() for _, line in lines if line.strip())
        # A file is a document of many lines if its first is not one by itself, whatever its extension.
        first_line, second_line = next(filled, b""), next(filled, b"")
    is_one_to_a_line = first_line.endswith(b"}") and second_line.startswith(b"{")
    with file.open() as stream:
        if is_one_to_a_line:
            for number, line in enumerate(stream, 1):
                if line.strip():
                    yield from (
                        (number, found) for found in _within(_parse(line, f"{file.label}, line {number}"))
                    )
        else:
            yield from enumerate(_within(_parse(stream.read(MOST_BUNDLE_BYTES + 1), file.label)), 1)


def _parse(text: bytes, place: str) -> Any:
    if len(text) > MOST_BUNDLE_BYTES:
        raise InputError(
            f"{place} is over the limit of {MOST_BUNDLE_BYTES >> 20} MB for a bundle. Export it as NDJSON."
        )
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"{place} is not valid JSON in UTF-8. It may have been cut short.") from None


def _within(document: Any) -> Iterator[Element]:
    """The resources of a document, with bundles opened."""
    for resource in document if isinstance(document, list) else [document]:
        if isinstance(resource, dict) and resource.get("resourceType") == "Bundle":
            entries = [entry for entry in every(resource, "entry") if isinstance(entry, dict)]
            # Within a bundle, a resource may be referred to by its entry's address, which need not end in its id.
            ids = {
                (str(first(entry, "resource.resourceType")), tail(entry["fullUrl"])): first(
                    entry, "resource.id"
                )
                for entry in entries
                if "fullUrl" in entry
            }
            for entry in entries:
                yield from deletions.deletions_in(entry, resource)
                for inner in _within(entry.get("resource")):
                    inner.setdefault("id", tail(entry["fullUrl"]) if "fullUrl" in entry else None)
                    for path, kind in _REFERENCES.items():
                        for reference in every(inner, path):
                            if isinstance(reference, dict) and (
                                known := ids.get((kind, tail(reference.get("reference"))))
                            ):
                                reference["reference"] = known
                    yield inner
        elif isinstance(resource, dict) and "resourceType" in resource:
            yield resource
