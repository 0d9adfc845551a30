"""Holds the package and the library to clferry.h, whatever is added to it."""

import ctypes
import os
import re
import subprocess
import typing
from pathlib import Path

import pytest

from clferry import _buffer, _device, _event, _library, _structs

INCLUDE = Path(__file__).parents[2] / "core" / "include"
HEADER = (INCLUDE / "clferry" / "clferry.h").read_text()
FUNCTIONS = dict(re.findall(r"_API clferry_status CLFERRY_CALL\s+(\w+)\(([^)]*)\)", HEADER))
HANDLES = [*re.findall(r"typedef struct (\w+) \1;", HEADER), "clferry_chunk", "clferry_frame_step"]
TAKING_A_HANDLE = [name for name, parameters in FUNCTIONS.items()
                   if re.match(rf"\s*(const )?({'|'.join(HANDLES)})\* ", parameters)]


def test_the_header_is_understood():
    assert len(FUNCTIONS) == HEADER.count("CLFERRY_C_API clferry_status")
    assert {"clferry_upload", "clferry_chunk_launch", "clferry_event_release"} < {*TAKING_A_HANDLE}


@pytest.mark.parametrize("name", TAKING_A_HANDLE)
def test_a_null_handle_is_a_status_and_a_sentence(name):
    # Every other pointer leads to zeros, so the call gets as far as it can.
    arguments = [ctypes.create_string_buffer(4096) if "*" in parameter else ctypes.c_size_t()
                 for parameter in FUNCTIONS[name].split(",")]
    status = getattr(_library.library, name)(None, *arguments[1:])
    if name.endswith("_release"):
        assert status == 0
    else:
        assert status == 1
        assert re.match(rf"{name}: .*`\w+`", _library.library.clferry_last_error().decode())


def test_the_structs_have_the_headers_layout():
    checks = ["#include <clferry/clferry.h>"]
    for struct in _structs.Struct.__subclasses__():
        name = "clferry" + re.sub("([A-Z])", r"_\1", struct.__name__).lower()
        checks.append(f'_Static_assert(sizeof({name}) == {ctypes.sizeof(struct)}, "{name}");')
        for field, kind in struct._fields_:
            offset, size = getattr(struct, field).offset, ctypes.sizeof(kind)
            checks.append(f"_Static_assert(offsetof({name}, {field}) == {offset} && "
                          f'sizeof((({name}*)0)->{field}) == {size}, "{field}");')
    assert len(checks) > 50
    subprocess.run([os.environ.get("CC", "cc"), "-fsyntax-only", "-DCL_TARGET_OPENCL_VERSION=120",
                    "-I", INCLUDE, "-x", "c", "-"], input="\n".join(checks), text=True, check=True)


@pytest.mark.parametrize("prefix, names, first", [
    ("ERROR", _library._ERROR_CODES, 1),
    ("PATH_MODE", typing.get_args(_device.PathMode), 1),
    ("QUEUE_MODE", typing.get_args(_device.QueueMode), 1),
    ("LOG_LEVEL", typing.get_args(_device.LogLevel), 1),
    ("DEVICE_KIND", typing.get_args(_device.DeviceKind), 0),
    ("PLACEMENT", typing.get_args(_buffer.Placement), 0),
    ("PATH(?!_MODE)", typing.get_args(_event.Path), 0),
])
def test_the_names_stand_for_the_headers_constants(prefix, names, first):
    constants = re.findall(rf"CLFERRY_{prefix}_(\w+) = (\d+)", HEADER)
    assert [(int(value), name.lower()) for name, value in constants] == [*enumerate(names, first)]
