"""Temporarily monkey-patch the functions of a benchmark's own (official) scorer."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any


class FunctionPatches:
    """Replaces functions inside a `with patches.apply():` block.

    `replacements` maps each original function to its substitute. A function is patched in every module of its package
    that is imported when this object is created, and in each of `classes`.
    """

    def __init__(self, replacements: Mapping[Any, Any], classes: Iterable[type] = ()) -> None:
        packages = {function.__module__.partition(".")[0] for function in replacements}
        # Each module that imported a function has a separate binding to patch.
        modules = [module for name, module in list(sys.modules.items()) if name.partition(".")[0] in packages]
        self._targets: list[tuple[Any, Any, Any]] = [
            (namespace, function, replacement)
            for namespace in [*modules, *classes]
            for function, replacement in replacements.items()
            if vars(namespace).get(function.__name__) is function
        ]

    @contextmanager
    def apply(self) -> Iterator[None]:
        try:
            for namespace, function, replacement in self._targets:
                setattr(namespace, function.__name__, replacement)
            yield
        finally:
            for namespace, function, _ in self._targets:
                setattr(namespace, function.__name__, function)
