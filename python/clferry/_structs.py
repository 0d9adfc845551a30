"""The structs and the callback types of clferry.h. `DeviceInfo` is `clferry_device_info`."""

import ctypes
from collections.abc import Sequence
from ctypes import c_char_p, c_int32, c_size_t, c_ssize_t, c_uint32, c_uint64, c_void_p
from typing import Any


class Struct(ctypes.Structure):
    """Sets its own size."""

    _fields_: Sequence[tuple[str, Any]] = [("struct_size", c_size_t)]

    def __init__(self, **fields: object) -> None:
        super().__init__(ctypes.sizeof(self), **fields)


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


def array_of(kind: Any, values: Sequence[object]) -> Any:
    return (kind * len(values))(*values)


class Options(Struct):
    _fields_ = [*_fields(c_int32, "path queues"), ("threads", c_uint32), ("log", c_int32),
                ("pinned_limit_bytes", c_size_t), ("trace", c_char_p), ("profiling", c_int32),
                ("compute_queue", c_void_p)]


class DeviceInfo(Struct):
    _fields_ = [("id", c_void_p), *_fields(c_char_p, "name vendor platform version driver_version"),
                ("max_allocation_bytes", c_size_t), ("memory_bytes", c_uint64), ("kind", c_int32),
                *_fields(c_uint32, "compute_units clock_mhz"),
                *_fields(c_int32, "shares_host_memory has_fp64 has_images path queues"),
                *_fields(c_char_p, "path_reason queues_reason")]


class Statistics(Struct):
    _fields_ = _fields(c_uint64, """
        bytes_pinned bytes_staged bytes_driver bytes_zero_copy bytes_on_device bytes_on_host
        pool_held_bytes pool_used_bytes pool_peak_held_bytes pool_peak_staging_bytes
        pool_limit_bytes pool_allocations pool_reuses fallbacks_pinning fallbacks_placement""")


class HostSurface(Struct):
    _fields_ = [("first_row", c_void_p), *_fields(c_ssize_t, "row_pitch_bytes slice_pitch_bytes")]


class DeviceSurface(Struct):
    _fields_ = [("buffer", c_void_p),
                *_fields(c_size_t, "offset_bytes row_pitch_bytes slice_pitch_bytes"),
                ("image", c_void_p), *_fields(c_size_t, "x_pixels y_pixels z_pixels")]


class UploadPiece(Struct):
    _fields_ = [("destination", c_void_p), ("offset_bytes", c_size_t), ("source", c_void_p),
                ("bytes", c_size_t)]


class DownloadPiece(Struct):
    _fields_ = [*_fields(c_void_p, "destination source"), *_fields(c_size_t, "offset_bytes bytes")]


class Ndrange(Struct):
    _fields_ = [("dimensions", c_size_t), *_fields(c_size_t * 3, "global local")]


class Argument(Struct):
    _fields_ = [*_fields(c_void_p, "buffer value"), ("bytes", c_size_t)]


class Chunk(Struct):
    _fields_ = [*_fields(c_void_p, "internal queue"),
                ("input_count", c_size_t), ("inputs", ctypes.POINTER(c_void_p)),
                ("output_count", c_size_t), ("outputs", ctypes.POINTER(c_void_p)),
                *_fields(c_size_t, "first count halo_before halo_after")]


Producer = ctypes.CFUNCTYPE(c_int32, c_void_p, c_void_p, c_size_t, ctypes.POINTER(c_size_t))
Consumer = ctypes.CFUNCTYPE(c_int32, c_void_p, c_void_p, c_size_t)
ProgressCallback = ctypes.CFUNCTYPE(c_int32, c_void_p, c_size_t, c_size_t)
ChunkCallback = ctypes.CFUNCTYPE(c_int32, c_void_p, ctypes.POINTER(Chunk))
CompletionCallback = ctypes.CFUNCTYPE(c_int32, c_void_p, c_int32, c_char_p)


def _port_fields(callback: str, kind: Any) -> list[tuple[str, Any]]:
    return [("element_bytes", c_size_t), ("data", c_void_p), ("bytes", c_size_t), (callback, kind),
            ("user_data", c_void_p), ("first_row", c_void_p), ("row_pitch_bytes", c_ssize_t),
            ("rows", c_size_t), ("path", c_char_p), ("offset_bytes", c_uint64)]


class StreamInput(Struct):
    _fields_ = _port_fields("producer", Producer)


class StreamOutput(Struct):
    _fields_ = [*_port_fields("consumer", Consumer), ("counted", c_int32),
                ("written_elements", ctypes.POINTER(c_size_t))]


class StreamPart(Struct):
    _fields_ = _fields(c_size_t, "first count")


class StreamSpec(Struct):
    _fields_ = [("input_count", c_size_t), ("inputs", ctypes.POINTER(StreamInput)),
                ("output_count", c_size_t), ("outputs", ctypes.POINTER(StreamOutput)),
                *_fields(c_size_t, "halo granularity max_chunk_elements"),
                ("progress", ProgressCallback), ("part", ctypes.POINTER(StreamPart))]
