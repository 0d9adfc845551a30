"""Devices, options, errors and launches."""

import copy
import ctypes
import pickle

import numpy as np
import pytest

import clferry


def test_an_index_in_the_list_selects_that_device():
    devices = clferry.list_devices()
    info = clferry.Engine.open(len(devices) - 1).info
    assert info == devices[-1]
    assert info.name and info.memory_bytes >= info.max_allocation_bytes > 0


def test_options_reach_the_engine(tmp_path):
    trace = tmp_path / "zeitachse ü.json"
    engine = clferry.Engine.open(options=clferry.Options(
        path="zero_copy", queues="single", pinned_limit_bytes=0, threads=1, trace=trace))
    assert (engine.info.route.path, engine.info.queues) == ("zero_copy", "single")
    assert not engine.pin(np.zeros(2**20)).is_pinned
    assert trace.exists()


@pytest.mark.parametrize("call, code, message", [
    (lambda e: clferry.Engine.open("no-such-device"), "no_device", "no-such-device"),
    (lambda e: clferry.Engine.open("0\0"), "invalid_argument", "null character"),
    (lambda e: clferry.list_devices(clferry.Options(path="fast")), "invalid_argument", "staged"),
    (lambda e: clferry.list_devices(clferry.Options(threads=0)), "invalid_argument", "threads"),
    (lambda e: e.allocate(-1), "invalid_argument", "bytes is -1"),
    (lambda e: e.allocate(2**64 + 4), "invalid_argument", "bytes is 1844"),
    (lambda e: e.allocate(2**62), "out_of_memory", "limit"),
    (lambda e: e.allocate(4).slice(2, 3), "invalid_argument", "do not fit"),
    (lambda e: e.build("kernel void k() { nothing; }", "k"), "build_failed", "nothing"),
])
def test_an_error_has_a_code_and_names_its_cause(engine, call, code, message):
    with pytest.raises(clferry.Error, match=message) as caught:
        call(engine)
    assert pickle.loads(pickle.dumps(caught.value)).code == code


def test_a_handle_cannot_be_duplicated(engine):
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.deepcopy(engine)


def test_a_launch_takes_each_kind_of_argument(engine, contents):
    mark = engine.build_program("""
        kernel void mark(global uint* out, uint base, float step, local uint* scratch) {
          scratch[get_local_id(0)] = base + step * get_global_id(1) + get_global_id(0);
          out[4 * get_global_id(1) + get_global_id(0)] = scratch[get_local_id(0)];
        }""").kernel("mark")
    buffer = engine.allocate(np.int64(48))
    zeroed = engine.fill(buffer, np.uint32(7))
    arguments = [buffer, np.uint32(100), ctypes.c_float(10), clferry.LocalMemory(8)]
    ran = engine.launch(mark, clferry.NDRange((3, 2), local=(2, 1)), arguments, after=zeroed)
    engine.join([zeroed, ran]).wait()
    assert np.frombuffer(contents(buffer), np.uint32).tolist() == [
        100, 101, 102, 103, 110, 111, 112, 113, 7, 7, 7, 7]


def test_an_argument_that_would_be_misread_is_refused(engine, triple):
    buffer = engine.allocate(16)
    for argument, message in [(4, "no fixed size"), (np.zeros(1), "is an array"),
                              (buffer.slice(4, 4), "whole Buffer"), ("x", "argument 1")]:
        with pytest.raises(TypeError, match=message):
            engine.launch(triple, 4, [buffer, argument])
    with pytest.raises(clferry.Error, match="4 dimensions"):
        engine.launch(triple, (1, 1, 1, 1), [buffer, buffer])
    with pytest.raises(clferry.Error, match="local has 2"):
        engine.launch(triple, clferry.NDRange(4, (1, 1)), [buffer, buffer])
