"""Device memory and pinned memory."""

import ctypes
import typing
from typing import Any, Literal

from . import _pyopencl
from ._library import Error, Handle, get, to_size

Placement = Literal["device", "host", "device_mappable"]


class BufferView:
    """A run of bytes in a `Buffer`, which it keeps alive."""

    def __init__(self, handle: Handle, offset_bytes: int, size: int) -> None:
        self._handle = handle
        self._offset = offset_bytes
        self._size = size

    @property
    def size(self) -> int:
        """In bytes."""
        return self._size

    def slice(self, offset_bytes: int, bytes: int) -> "BufferView":
        offset_bytes, bytes = to_size(offset_bytes, "offset_bytes"), to_size(bytes, "bytes")
        if offset_bytes + bytes > self._size:
            raise Error(f"{bytes} bytes at offset {offset_bytes} do not fit in {self._size} bytes")
        return BufferView(self._handle, self._offset + offset_bytes, bytes)


class Buffer(BufferView):
    """A whole OpenCL buffer. It may outlive its `Engine`, and be dropped while work uses it."""

    def __init__(self, handle: Handle) -> None:
        super().__init__(handle, 0, get(ctypes.c_size_t, "buffer_get_size", handle))

    @property
    def placement(self) -> Placement:
        """The placement that the buffer got, which after a fallback is not the one asked for."""
        names: tuple[Placement, ...] = typing.get_args(Placement)
        return names[get(ctypes.c_int32, "buffer_get_placement", self._handle)]

    def native(self) -> Any:
        """The same memory as a `pyopencl.Buffer`, or None if the buffer is empty."""
        native = get(ctypes.c_void_p, "buffer_get_native", self._handle)
        return _pyopencl.from_handle("Buffer", native) if native else None


class PinnedMemory:
    """Keeps an array pinned until this is dropped, or until its `with` block ends."""

    def __init__(self, handle: Handle) -> None:
        self._handle: Handle | None = handle

    def __enter__(self) -> "PinnedMemory":
        return self

    def __exit__(self, *_: object) -> None:
        self._handle = None

    @property
    def is_pinned(self) -> bool:
        """False if the driver or the limit refused; the array then works as an ordinary one."""
        handle = self._handle
        return handle is not None and bool(get(ctypes.c_int32, "pinned_memory_is_pinned", handle))
