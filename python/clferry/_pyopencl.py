"""Converts between PyOpenCL's objects and OpenCL's handles, without requiring PyOpenCL."""

import functools
import importlib
import sys
from typing import Any, Protocol


class OpenCLObject(Protocol):
    """A context, device, buffer, kernel or event of PyOpenCL."""

    @property
    def int_ptr(self) -> int: ...


def is_imported() -> bool:
    return sys.modules.get("pyopencl") is not None


@functools.cache
def _classes(*kinds: str) -> tuple[Any, ...]:
    return tuple(getattr(importlib.import_module("pyopencl"), kind) for kind in kinds)


def is_a(value: object, *kinds: str) -> bool:
    """Whether `value` is of one of these classes of PyOpenCL. This never imports it."""
    return is_imported() and isinstance(value, _classes(*kinds))


def handle_of(value: Any, name: str, kind: str, *other_kinds: str) -> int:
    """The class is checked, because a driver crashes on a handle of the wrong kind."""
    if not is_a(value, kind, *other_kinds):
        raise TypeError(f"{name} must be of type {kind}, not {type(value).__name__}")
    return int(value.int_ptr)


def from_handle(kind: str, handle: int) -> Any:
    """A new reference to an OpenCL object."""
    return _classes(kind)[0].from_int_ptr(handle)


# PyOpenCL's memory pools hand out objects that are not of its class `Buffer`.
BUFFER_KINDS = ("Buffer", "MemoryObjectHolder")
