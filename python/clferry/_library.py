"""Loads libclferry, calls its C interface, and owns its handles."""

import ctypes
import operator
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, SupportsIndex

SIZE_MAX = ctypes.c_size_t(-1).value

FilePath = str | bytes | os.PathLike[str] | os.PathLike[bytes]


def _load() -> ctypes.CDLL:
    """Whatever installs the package notes in library.txt where the library is, relative to it."""
    folder = Path(__file__).resolve().parent
    try:
        path = folder / (folder / "library.txt").read_text(encoding="utf-8").strip()
        return ctypes.CDLL(str(path.resolve()))
    except OSError as error:
        raise ImportError(
            f"cannot load libclferry: {error}. This package must be installed with pip or with "
            "`cmake --install`, and needs an OpenCL loader.") from error


# Every call through a CDLL releases the GIL.
library = _load()
library.clferry_last_error.restype = ctypes.c_char_p
library.clferry_version.restype = ctypes.c_char_p

_ERROR_CODES = ("invalid_argument", "no_device", "out_of_memory", "build_failed", "driver",
                "cancelled", "forked", "file", "callback", "system")


class Error(Exception):
    """A call or its work has failed.

    `code` is the kind of failure as C++ names it, such as "out_of_memory" or "cancelled". `status`
    is the OpenCL status behind it, or 0 if the driver had no part in it.
    """

    def __init__(self, message: str, code: str = "invalid_argument", status: int = 0) -> None:
        super().__init__(message)
        self.code = code
        self.status = status


def error_of(status: int, message: str, opencl_status: int = 0) -> Error:
    """The exception for a `clferry_status` other than success."""
    return Error(message, _ERROR_CODES[status - 1], opencl_status)


def version() -> str:
    """The version of the library in use, as "major.minor.patch"."""
    return to_text(library.clferry_version())


def to_text(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")


def to_c_string(text: str | bytes) -> bytes:
    encoded = text.encode() if isinstance(text, str) else text
    if b"\0" in encoded:
        raise Error(f"{text[:60]!r} holds a null character")
    return encoded


def to_size(value: SupportsIndex, name: str, largest: int = SIZE_MAX) -> int:
    """Checks the range, because ctypes would silently wrap a number that is outside it."""
    number = operator.index(value)
    if not 0 <= number <= largest:
        raise Error(f"{name} is {number}, but must be from 0 to {largest}")
    return number


def to_c_path(path: FilePath) -> bytes:
    return to_c_string(os.fsencode(path))


def to_file_offset(offset_bytes: SupportsIndex) -> ctypes.c_uint64:
    return ctypes.c_uint64(to_size(offset_bytes, "offset_bytes", 2**63 - 1))


def to_constant(value: str, names: Sequence[str], name: str) -> int:
    """The position of `value` among the names of a C++ enumeration."""
    if value not in names:
        raise Error(f"{name} is {value!r}, but must be one of: {', '.join(names)}")
    return names.index(value)


def call(function: str, *arguments: object) -> None:
    """Calls `clferry_<function>`, and raises its error. An int is a size_t or an address."""
    name = f"clferry_{function}"
    status = getattr(library, name)(
        *[ctypes.c_size_t(value) if isinstance(value, int) else value for value in arguments])
    if status != 0:
        message = to_text(library.clferry_last_error()).removeprefix(f"{name}: ")
        raise error_of(status, message, library.clferry_last_opencl_status())


def get(kind: Any, function: str, *arguments: object) -> int:
    """Calls a function whose last parameter receives a number or a pointer of the type `kind`."""
    result = kind()
    call(function, *arguments, ctypes.byref(result))
    return int(result.value or 0)


class Handle:
    """Owns a `clferry_<kind>*`, and keeps `borrowed` alive until that has been released."""

    def __init__(self, kind: str, borrowed: object = None) -> None:
        # ctypes passes this attribute in the object's place.
        self._as_parameter_ = ctypes.c_void_p()
        # The module's names may be gone by the time that the interpreter deletes this object.
        self._release = getattr(library, f"clferry_{kind}_release")
        self.borrowed = borrowed

    def __del__(self) -> None:
        self._release(self._as_parameter_)

    def __reduce__(self) -> str:
        raise TypeError("an object of clferry cannot be copied or pickled")

    @property
    def address(self) -> int:
        return self._as_parameter_.value or 0

    def receive(self, function: str, *arguments: object) -> "Handle":
        """Takes the handle that a function stores through its last parameter."""
        call(function, *arguments, ctypes.byref(self._as_parameter_))
        return self
