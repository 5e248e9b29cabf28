"""The entries of a bundle that delete a resource, as in the `deleted` files of a bulk export."""

from collections.abc import Iterator
from typing import Any

from adherence.errors import InputError
from adherence.inputs.fhir.elements import Element, first, tail

# No resource has this type. It lets a deletion be read like one.
TYPE = "Deletion"
HEADINGS = ["fhir_deleted_type", "fhir_deleted_id", "deleted_at"]
_READ = ("ExplanationOfBenefit", "Coverage", "Patient")


def deletions_in(entry: Element, bundle: Element) -> Iterator[Element]:
    """The entry's deletion, if it is one of a resource that the layouts read."""
    if first(entry, "request.method") != "DELETE":
        return
    address = str(first(entry, "request.url")).partition("/_history")[0].partition("?")[0].rstrip("/")
    is_search = tail(address) in _READ
    kind = tail(address if is_search else address.rpartition("/")[0])
    if kind in _READ:
        yield {
            "resourceType": TYPE,
            "fhir_deleted_type": kind,
            "fhir_deleted_id": None if is_search else tail(address),
            "deleted_at": first(entry, "response.lastModified")
            or first(bundle, "meta.lastUpdated", "timestamp"),
        }


def deletion_rows(deletion: Element) -> Iterator[dict[str, Any]]:
    if deletion["fhir_deleted_id"] is None:
        raise InputError("a deletion gives a search in place of an id, so what it deletes is not known.")
    yield deletion
