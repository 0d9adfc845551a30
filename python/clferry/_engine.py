"""The engine, through which all work is started."""

import ctypes
import math
import typing
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from . import _pyopencl, _structs
from ._buffer import Buffer, BufferView, PinnedMemory, Placement
from ._device import DeviceInfo, Options, Statistics, get_info, get_statistics, options_struct
from ._event import Event, WaitList, start
from ._host import Array, HostMemory, bytes_at
from ._kernel import (Arguments, Kernel, NDRange, Program, WorkSize, kernel_handle, range_struct,
                      value_bytes)
from ._library import (Error, FilePath, Handle, call, error_of, get, to_c_path, to_c_string,
                       to_constant, to_file_offset, to_size, to_text)
from ._ports import StreamInput, StreamOutput
from ._pyopencl import OpenCLObject
from ._stream import Chunk, Progress, start_stream
from ._work import Callbacks

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

# A `Buffer`, a slice of one, or a `pyopencl.Buffer`.
DeviceMemory = BufferView | OpenCLObject


class Engine:
    """The context, queues and pinned memory of one device. Make one with `open` or `attach`.

    Any thread may use it. A call that returns an `Event` returns at once, and its work begins when
    everything in `after` has succeeded; nothing else orders work, even on one buffer. A bad
    argument raises from the call, and what goes wrong later is raised by `Event.wait`.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    @classmethod
    def open(cls, selector: str | int | None = None, options: Options | None = None) -> "Engine":
        """Opens the best device that fits an index, "gpu", "cpu" or part of a name.

        Without a selector, CLFERRY_DEVICE chooses.
        """
        text = None if selector is None else to_c_string(str(selector))
        return cls(Handle("engine").receive("engine_open", text,
                                            ctypes.byref(options_struct(options))))

    @classmethod
    def attach(cls, context: OpenCLObject, device: OpenCLObject,
               options: Options | None = None) -> "Engine":
        """Opens an engine inside a context of PyOpenCL's."""
        return cls(Handle("engine").receive(
            "engine_attach", _pyopencl.handle_of(context, "the context", "Context"),
            _pyopencl.handle_of(device, "the device", "Device"),
            ctypes.byref(options_struct(options))))

    @property
    def context(self) -> Any:
        """A `pyopencl.Context`."""
        native = get(ctypes.c_void_p, "engine_get_context", self._handle)
        return _pyopencl.from_handle("Context", native)

    @property
    def device(self) -> Any:
        """A `pyopencl.Device`."""
        native = get(ctypes.c_void_p, "engine_get_device", self._handle)
        return _pyopencl.from_handle("Device", native)

    @property
    def info(self) -> DeviceInfo:
        return get_info("engine_get_info", self._handle)

    def statistics(self) -> Statistics:
        return get_statistics(self._handle)

    # Memory

    def allocate(self, bytes: int, placement: Placement = "device") -> Buffer:
        """A buffer with unspecified contents, committed now so that running out shows here."""
        constant = ctypes.c_int32(to_constant(placement, typing.get_args(Placement), "placement"))
        return Buffer(Handle("buffer").receive("allocate", self._handle, to_size(bytes, "bytes"),
                                               constant))

    def wrap(self, buffer: OpenCLObject) -> Buffer:
        """A `pyopencl.Buffer` of this engine's context, so that it can be sliced."""
        return self._wrap(buffer, "the buffer")

    def _wrap(self, buffer: OpenCLObject, name: str) -> Buffer:
        native = _pyopencl.handle_of(buffer, name, *_pyopencl.BUFFER_KINDS)
        # A pool of PyOpenCL's hands the memory out again once its own object is dropped.
        return Buffer(Handle("buffer", borrowed=buffer).receive("wrap", self._handle, native))

    def _view(self, memory: DeviceMemory, name: str) -> BufferView:
        return memory if isinstance(memory, BufferView) else self._wrap(memory, name)

    def allocate_pinned(self, shape: int | Sequence[int],
                        dtype: "DTypeLike" = "uint8") -> "NDArray[Any]":
        """As `numpy.empty`, in pinned memory. It returns to the pool when its last view is gone."""
        import numpy
        counts = [to_size(count, "the shape") for count in
                  (shape if isinstance(shape, Iterable) else [shape])]
        size = to_size(math.prod(counts) * numpy.dtype(dtype).itemsize, "the size")
        handle = Handle("pinned_memory").receive("allocate_pinned", self._handle, size)
        memory = bytes_at(get(ctypes.c_void_p, "pinned_memory_get_data", handle), size)
        memory.owner = handle
        array = numpy.frombuffer(memory, dtype)
        return array.reshape([*counts, *array.shape[1:]])

    def pin(self, array: Array) -> PinnedMemory:
        """Pins a contiguous array in place, which pays if it is copied again and again."""
        memory = HostMemory(array, "the array").contiguous()
        function = "pin_const" if memory.view.readonly else "pin"
        return PinnedMemory(Handle("pinned_memory", borrowed=memory).receive(
            function, self._handle, memory.address, memory.size))

    def trim(self) -> None:
        """Gives the pinned blocks and stream slots that are kept for reuse back to the driver."""
        call("trim", self._handle)

    # Copies. The destination comes first. The source's size is copied, and must fit.

    def upload(self, destination: DeviceMemory, source: Array, after: WaitList = ()) -> Event:
        """The values of a strided array arrive packed, in C order."""
        view, memory = self._view(destination, "the destination"), HostMemory(source, "the source")
        _require_fit(view.size, memory.size)
        if memory.is_contiguous:
            return self._start("upload", view._handle, view._offset, memory.address, memory.size,
                               after=after, borrowed=(view, memory))
        device, host, extent = _pitched(view, memory)
        return self._start("upload_rect", device, host, *extent, after=after,
                           borrowed=(view, memory))

    def download(self, destination: Array, source: DeviceMemory, after: WaitList = ()) -> Event:
        """A strided array must have exactly the source's size, and is filled in C order."""
        memory = HostMemory(destination, "the destination", writable=True)
        view = self._view(source, "the source")
        _require_fit(memory.size, view.size)
        if memory.is_contiguous:
            return self._start("download", memory.address, view._handle, view._offset, view.size,
                               after=after, borrowed=(view, memory))
        if memory.size != view.size:
            raise Error(f"the destination is strided, so its {memory.size} bytes must equal the "
                        f"source's {view.size}")
        device, host, extent = _pitched(view, memory)
        return self._start("download_rect", host, device, *extent, after=after,
                           borrowed=(view, memory))

    def copy(self, destination: DeviceMemory, source: DeviceMemory, after: WaitList = ()) -> Event:
        """Within the device. The two must not overlap."""
        return self._copy("copy", destination, source, after)

    def copy_peer(self, destination: DeviceMemory, source: DeviceMemory,
                  after: WaitList = ()) -> Event:
        """Between a buffer of this engine and a `Buffer` of another, in either direction."""
        return self._copy("copy_peer", destination, source, after)

    def _copy(self, function: str, destination: DeviceMemory, source: DeviceMemory,
              after: WaitList) -> Event:
        to, view = self._view(destination, "the destination"), self._view(source, "the source")
        _require_fit(to.size, view.size)
        return self._start(function, to._handle, to._offset, view._handle, view._offset, view.size,
                           after=after, borrowed=(to, view))

    def fill(self, destination: DeviceMemory, value: object, after: WaitList = ()) -> Event:
        """Repeats a value, such as `numpy.float32(1)`, over all of `destination`."""
        view, pattern = self._view(destination, "the destination"), value_bytes(value, "the value")
        return self._start("fill", view._handle, view._offset, view.size, pattern, len(pattern),
                           after=after, borrowed=view)

    # Batches. Each piece is a destination and a source, and its array is contiguous. A bad piece,
    # or two whose destinations overlap, refuses the whole batch.

    def upload_batch(self, pieces: Iterable[tuple[DeviceMemory, Array]],
                     after: WaitList = ()) -> Event:
        """Many uploads in one call, in no particular order."""
        structs = []
        for index, (destination, source) in enumerate(pieces):
            view = self._view(destination, f"the destination of piece {index}")
            memory = HostMemory(source, f"the source of piece {index}").contiguous()
            _require_fit(view.size, memory.size, memory.name)
            structs.append(_structs.UploadPiece(
                destination=view._handle.address, offset_bytes=view._offset, source=memory.address,
                bytes=memory.size, borrowed=(view, memory)))
        array = _structs.array_of(_structs.UploadPiece, structs)
        return self._start("upload_batch", len(structs), array, after=after, borrowed=structs)

    def download_batch(self, pieces: Iterable[tuple[Array, DeviceMemory]],
                       after: WaitList = ()) -> Event:
        """Many downloads in one call, in no particular order."""
        structs = []
        for index, (destination, source) in enumerate(pieces):
            memory = HostMemory(destination, f"the destination of piece {index}",
                                writable=True).contiguous()
            name = f"the source of piece {index}"
            view = self._view(source, name)
            _require_fit(memory.size, view.size, name)
            structs.append(_structs.DownloadPiece(
                destination=memory.address, source=view._handle.address, offset_bytes=view._offset,
                bytes=view.size, borrowed=(view, memory)))
        array = _structs.array_of(_structs.DownloadPiece, structs)
        return self._start("download_batch", len(structs), array, after=after, borrowed=structs)

    # Files. The buffer's size is copied. What is wrong with the file is raised by `Event.wait`.

    def upload_file(self, destination: DeviceMemory, source: FilePath, offset_bytes: int = 0,
                    after: WaitList = ()) -> Event:
        """Fills `destination` from the file, starting at `offset_bytes` in it."""
        view = self._view(destination, "the destination")
        return self._start("upload_file", view._handle, view._offset, to_c_path(source),
                           to_file_offset(offset_bytes), view.size, after=after, borrowed=view)

    def download_file(self, destination: FilePath, source: DeviceMemory, offset_bytes: int = 0,
                      after: WaitList = ()) -> Event:
        """Creates the file if there is none, and leaves its other bytes as they are."""
        view = self._view(source, "the source")
        return self._start("download_file", to_c_path(destination), to_file_offset(offset_bytes),
                           view._handle, view._offset, view.size, after=after, borrowed=view)

    # Kernels

    def build(self, source: str, name: str, compiler_options: str = "") -> Kernel:
        """Compiles OpenCL C, or raises an `Error` with the build log."""
        texts = map(to_c_string, (source, name, compiler_options))
        return Kernel(Handle("kernel").receive("build", self._handle, *texts))

    def build_program(self, source: str, compiler_options: str = "") -> Program:
        """The same for a source with several kernels, which is then compiled only once."""
        texts = map(to_c_string, (source, compiler_options))
        return Program(Handle("program").receive("build_program", self._handle, *texts))

    def launch(self, kernel: Kernel | OpenCLObject, range: NDRange | WorkSize,
               arguments: Iterable[object], after: WaitList = ()) -> Event:
        """Runs a kernel as a step among the copies.

        An argument is a buffer, a `LocalMemory`, or a value with the size that the kernel declares,
        such as `numpy.uint32(n)` or `ctypes.c_float(x)`.
        """
        converted = Arguments(arguments)
        return self._start("launch", kernel_handle(self._handle, kernel),
                           ctypes.byref(range_struct(range)), converted.count, converted.array,
                           after=after, borrowed=converted)

    def stream(self, compute: Callable[[Chunk], object], inputs: Sequence[Array | StreamInput] = (),
               outputs: Sequence[Array | StreamOutput] = (), *, halo: int = 0, granularity: int = 1,
               max_chunk_elements: int = 0, progress: Callable[[Progress], object] | None = None,
               part: tuple[int, int] | None = None, after: WaitList = ()) -> Event:
        """Sends data of any size through kernels and back, overlapping upload, kernel and download.

        `compute` enqueues the kernels of one chunk. If it returns a `pyopencl.Event`, the stream
        fails when that command does. All callbacks run one at a time, in order, on a thread of the
        engine. An element is one value of an array, unless `elements` says otherwise.

        `part` is a first element and a count. Halos reach beyond it, and `Chunk.first` counts from
        the start of the whole. If no input or output has a length, it gives the stream one.
        """
        spec = _structs.StreamSpec(
            halo=to_size(halo, "halo"), granularity=to_size(granularity, "granularity"),
            max_chunk_elements=to_size(max_chunk_elements, "max_chunk_elements"))
        if part is not None:
            first, count = (to_size(number, "part") for number in part)
            spec.part = ctypes.pointer(_structs.StreamPart(first=first, count=count))
        return start_stream(self._handle, compute, inputs, outputs, progress, spec, after)

    # Order

    def join(self, events: WaitList) -> Event:
        """Ends when all of `events` have ended, and fails if any of them has failed."""
        return self._start("join", after=events)

    def on_completion(self, callback: Callable[[Error | None], object], after: WaitList) -> Event:
        """Calls `callback` once, on a thread of the engine, when everything in `after` has ended.

        It gets what went wrong, or None. The result ends when it has returned.
        """
        if not callable(callback):
            raise TypeError(f"the callback is of type {type(callback).__name__}, not a function")

        def report(status: int, message: bytes) -> None:
            callback(error_of(status, to_text(message)) if status else None)

        callbacks = Callbacks()
        function = callbacks.wrap(_structs.CompletionCallback, report)
        return start("on_completion", self._handle, function, None, after=after, borrowed=function,
                     callbacks=callbacks)

    def _start(self, function: str, *arguments: object, after: WaitList,
               borrowed: object = None) -> Event:
        return start(function, self._handle, *arguments, after=after, borrowed=borrowed)


def _require_fit(destination_bytes: int, source_bytes: int, source: str = "the source") -> None:
    if source_bytes > destination_bytes:
        raise Error(f"{source} has {source_bytes} bytes, but the destination has only "
                    f"{destination_bytes}; slice the source")


def _pitched(view: BufferView, memory: HostMemory) -> tuple[object, object, tuple[int, int, int]]:
    """The device surface, the host surface and the extent of a copy that packs strided memory."""
    box = memory.box()
    device = _structs.DeviceSurface(buffer=view._handle.address, offset_bytes=view._offset,
                                    row_pitch_bytes=box.row_bytes,
                                    slice_pitch_bytes=box.row_bytes * box.rows)
    host = _structs.HostSurface(first_row=memory.address, row_pitch_bytes=box.row_pitch_bytes,
                                slice_pitch_bytes=box.slice_pitch_bytes)
    return ctypes.byref(device), ctypes.byref(host), (box.row_bytes, box.rows, box.slices)
