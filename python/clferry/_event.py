"""Events and wait lists."""

import ctypes
import math
import time
import typing
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from . import _pyopencl, _work
from ._library import Error, Handle, call, get, to_text

Path = Literal["none", "pinned", "staged", "driver", "zero_copy", "on_device", "on_host"]

# Python runs signal handlers only between calls, so a wait is made of waits of this length.
_SIGNAL_SECONDS = 0.05


class Route(NamedTuple):
    """The path that was chosen, and why."""

    path: Path
    reason: str

    @staticmethod
    def _from_c(path: int, reason: bytes | None) -> "Route":
        return Route(typing.get_args(Path)[path], to_text(reason))


class Event:
    """A copy, a launch or a stream. The work goes on, and keeps its arrays, if this is dropped."""

    def __init__(self, handle: _work.Work, callbacks: _work.Callbacks | None) -> None:
        self._handle = handle
        self._callbacks = callbacks

    def wait(self) -> None:
        """Waits until the work has ended, and raises its `Error` or its callback's exception.

        Other threads run meanwhile. Ctrl-C ends the wait, but only `cancel` ends the work.
        """
        self.wait_for(math.inf)

    def wait_for(self, timeout_seconds: float) -> bool:
        """As `wait`, but gives up after the timeout and returns False."""
        if math.isnan(timeout_seconds):
            raise Error("timeout_seconds is not a number")
        deadline = time.monotonic() + timeout_seconds
        while not self._wait_once(min(max(deadline - time.monotonic(), 0), _SIGNAL_SECONDS)):
            if time.monotonic() >= deadline:
                return False
        return True

    def _wait_once(self, seconds: float) -> bool:
        ended = ctypes.c_int32()
        try:
            call("event_wait_for", self._handle, ctypes.c_uint64(int(seconds * 1e9)),
                 ctypes.byref(ended))
            return bool(ended)
        except Error:
            exception = self._callbacks.exception if self._callbacks and ended else None
            if exception is None:
                raise
        finally:
            if ended:
                _work.note_ended(self._handle)
        raise exception

    def ready(self) -> bool:
        """Whether the work has ended, well or badly."""
        return _work.has_ended(self._handle)

    def cancel(self) -> None:
        """Drops what has not reached the device yet, and returns at once."""
        call("event_cancel", self._handle)

    def native(self) -> Any:
        """A `pyopencl.Event` for `wait_for=`. It completes even if the work fails."""
        native = get(ctypes.c_void_p, "event_get_native", self._handle)
        return _pyopencl.from_handle("Event", native)

    @property
    def route(self) -> Route:
        """Final once the work has ended."""
        path, reason = ctypes.c_int32(), ctypes.c_char_p()
        call("event_get_route", self._handle, ctypes.byref(path), ctypes.byref(reason))
        return Route._from_c(path.value, reason.value)


# Our events or PyOpenCL's: one, or any number.
WaitList = Event | _pyopencl.OpenCLObject | Iterable[Event | _pyopencl.OpenCLObject]


def _handle_of(event: object) -> Handle:
    if isinstance(event, Event):
        return event._handle
    native = _pyopencl.handle_of(event, "each entry of a wait list", "Event")
    return Handle("event").receive("wrap_event", native)


def start(function: str, *arguments: object, after: WaitList, borrowed: object = None,
          callbacks: _work.Callbacks | None = None) -> Event:
    """Calls a C function that ends in `after_count, after, event`."""
    events = list(after) if isinstance(after, Iterable) else [after]
    handles = [_handle_of(event) for event in events]
    return Event(_work.start(function, [*arguments], handles, borrowed), callbacks)
