"""Measure, explain and predict medication adherence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from adherence.errors import InputError

if TYPE_CHECKING:
    from adherence.api import Warehouse, connect, run

__version__ = "0.3.1"
__all__ = ["InputError", "Warehouse", "connect", "run"]


def __getattr__(name: str) -> Any:
    """The rest is imported when it is first used, so that every command starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'adherence' has no attribute {name!r}")
    return getattr(import_module("adherence.api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
