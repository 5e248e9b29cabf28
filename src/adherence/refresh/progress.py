"""What the command prints while dbt builds: a line for each model, and the project's own messages."""

import sys
from collections.abc import Mapping
from itertools import count
from typing import Any

from adherence.refresh.nodes import Node


class Progress:
    """A callback for dbt's events. Models end in no fixed order, so what they say is held back and sorted."""

    def __init__(self, nodes: Mapping[str, Node]):
        self.problems: list[str] = []
        self._held: list[tuple[str, str]] = []
        self._started = count(1)
        self._depths: dict[str, int] = {}
        for name, node in nodes.items():
            self._depths[name] = 1 + max((self._depths[parent] for parent in node.parents), default=0)

    def place(self, name: str) -> tuple[int, str]:
        """A key by which a cause comes before what follows from it."""
        return self._depths.get(name, len(self._depths)), name

    def __call__(self, event: Any) -> None:
        kind, data = event.info.name, event.data
        if kind == "JinjaLogInfo" and data.node_info.resource_type == "model":
            self._held.append((data.node_info.node_name, data.msg))
        elif kind == "JinjaLogInfo":
            self.flush()
            self._say(data.msg)
        elif kind == "LogStartLine":
            number = next(self._started)
            if data.node_info.resource_type == "model":
                _show(f"[{number}/{data.total}] {data.node_info.node_name}")

    def flush(self) -> None:
        for _, message in sorted(self._held, key=lambda said: self.place(said[0])):
            self._say(message)
        self._held.clear()

    def _say(self, message: str) -> None:
        if message.startswith("Refused: "):
            self.problems.append(message.removeprefix("Refused: "))
        else:
            _show("")
            print(message, flush=True)


def _show(line: str) -> None:
    """On a terminal, each line replaces the last."""
    if sys.stderr.isatty():
        sys.stderr.write(f"\r\x1b[K{line}")
    elif line:
        sys.stderr.write(f"{line}\n")
    sys.stderr.flush()
