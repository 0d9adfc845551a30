"""Dropped arrays and events, the GIL, Ctrl-C, exit and fork."""

import gc
import os
import signal
import threading
import weakref

import numpy as np
import pytest

import clferry


@pytest.fixture
def gate(engine):
    """A stream that ends once `open` is set. Its callback needs the GIL to get there."""
    opened = threading.Event()
    event = engine.stream(lambda chunk: opened.wait(60), [b"x"])
    event.open = opened.set
    yield event
    opened.set()
    event.wait()


def test_a_dropped_array_lives_until_its_dropped_copy_has_ended(engine, gate, contents, eventually):
    values = np.arange(2**20, dtype=np.uint32)
    buffer, alive = engine.allocate(values.nbytes), weakref.ref(values)
    engine.upload(buffer, values, after=gate)
    del values
    gc.collect()
    assert alive() is not None
    gate.open()
    assert eventually(lambda: alive() is None)
    assert contents(buffer) == np.arange(2**20, dtype=np.uint32).tobytes()


def test_an_array_can_be_resized_again_once_later_work_has_been_waited_for(engine, gate):
    values = bytearray(8)
    sent = engine.upload(engine.allocate(8), values, after=gate)
    last = engine.join(engine.join(sent))
    with pytest.raises(BufferError):
        values.clear()
    gate.open()
    last.wait()
    values.clear()


def test_a_dropped_stream_runs_to_its_end_without_its_engine(eventually):
    counts = []
    clferry.Engine.open().stream(lambda chunk: (gc.collect(), counts.append(chunk.count)),
                                 [bytes(1000)], max_chunk_elements=300)
    assert eventually(lambda: sum(counts) == 1000)


def test_other_threads_run_during_a_wait(gate):
    assert not gate.ready() and not gate.wait_for(0) and not gate.wait_for(0.12)
    threading.Timer(0.05, gate.open).start()
    gate.wait()
    assert gate.ready() and gate.wait_for(-1)


def test_ctrl_c_ends_the_wait_and_cancel_ends_the_work(engine, gate):
    sent = engine.upload(engine.allocate(1), b"x", after=gate)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        sent.wait()
    signal.signal(signal.SIGINT, previous)
    assert not sent.ready()
    sent.cancel()
    with pytest.raises(clferry.Error) as caught:
        sent.wait()
    assert caught.value.code == "cancelled"


def test_a_callback_that_waits_for_its_own_stream_is_refused(engine, gate):
    stream = engine.stream(lambda chunk: stream.wait(), [b"x"], after=gate)
    gate.open()
    with pytest.raises(clferry.Error, match="its own stream"):
        stream.wait()


def test_short_work_is_finished_at_exit_and_a_lost_exception_is_logged(run_script):
    result = run_script("""
        import time
        engine.stream(lambda chunk: (time.sleep(0.2), print("ran")), [b"x"])
        engine.stream(lambda chunk: 1 / 0, [b"x"])
    """)
    assert (result.returncode, result.stdout) == (0, "ran\n"), result.stderr
    assert "nobody waited" in result.stderr and "ZeroDivisionError" in result.stderr


def test_endless_work_is_cancelled_at_exit(run_script):
    result = run_script("""
        endless = engine.stream(lambda chunk: None, [clferry.producer(len)], max_chunk_elements=999)
        engine.download(bytearray(2**20), engine.allocate(2**20), after=endless)
        raise SystemExit(3)
    """)
    assert (result.returncode, result.stderr) == (3, "")


@pytest.mark.skipif("CLFERRY_STRICT_MODEL" in os.environ,
                    reason="the strict driver fails a process that leaves its objects behind")
def test_a_callback_that_never_returns_does_not_stop_the_exit(run_script):
    result = run_script("""
        import time
        def spin(chunk):
            while True:
                time.sleep(0)
        engine.stream(spin, [b"x"])
    """)
    assert result.returncode == 0, result.stderr


def test_a_forked_child_gets_an_error_and_leaves_quietly(run_script):
    result = run_script("""
        import os, sys, threading
        opened = threading.Event()
        stream = engine.stream(lambda chunk: opened.wait(60), [b"x"])
        if os.fork() == 0:
            try:
                engine.allocate(4)
            except clferry.Error as error:
                sys.exit(error.code != "forked")
        print(os.wait()[1])
        opened.set()
        stream.wait()
    """)
    assert (result.returncode, result.stdout) == (0, "0\n"), result.stderr
