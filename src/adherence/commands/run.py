"""`adherence run`."""

from collections.abc import Sequence
from pathlib import Path

from adherence.output import Output
from adherence.refresh.invoke import build
from adherence.refresh.receipt import Receipt
from adherence.refresh.request import Request
from adherence.report.file import refuse_overwriting


def main(folder: Path, out: Path, select: list[str] | None, accept_changes: bool, force: bool) -> None:
    run(Request(folder, Output(out), {"accept_changes": True} if accept_changes else {}), select or [], force)


def run(request: Request, selectors: Sequence[str] = (), force: bool = False) -> None:
    """Build, publish and write the report, unless the output folder already holds all that."""
    output = request.output
    request.examine()
    if not selectors:
        refuse_overwriting(output.report)
    with output.lock():
        receipt = Receipt(request, selectors)
        if receipt.matches("whole") and not force:
            print(f"The inputs, settings and version are unchanged, so {output.warehouse} is up to date.")
            return
        build(
            request, selectors, only_analyses=not (force or selectors) and receipt.matches("but_for_analyses")
        )
        if not selectors:
            # Imported late, so that a mistake in the inputs is not kept waiting for pandas.
            from adherence.commands import report

            report.main(output.folder)
        receipt.write()
