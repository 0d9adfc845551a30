"""Finds out where an object with the buffer protocol keeps its bytes."""

import ctypes
import re
from typing import Any, NamedTuple

from ._library import Error

# A NumPy array, or anything else with the buffer protocol, which has no type before Python 3.12.
Array = Any


class _PyBuffer(ctypes.Structure):
    """CPython's `Py_buffer`. Nothing else gives the address of read-only or strided memory."""

    _fields_ = [("buf", ctypes.c_void_p), ("obj", ctypes.c_void_p), ("len", ctypes.c_ssize_t),
                ("itemsize", ctypes.c_ssize_t), ("readonly", ctypes.c_int), ("ndim", ctypes.c_int),
                ("format_shape_strides_suboffsets_internal", ctypes.c_void_p * 5)]


_PYBUF_STRIDES = 0x18
_get_buffer = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_void_p, ctypes.c_int)(
    ("PyObject_GetBuffer", ctypes.pythonapi))
_release_buffer = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyBuffer_Release", ctypes.pythonapi))


class Box(NamedTuple):
    """Strided memory as a pitched copy takes it."""

    row_bytes: int
    rows: int
    row_pitch_bytes: int
    slices: int
    slice_pitch_bytes: int


class HostMemory:
    """The memory of `array`, which can be neither freed nor resized while this object lives."""

    def __init__(self, array: Array, name: str, *, writable: bool = False) -> None:
        if getattr(getattr(array, "dtype", None), "kind", "") in ("m", "M"):
            array = array.view("int64")  # NumPy offers no buffer for dates and durations.
        try:
            self.view = view = memoryview(array)
        except TypeError:
            raise TypeError(f"{name} must be a NumPy array or have the buffer protocol, "
                            f"but is of type {type(array).__name__}") from None
        self.name = name
        if writable and view.readonly:
            raise Error(f"{name} is read-only")
        # In a format, the names of fields stand between colons.
        if "O" in view.format and "O" in re.sub(":[^:]*:", "", view.format):
            raise Error(f"{name} holds references to Python objects, and not their values")
        exported = _PyBuffer()
        _get_buffer(view, ctypes.byref(exported), _PYBUF_STRIDES)
        self.address: int = exported.buf or 0
        _release_buffer(ctypes.byref(exported))

    @property
    def size(self) -> int:
        return self.view.nbytes

    @property
    def is_contiguous(self) -> bool:
        return self.view.c_contiguous or self.size == 0

    def contiguous(self) -> "HostMemory":
        if not self.is_contiguous:
            raise self._refusal("this call takes only contiguous arrays")
        return self

    def box(self) -> Box:
        """The rows and slices that give the values in C order, as `tobytes` does."""
        row_bytes = self.view.itemsize
        levels: list[tuple[int, int]] = []  # A count and a pitch, from the innermost outwards.
        for count, pitch in reversed(list(zip(self.view.shape or (), self.view.strides or ()))):
            if count == 1:
                continue
            if not levels and pitch == row_bytes:
                row_bytes *= count
            elif levels and pitch == levels[-1][0] * levels[-1][1]:
                levels[-1] = (count * levels[-1][0], levels[-1][1])
            else:
                levels.append((count, pitch))
        if len(levels) > 2:
            raise self._refusal("a copy skips bytes along two axes at most")
        span = row_bytes
        for count, pitch in levels:
            if abs(pitch) < span:
                raise self._refusal("its rows are repeated or interleaved")
            span += (count - 1) * abs(pitch)
        (rows, row_pitch), (slices, slice_pitch) = [*levels, (1, 0), (1, 0)][:2]
        return Box(row_bytes, rows, row_pitch, slices, slice_pitch)

    def rows(self) -> tuple[int, int, int]:
        """The bytes of a row, the number of rows and their pitch, where axis 0 counts the rows."""
        shape, strides = self.view.shape or (), self.view.strides or ()
        if not shape:
            raise Error(f"{self.name} is a single value, and has no rows")
        row_bytes = self.view.itemsize
        for count, pitch in zip(shape[:0:-1], strides[:0:-1]):
            if count > 1 and pitch != row_bytes:
                raise self._refusal("a stream's rows must each be contiguous")
            row_bytes *= count
        if shape[0] > 1 and abs(strides[0]) < row_bytes:
            raise self._refusal("its rows are repeated or interleaved")
        return row_bytes, shape[0], strides[0]

    def _refusal(self, reason: str) -> Error:
        remedy = "use numpy.ascontiguousarray"
        if self.view.f_contiguous:
            reason = "it is in Fortran order"
            remedy = f"pass its .T to take the values as they lie in memory, or {remedy}"
        return Error(f"{self.name} has shape {self.view.shape} and strides {self.view.strides}, "
                     f"and {reason}; {remedy}")


def bytes_at(address: int, size: int) -> Any:
    """An object with the buffer protocol over memory that the library owns."""
    return (ctypes.c_ubyte * size).from_address(address)
