"""Keeps alive what running work uses, so that dropping an `Event` never has to wait.

To release the C handle of unfinished work waits for that work. The garbage collector could do that
on any thread and under any lock, so the handle stays in `_running` until the work has ended.
"""

import atexit
import contextlib
import ctypes
import os
import queue
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any

from ._library import Error, Handle, call, get, library
from ._structs import array_of

_POLL_SECONDS = 0.05
_EXIT_SECONDS = 2


class Work(Handle):
    """The handle of an event, and the work that it waits for."""

    def __init__(self, borrowed: object, prerequisites: list["Work"]) -> None:
        super().__init__("event", borrowed)
        self.prerequisites = prerequisites


_running: set[Work] = set()
_exiting = False


class Callbacks:
    """The Python functions that one piece of work calls, and the first exception among them."""

    def __init__(self) -> None:
        if _exiting:
            raise Error("the interpreter is exiting, so it cannot run callbacks", "cancelled")
        self.exception: BaseException | None = None

    def wrap(self, kind: Any, function: Callable[..., None]) -> Any:
        """A C function of the type `kind` that turns an exception into a status."""
        def run(_user_data: object, *arguments: object) -> int:
            try:
                function(*arguments)
                return 0
            except BaseException as exception:
                if self.exception is None:
                    self.exception = exception
                lines = traceback.format_exception_only(type(exception), exception)
                message = "".join(lines).strip().encode(errors="replace")
                return int(library.clferry_callback_error(message))
        return kind(run)


def start(function: str, arguments: list[object], after: list[Handle], borrowed: object) -> Work:
    """Calls a function that ends in `after_count, after, event`."""
    work = Work(borrowed, [each for each in after if isinstance(each, Work)])
    addresses = array_of(ctypes.c_void_p, [each.address for each in after])
    # It is registered first, because Ctrl-C may strike as soon as the call returns.
    _running.add(work)
    try:
        _watcher.wake()
        work.receive(function, *arguments, len(after), addresses)
        return work
    finally:
        if not work.address:
            _running.discard(work)


def _is_ready(work: Work) -> bool:
    return bool(get(ctypes.c_int32, "event_ready", work))


def note_ended(work: Work) -> None:
    """Lets go of the work and of what it waited for, so a wait frees a whole chain's arrays."""
    ended, seen = [work], {work}
    for later in ended:
        for earlier in later.prerequisites:
            if earlier in _running and earlier not in seen and _is_ready(earlier):
                seen.add(earlier)
                ended.append(earlier)
    for each in reversed(ended):
        each.borrowed, each.prerequisites = None, []
        _running.discard(each)


def has_ended(work: Work) -> bool:
    ended = _is_ready(work)
    if ended:
        note_ended(work)
    return ended


def _started_work() -> list[Work]:
    return [work for work in _running.copy() if work.address]


def _sweep() -> None:
    for work in _started_work():
        has_ended(work)


class _Watcher:
    """A thread that lets go of the work that ends while nobody waits for it."""

    def __init__(self) -> None:
        self._started = False
        self._idle = False
        self._wakeups: queue.SimpleQueue[None] = queue.SimpleQueue()

    def wake(self) -> None:
        if not self._started:
            self._started = True
            # An interpreter that is exiting refuses new threads, and then has no need of this one.
            with contextlib.suppress(RuntimeError):
                threading.Thread(target=self._run, name="clferry", daemon=True).start()
        if self._idle:
            self._idle = False
            self._wakeups.put(None)

    def _run(self) -> None:
        while True:
            time.sleep(_POLL_SECONDS)
            _sweep()
            self._idle = True
            if not _running:
                self._wakeups.get()
            self._idle = False


_watcher = _Watcher()


def _wait_for_all() -> None:
    deadline = time.monotonic() + _EXIT_SECONDS
    while _running and time.monotonic() < deadline:
        time.sleep(0.001)
        _sweep()


@atexit.register
def _finish() -> None:
    """Does what the library does at exit, but while callbacks can still take the GIL."""
    global _exiting
    _exiting = True
    # Work that never ends must keep its arrays for as long as the process exists.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(_running))
    try:
        _wait_for_all()
    finally:
        for work in _started_work():
            call("event_cancel", work)
        _wait_for_all()


if hasattr(os, "register_at_fork"):
    # The work belongs to the parent. In a child, releasing a handle does nothing.
    os.register_at_fork(after_in_child=_running.clear)
