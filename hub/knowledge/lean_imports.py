"""Imports the model's libraries without parts that embedding never uses, which take a third of their time to load.

That leans on how they are laid out inside, so it is only for a hook, which embeds a prompt and exits. A process that
lives on, such as the hub, gets the libraries whole.
"""

import importlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType

# By library. Of these, it only calls functions, or nothing at all; a name that it no longer has is of no effect.
UNUSED = {
    "numpy": ("numpy._core._add_newdocs", "numpy._core._add_newdocs_scalars", "numpy.linalg"),
    "tokenizers": ("tokenizers.implementations",),
}
_THREADS = "OPENBLAS_NUM_THREADS"
is_allowed = False  # the hook sets it


class _Deferred(ModuleType):
    """Stands in for a module while its library is imported. A function taken from it loads the real one when called."""

    def __getattr__(self, name: str) -> Callable[..., object]:
        if name.startswith("__"):
            raise AttributeError(name)

        def call(*args: object, **options: object) -> object:
            _withdraw(self.__name__)
            return getattr(importlib.import_module(self.__name__), name)(*args, **options)

        return call


def import_lean() -> None:
    """Import each library that is not yet loaded. One that fails so is left to the ordinary import that follows."""
    if not is_allowed:
        return
    is_chosen = _THREADS in os.environ
    os.environ.setdefault(_THREADS, "1")  # else numpy starts a thread for each core, and they spin without work
    for library, parts in UNUSED.items():
        if library not in sys.modules:
            _import_without(library, parts)
    if not is_chosen:
        os.environ.pop(_THREADS, None)


def _import_without(library: str, parts: tuple[str, ...]) -> None:
    for part in parts:
        sys.modules.setdefault(part, _Deferred(part))
    with suppress(Exception):
        importlib.import_module(library)
    for part in parts:
        _withdraw(part)


def _withdraw(name: str) -> None:
    if isinstance(sys.modules.get(name), _Deferred):
        del sys.modules[name]
