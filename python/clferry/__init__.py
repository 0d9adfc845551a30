"""Moves data between the host and any OpenCL device. Start at `Engine`.

The names and the contracts are those of the C++ interface. NumPy and PyOpenCL are both optional:
each is imported only by a call that returns one of its objects.
"""

from ._buffer import Buffer, BufferView, PinnedMemory
from ._device import DeviceInfo, Options, Statistics, list_devices
from ._engine import Engine
from ._event import Event, Route
from ._kernel import Kernel, LocalMemory, NDRange, Program
from ._library import Error, version
from ._ports import (Counted, StreamInput, StreamOutput, consumer, counted, elements, input_file,
                     input_rows, output_file, output_rows, producer)
from ._stream import Chunk, Progress

__version__ = version()

__all__ = [
    "Buffer", "BufferView", "Chunk", "Counted", "DeviceInfo", "Engine", "Error", "Event", "Kernel",
    "LocalMemory", "NDRange", "Options", "PinnedMemory", "Program", "Progress", "Route",
    "Statistics", "StreamInput", "StreamOutput", "consumer", "counted", "elements", "input_file",
    "input_rows", "list_devices", "output_file", "output_rows", "producer", "version",
]
