"""Kernels, their ranges and their arguments."""

import ctypes
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from . import _pyopencl, _structs
from ._buffer import Buffer, BufferView
from ._host import HostMemory
from ._library import Error, Handle, to_c_string, to_size

WorkSize = int | Sequence[int]


class Kernel:
    """A built kernel. It may outlive its `Engine`."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle


class Program:
    """Compiled OpenCL C."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def kernel(self, name: str) -> Kernel:
        return Kernel(Handle("kernel").receive("program_kernel", self._handle, to_c_string(name)))


class NDRange(NamedTuple):
    """The work-items of a launch, in one to three dimensions.

    With `local`, `global_` is rounded up to a multiple of it, so the kernel must check its bounds.
    """

    global_: WorkSize
    local: WorkSize | None = None


class LocalMemory(NamedTuple):
    """The argument for a `local` pointer."""

    bytes: int


class NativeBuffer(NamedTuple):
    """A chunk's `cl_mem`, in a program that does not use PyOpenCL."""

    int_ptr: int


def kernel_handle(engine: Handle, kernel: Kernel | _pyopencl.OpenCLObject) -> Handle:
    if isinstance(kernel, Kernel):
        return kernel._handle
    native = _pyopencl.handle_of(kernel, "the kernel", "Kernel")
    return Handle("kernel").receive("wrap_kernel", engine, native)


def _counts(size: WorkSize, name: str) -> tuple[int, ...]:
    counts = tuple(size) if isinstance(size, Iterable) else (size,)
    if not 1 <= len(counts) <= 3:
        raise Error(f"{name} has {len(counts)} dimensions, but must have 1, 2 or 3")
    return tuple(to_size(count, name) for count in counts)


def range_struct(items: NDRange | WorkSize) -> _structs.Ndrange:
    items = items if isinstance(items, NDRange) else NDRange(items)
    counts = _counts(items.global_, "the range")
    struct = _structs.Ndrange(dimensions=len(counts), **{"global": counts})
    if items.local is not None:
        struct.local = local = _counts(items.local, "local")
        if len(local) != len(counts):
            raise Error(f"the range has {len(counts)} dimensions, but local has {len(local)}")
    return struct


def value_bytes(value: object, name: str) -> bytes:
    """The bytes of a single value, which must know its own size."""
    if type(value) in (int, float, bool):
        raise TypeError(f"{name} is a Python {type(value).__name__}, which has no fixed size; give "
                        "it a type, such as numpy.uint32(n) or ctypes.c_float(x)")
    if getattr(value, "ndim", 0) > 0:
        raise TypeError(f"{name} is an array, but must be a single value; arrays go in buffers")
    return HostMemory(value, name).view.tobytes()


class Arguments:
    """A kernel's arguments as an array of `clferry_argument`, with what that array points to."""

    def __init__(self, arguments: Iterable[object]) -> None:
        self._given = list(arguments)
        self._values: list[object] = []
        self.count = len(self._given)
        structs = [self._struct(each, f"argument {i}") for i, each in enumerate(self._given)]
        self.array = _structs.array_of(_structs.Argument, structs)

    def _struct(self, argument: Any, name: str) -> _structs.Argument:
        if isinstance(argument, Buffer):
            return _structs.Argument(buffer=argument._handle.address)
        if (isinstance(argument, NativeBuffer)
                or _pyopencl.is_a(argument, "MemoryObjectHolder", "Sampler")):
            return self._value(ctypes.c_void_p(argument.int_ptr))
        if isinstance(argument, LocalMemory):
            return _structs.Argument(bytes=to_size(argument.bytes, name))
        if _pyopencl.is_a(argument, "LocalMemory"):
            return _structs.Argument(bytes=argument.size)
        if isinstance(argument, BufferView):
            raise TypeError(f"{name} is a slice, but a kernel takes only a whole Buffer")
        value = value_bytes(argument, name)
        return self._value(ctypes.create_string_buffer(value, len(value)))

    def _value(self, copy: Any) -> _structs.Argument:
        self._values.append(copy)
        return _structs.Argument(value=ctypes.addressof(copy), bytes=ctypes.sizeof(copy))
