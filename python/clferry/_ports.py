"""The inputs and outputs of a stream."""

import ctypes
import gc
import importlib
import traceback
import weakref
from collections.abc import Callable
from typing import Any

from . import _structs
from ._host import Array, HostMemory, bytes_at
from ._library import SIZE_MAX, Error, FilePath, to_c_path, to_file_offset, to_size
from ._work import Callbacks


class StreamInput:
    """An input of a stream that is more than an array."""

    def _input(self, name: str, callbacks: Callbacks) -> _structs.StreamInput:
        """The struct keeps alive what it points to."""
        raise NotImplementedError


class StreamOutput:
    """An output of a stream that is more than an array."""

    def _output(self, name: str, callbacks: Callbacks) -> _structs.StreamOutput:
        raise NotImplementedError


def _element_bytes(value_bytes: int, values: int) -> int:
    if to_size(values, "values", SIZE_MAX // max(value_bytes, 1)) == 0:
        raise Error("a stream's element must have at least one value, not 0")
    return value_bytes * int(values)


class _EitherEnd(StreamInput, StreamOutput):
    """A port with the same fields as an input and as an output."""

    def _fields(self, name: str, writable: bool) -> dict[str, object]:
        raise NotImplementedError

    def _input(self, name: str, callbacks: Callbacks) -> _structs.StreamInput:
        return _structs.StreamInput(**self._fields(name, writable=False))

    def _output(self, name: str, callbacks: Callbacks) -> _structs.StreamOutput:
        return _structs.StreamOutput(**self._fields(name, writable=True))


class Elements(_EitherEnd):
    def __init__(self, array: Array, values: int) -> None:
        self._array = array
        self._values = values

    def _fields(self, name: str, writable: bool) -> dict[str, object]:
        memory = HostMemory(self._array, name, writable=writable).contiguous()
        return {"element_bytes": _element_bytes(memory.view.itemsize, self._values),
                "data": memory.address, "bytes": memory.size, "borrowed": memory}


def elements(array: Array, values: int) -> Elements:
    """Makes each `values` values of `array` one element: 3 for RGB, or a whole row."""
    return Elements(array, values)


class _OneWay(_EitherEnd):
    """A port that was made as an input or as an output, and serves only as that."""

    def __init__(self, fields: dict[str, object], *, is_output: bool) -> None:
        self._given = fields
        self._is_output = is_output

    def _fields(self, name: str, writable: bool) -> dict[str, object]:
        if writable != self._is_output:
            raise TypeError(f"{name} was made as an {'output' if self._is_output else 'input'}")
        return self._given


def _rows(array: Array, *, is_output: bool) -> _OneWay:
    memory = HostMemory(array, "the array", writable=is_output)
    row_bytes, rows, pitch = memory.rows()
    return _OneWay({"element_bytes": row_bytes, "first_row": memory.address, "rows": rows,
                    "row_pitch_bytes": pitch, "borrowed": memory}, is_output=is_output)


def input_rows(array: Array) -> StreamInput:
    """Makes each `array[i]` one element. The rows may have gaps between them, or be reversed."""
    return _rows(array, is_output=False)


def output_rows(array: Array) -> StreamOutput:
    """The same as an output."""
    return _rows(array, is_output=True)


def _file(path: FilePath, element_bytes: int, offset_bytes: int, *, is_output: bool) -> _OneWay:
    return _OneWay({"element_bytes": to_size(element_bytes, "element_bytes"),
                    "path": to_c_path(path), "offset_bytes": to_file_offset(offset_bytes)},
                   is_output=is_output)


def input_file(path: FilePath, element_bytes: int = 1, offset_bytes: int = 0) -> StreamInput:
    """A file from `offset_bytes` to its end. `Engine.stream` opens it and takes its length."""
    return _file(path, element_bytes, offset_bytes, is_output=False)


def output_file(path: FilePath, element_bytes: int = 1, offset_bytes: int = 0) -> StreamOutput:
    """A file with element 0 at `offset_bytes`. It is created if need be, and never truncated."""
    return _file(path, element_bytes, offset_bytes, is_output=True)


class Counted(StreamOutput):
    """What `counted` returns."""

    def __init__(self, output: Array | StreamOutput) -> None:
        self._port = output
        self._written = ctypes.c_size_t()

    @property
    def written_elements(self) -> int:
        """How many elements the output got, once its stream has succeeded."""
        return self._written.value

    def _output(self, name: str, callbacks: Callbacks) -> _structs.StreamOutput:
        struct = output_struct(self._port, name, callbacks)
        struct.counted, struct.written_elements = 1, ctypes.pointer(self._written)
        return struct


def counted(output: Array | StreamOutput) -> Counted:
    """An output that gets only a part of each chunk, as from a filter.

    The kernels write their elements at the start of the chunk's buffer, and how many they are to
    `Chunk.counter`. Those fill `output` from its start; the stream fails if it runs out of room.
    """
    return Counted(output)


class _SlotCallback:
    """A function that is lent a pinned slot, as a NumPy array or as a memoryview."""

    def __init__(self, function: Callable[[Any], Any], values: int, dtype: Any) -> None:
        if not callable(function):
            raise TypeError(f"the callback is of type {type(function).__name__}, not a function")
        self._function = function
        self._dtype = None if dtype is None else importlib.import_module("numpy").dtype(dtype)
        self._value_bytes: int = 1 if self._dtype is None else self._dtype.itemsize
        self._element_bytes = _element_bytes(self._value_bytes, values)

    def _array(self, slot: Any, writable: bool) -> Array:
        view = memoryview(slot).cast("B")
        view = view if writable else view.toreadonly()
        if self._dtype is None:
            return view
        return importlib.import_module("numpy").frombuffer(view, self._dtype)

    def _lend(self, name: str, address: int, size: int, writable: bool) -> Any:
        slot = bytes_at(address, size)
        kept = weakref.ref(slot)
        try:
            result = self._function(self._array(slot, writable))
        except BaseException as exception:
            # Whoever prints the traceback's variables later must not read the slot.
            traceback.clear_frames(exception.__traceback__)
            raise
        finally:
            del slot
        if kept() is not None:
            gc.collect()
        if kept() is not None:
            raise Error(f"the callback of {name} kept its array, whose memory is reused once the "
                        "callback returns; keep a copy instead")
        return result


class _Producer(_SlotCallback, StreamInput):
    def _input(self, name: str, callbacks: Callbacks) -> _structs.StreamInput:
        def fill(address: int, size: int, written: Any) -> None:
            count = self._lend(name, address, size, writable=True)
            if count is None:
                raise TypeError(f"the callback of {name} must return how many values it wrote")
            room = size // self._value_bytes
            written[0] = to_size(count, f"the count of {name}", room) * self._value_bytes
        return _structs.StreamInput(element_bytes=self._element_bytes,
                                    producer=callbacks.wrap(_structs.Producer, fill))


class _Consumer(_SlotCallback, StreamOutput):
    def _output(self, name: str, callbacks: Callbacks) -> _structs.StreamOutput:
        def drain(address: int, size: int) -> None:
            self._lend(name, address, size, writable=False)
        return _structs.StreamOutput(element_bytes=self._element_bytes,
                                     consumer=callbacks.wrap(_structs.Consumer, drain))


def producer(fill: Callable[[Any], int], values: int = 1, *, dtype: Any = None) -> StreamInput:
    """An input of any length, with `values` values to an element.

    `fill` writes straight into a pinned slot and returns how many values it wrote. As with
    `readinto`, fewer than fit is fine and zero is the end. The slot is a NumPy array of `dtype`, or
    without one a memoryview of bytes. It must not be kept.
    """
    return _Producer(fill, values, dtype)


def consumer(drain: Callable[[Any], object], values: int = 1, *, dtype: Any = None) -> StreamOutput:
    """An output whose `drain` gets each chunk's results, in order, in a slot as `producer`'s."""
    return _Consumer(drain, values, dtype)


def input_struct(port: Array | StreamInput, name: str,
                 callbacks: Callbacks) -> _structs.StreamInput:
    return (port if isinstance(port, StreamInput) else Elements(port, 1))._input(name, callbacks)


def output_struct(port: Array | StreamOutput, name: str,
                  callbacks: Callbacks) -> _structs.StreamOutput:
    return (port if isinstance(port, StreamOutput) else Elements(port, 1))._output(name, callbacks)
