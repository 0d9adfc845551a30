"""The values that describe devices and engines."""

import ctypes
import dataclasses
import os
import typing
from dataclasses import dataclass
from typing import Literal

from . import _structs
from ._event import Route
from ._library import Error, Handle, call, get, to_c_path, to_constant, to_size, to_text

PathMode = Literal["automatic", "staged", "zero_copy", "driver"]
QueueMode = Literal["automatic", "separate", "single"]
LogLevel = Literal["error", "warn", "info", "debug"]
DeviceKind = Literal["discrete_gpu", "integrated_gpu", "accelerator", "cpu"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to set an engine up. None takes the field's environment variable, or else the default."""

    path: PathMode | None = None
    queues: QueueMode | None = None
    threads: int | None = None
    pinned_limit_bytes: int | None = None
    log: LogLevel | None = None
    trace: str | os.PathLike[str] | None = None
    profiling: bool = False


def options_struct(options: Options | None) -> _structs.Options:
    """In C, zero means that a field is unset."""
    options = options or Options()
    struct = _structs.Options(profiling=options.profiling)
    for name, kind in (("path", PathMode), ("queues", QueueMode), ("log", LogLevel)):
        if (value := getattr(options, name)) is not None:
            setattr(struct, name, 1 + to_constant(value, typing.get_args(kind), name))
    if options.threads == 0:
        raise Error("threads is 0, but must be at least 1")
    struct.threads = to_size(options.threads or 0, "threads", 2**32 - 1)
    if options.pinned_limit_bytes is not None:
        struct.pinned_limit_bytes = to_size(options.pinned_limit_bytes, "pinned_limit_bytes") or 1
    if options.trace is not None:
        struct.trace = to_c_path(options.trace)
    return struct


@dataclass(frozen=True)
class DeviceInfo:
    """A device, its limits, and how an engine treats it."""

    name: str
    vendor: str
    platform: str
    version: str
    driver_version: str
    kind: DeviceKind
    memory_bytes: int
    max_allocation_bytes: int
    compute_units: int
    clock_mhz: int
    shares_host_memory: bool
    has_fp64: bool
    has_images: bool
    route: Route
    queues: QueueMode
    queues_reason: str


def get_info(function: str, *arguments: object) -> DeviceInfo:
    info = _structs.DeviceInfo()
    call(function, *arguments, ctypes.byref(info))
    return DeviceInfo(
        to_text(info.name), to_text(info.vendor), to_text(info.platform), to_text(info.version),
        to_text(info.driver_version), typing.get_args(DeviceKind)[info.kind], info.memory_bytes,
        info.max_allocation_bytes, info.compute_units, info.clock_mhz,
        bool(info.shares_host_memory), bool(info.has_fp64), bool(info.has_images),
        Route._from_c(info.path, info.path_reason), typing.get_args(QueueMode)[info.queues - 1],
        to_text(info.queues_reason))


def list_devices(options: Options | None = None) -> list[DeviceInfo]:
    """Every usable device. A device's index in the list is its index in a selector."""
    devices = Handle("device_list").receive("list_devices", ctypes.byref(options_struct(options)))
    count = get(ctypes.c_size_t, "device_list_get_count", devices)
    return [get_info("device_list_get_info", devices, index) for index in range(count)]


@dataclass(frozen=True)
class Statistics:
    """What an engine has done since it was opened. The `bytes_` are by the path that they took."""

    bytes_pinned: int
    bytes_staged: int
    bytes_driver: int
    bytes_zero_copy: int
    bytes_on_device: int
    bytes_on_host: int
    pool_held_bytes: int
    pool_used_bytes: int
    pool_peak_held_bytes: int
    pool_peak_staging_bytes: int
    pool_limit_bytes: int
    pool_allocations: int
    pool_reuses: int
    fallbacks_pinning: int
    fallbacks_placement: int


def get_statistics(engine: Handle) -> Statistics:
    struct = _structs.Statistics()
    call("engine_get_statistics", engine, ctypes.byref(struct))
    return Statistics(*(getattr(struct, field.name) for field in dataclasses.fields(Statistics)))
