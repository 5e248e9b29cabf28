"""Decides which of dbt's threads may work.

A SQL node is part Jinja, which holds Python's lock, and part DuckDB, which does not, so two of them keep two cores
busy. More would only divide the memory. Python models go one at a time beside them, since their libraries and imports
are not safe on two threads. The profile has enough threads that those which wait here hold up no other node.
"""

import threading
from typing import Any


class Turns:
    """A callback for dbt's events, which it calls on the thread of the node."""

    def __init__(self) -> None:
        self._python = self._sql = threading.Semaphore()
        self._thread = threading.local()
        self._is_cancelled = False

    def widen(self) -> None:
        """Until this is called, one node of either kind works at a time."""
        self._python = threading.Semaphore()
        self._sql.release()

    def __call__(self, event: Any) -> None:
        kind = event.info.name
        if kind in ("NodeStart", "NodeFinished", "GenericExceptionOnRun"):
            self._give_back()
        if kind == "NodeStart":
            self._take(self._python if event.data.node_info.node_path.endswith(".py") else self._sql)
        elif kind == "LogCancelLine":
            self._is_cancelled = True

    def _take(self, turn: threading.Semaphore) -> None:
        turn.acquire()
        if self._is_cancelled:
            turn.release()
            raise RuntimeError("The run was stopped before this node's turn.")
        self._thread.turn = turn

    def _give_back(self) -> None:
        if turn := vars(self._thread).pop("turn", None):
            turn.release()
