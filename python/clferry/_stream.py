"""What a stream's callbacks see, and how a stream is handed to the library."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import _ports, _pyopencl, _structs
from ._event import Event, WaitList, start
from ._kernel import Arguments, Kernel, NativeBuffer, NDRange, kernel_handle, range_struct
from ._library import SIZE_MAX, Error, Handle, call, get, to_size
from ._work import Callbacks


class Progress(NamedTuple):
    """How far a stream has come. The total is unknown when only producers feed it."""

    done_elements: int
    total_elements: int | None


def _buffer(native: int) -> Any:
    if _pyopencl.is_imported():
        return _pyopencl.from_handle("Buffer", native)
    return NativeBuffer(native)


class Chunk:
    """One part of a stream. It is valid until the callback returns.

    Element `halo_before + i` of an input and element `i` of an output are element `first + i` of
    the stream. The kernels must write all `count` elements of each output that is not `counted`.
    `inputs` and `outputs` are arguments for `launch`; in a program that has imported PyOpenCL they
    are its buffers.
    """

    def __init__(self, engine: Handle, struct: _structs.Chunk) -> None:
        self._engine = engine
        self._struct: _structs.Chunk | None = struct
        self.inputs = [_buffer(native) for native in struct.inputs[:struct.input_count]]
        self.outputs = [_buffer(native) for native in struct.outputs[:struct.output_count]]
        self.first: int = struct.first
        self.count: int = struct.count
        self.halo_before: int = struct.halo_before
        self.halo_after: int = struct.halo_after

    def _valid(self) -> _structs.Chunk:
        if self._struct is None:
            raise Error("a chunk is valid only until its callback returns")
        return self._struct

    @property
    def queue(self) -> Any:
        """The `pyopencl.CommandQueue` for this chunk's kernels. It differs from chunk to chunk."""
        return _pyopencl.from_handle("CommandQueue", self._valid().queue)

    def launch(self, kernel: Kernel | _pyopencl.OpenCLObject, *arguments: object) -> None:
        """Runs `kernel` on `count` work-items, or on an `NDRange` given before the arguments."""
        items = None
        if arguments and isinstance(arguments[0], NDRange):
            items, arguments = ctypes.byref(range_struct(arguments[0])), arguments[1:]
        converted = Arguments(arguments)
        call("chunk_launch", ctypes.byref(self._valid()), kernel_handle(self._engine, kernel),
             items, converted.count, converted.array)

    def counter(self, output: int) -> Any:
        """For a `counted` output: a buffer of one `uint`, zero at first, for the kernels to set."""
        return _buffer(get(ctypes.c_void_p, "chunk_get_counter", ctypes.byref(self._valid()),
                           to_size(output, "output")))

    def watch(self, command: _pyopencl.OpenCLObject) -> None:
        """Has the stream fail if this command, which the callback enqueued on `queue`, does."""
        call("chunk_watch", ctypes.byref(self._valid()),
             _pyopencl.handle_of(command, "the command", "Event"))


def _ports_in(ports: Sequence[object], name: str) -> list[tuple[object, str]]:
    # An array is a sequence too, but its rows were hardly meant as separate inputs.
    if not isinstance(ports, (list, tuple)):
        raise TypeError(f"{name} must be a list, as in {name}=[array]")
    return [(port, f"{name}[{index}]") for index, port in enumerate(ports)]


def start_stream(engine: Handle, compute: Callable[[Chunk], object], inputs: Sequence[object],
                 outputs: Sequence[object], progress: Callable[[Progress], object] | None,
                 spec: _structs.StreamSpec, after: WaitList) -> Event:
    """Completes `spec` with the ports and the callbacks, and starts the stream."""
    if not callable(compute):
        raise TypeError(f"compute is of type {type(compute).__name__}, not a function")

    def on_chunk(pointer: Any) -> None:
        chunk = Chunk(engine, pointer.contents)
        try:
            result: Any = compute(chunk)
            if _pyopencl.is_a(result, "Event"):
                chunk.watch(result)
        finally:
            chunk._struct, chunk.inputs, chunk.outputs = None, [], []

    def on_progress(done: int, total: int) -> None:
        if progress is not None:
            progress(Progress(done, None if total == SIZE_MAX else total))

    callbacks = Callbacks()
    sources = [_ports.input_struct(*port, callbacks) for port in _ports_in(inputs, "inputs")]
    sinks = [_ports.output_struct(*port, callbacks) for port in _ports_in(outputs, "outputs")]
    spec.input_count, spec.inputs = len(sources), _structs.array_of(_structs.StreamInput, sources)
    spec.output_count, spec.outputs = len(sinks), _structs.array_of(_structs.StreamOutput, sinks)
    if progress is not None:
        spec.progress = callbacks.wrap(_structs.ProgressCallback, on_progress)
    chunk_callback = callbacks.wrap(_structs.ChunkCallback, on_chunk)
    return start("stream", engine, ctypes.byref(spec), chunk_callback, None, after=after,
                 borrowed=(spec, sources, sinks, chunk_callback), callbacks=callbacks)
