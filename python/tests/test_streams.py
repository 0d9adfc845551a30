"""Streams and their callbacks."""

import io

import numpy as np
import pytest

import clferry

VALUES = np.arange(1000, dtype=np.uint32)
TRIPLED = 3 * VALUES + 1


def test_chunks_follow_each_other_and_progress_is_reported(engine, triple):
    chunks, reports, results = [], [], np.zeros_like(VALUES)

    def compute(chunk):
        chunks.append(chunk)
        chunk.launch(triple, clferry.NDRange(chunk.count), chunk.inputs[0], chunk.outputs[0])

    engine.stream(compute, [VALUES], [results], granularity=7, max_chunk_elements=300,
                  progress=reports.append).wait()
    assert np.array_equal(results, TRIPLED)
    assert [index for c in chunks for index in range(c.first, c.first + c.count)] == [*range(1000)]
    assert all(chunk.first % 7 == 0 and chunk.count <= 300 for chunk in chunks)
    assert reports[-1] == clferry.Progress(1000, 1000)
    with pytest.raises(clferry.Error, match="only until its callback returns"):
        chunks[0].launch(triple)


def test_rows_are_elements_and_have_a_halo(engine):
    above = engine.build("""
        kernel void above(global const uint* in, global uint* out, uint halo) {
          size_t row = get_global_id(0) + halo;
          out[get_global_id(0)] = row == 0 ? 0 : in[10 * (row - 1)];
        }""", "above")
    results = np.ones(100, np.uint32)
    engine.stream(lambda c: c.launch(above, *c.inputs, *c.outputs, np.uint32(c.halo_before)),
                  [clferry.elements(VALUES, 10)], [results], halo=1, max_chunk_elements=50).wait()
    assert results.tolist() == [0, *range(0, 990, 10)]


def test_a_files_methods_are_a_producer_and_a_consumer(engine, launch_triple):
    source, sink, reports = io.BytesIO(VALUES.tobytes()), io.BytesIO(), []
    engine.stream(launch_triple, [clferry.producer(source.readinto, 4)],
                  [clferry.consumer(sink.write, 4)], progress=reports.append).wait()
    assert sink.getvalue() == TRIPLED.tobytes()
    assert reports[-1] == (1000, None)


def test_a_part_runs_from_file_to_file(engine, launch_triple, tmp_path):
    VALUES.tofile(tmp_path / "in")
    engine.stream(launch_triple, [clferry.input_file(tmp_path / "in", 4, 40)],
                  [clferry.output_file(tmp_path / "out", 4, 4)], part=(2, 500)).wait()
    assert np.fromfile(tmp_path / "out", np.uint32).tolist() == [0, 0, 0, *TRIPLED[12:512]]
    with pytest.raises(TypeError, match=r"outputs\[0\] was made as an input"):
        engine.stream(launch_triple, [VALUES], [clferry.input_file(tmp_path / "in", 4)])


def test_rows_may_have_gaps_and_be_reversed(engine, triple):
    image, results = VALUES.reshape(50, 10, 2), np.zeros((50, 10, 2), np.uint32)
    wanted = results.copy()
    wanted[::-1, 5:8] = 3 * image[:, 1:4] + 1
    engine.stream(lambda c: c.launch(triple, clferry.NDRange(6 * c.count), *c.inputs, *c.outputs),
                  [clferry.input_rows(image[:, 1:4])], [clferry.output_rows(results[::-1, 5:8])],
                  max_chunk_elements=16).wait()
    assert np.array_equal(results, wanted)
    for array, message in [(image[:, ::2], "each be contiguous"), (np.uint32(1), "no rows"),
                           (np.broadcast_to(VALUES, (2, 1000)), "repeated")]:
        with pytest.raises(clferry.Error, match=message):
            clferry.input_rows(array)


def test_a_counted_output_gets_what_the_kernel_keeps(engine):
    keep = engine.build("""
        __attribute__((reqd_work_group_size(1, 1, 1)))
        kernel void keep(global const uint* in, global uint* out, global uint* kept) {
          if (in[get_global_id(0)] % 7 == 0) out[atomic_inc(kept)] = in[get_global_id(0)];
        }""", "keep")
    results = np.zeros(200, np.uint32)
    kept = clferry.counted(results)
    engine.stream(lambda c: c.launch(keep, *c.inputs, *c.outputs, c.counter(0)), [VALUES], [kept],
                  max_chunk_elements=300).wait()
    assert sorted(results[:kept.written_elements]) == [*range(0, 1000, 7)]


def test_a_completion_callback_hears_how_the_work_ended(engine, launch_triple):
    heard = []
    results = np.zeros_like(VALUES)
    engine.on_completion(heard.append, engine.stream(launch_triple, [VALUES], [results])).wait()
    assert heard == [None] and np.array_equal(results, TRIPLED)
    with pytest.raises(clferry.Error, match="ZeroDivisionError"):
        engine.on_completion(heard.append, engine.stream(lambda _: 1 / 0, [VALUES])).wait()
    assert "ZeroDivisionError" in str(heard[1])
    with pytest.raises(KeyError):
        engine.on_completion({}.__getitem__, []).wait()


def test_with_a_dtype_the_slots_are_numpy_arrays(engine, launch_triple):
    parts, results = [VALUES[500:], VALUES[:500]], []

    def fill(slot):
        if not parts:
            return 0
        slot[:500] = parts.pop()
        return 500

    engine.stream(launch_triple, [clferry.producer(fill, dtype=np.uint32)],
                  [clferry.consumer(lambda slot: results.append(slot.copy()), dtype="u4")]).wait()
    assert np.array_equal(np.concatenate(results), TRIPLED)


@pytest.mark.parametrize("dtype, values", [(None, 4), (np.uint32, 1)])
def test_keeping_a_slot_fails_the_stream(engine, launch_triple, dtype, values):
    kept = []
    keeper = clferry.consumer(lambda slot: kept.append(slot[1:]), values, dtype=dtype)
    with pytest.raises(clferry.Error, match=r"outputs\[0\] kept its array"):
        engine.stream(launch_triple, [VALUES], [keeper]).wait()


class Mine(BaseException):
    pass


@pytest.mark.parametrize("where", ["compute", "inputs", "outputs", "progress"])
def test_a_callbacks_exception_comes_back_as_itself(engine, launch_triple, where):
    mine = Mine("my words")

    def fail(_):
        raise mine

    arguments = {"compute": launch_triple, "inputs": [VALUES], "outputs": [np.zeros_like(VALUES)]}
    arguments[where] = {"inputs": [clferry.producer(fail, 4)],
                        "outputs": [clferry.consumer(fail, 4)]}.get(where, fail)
    stream = engine.stream(**arguments)
    for _ in range(2):
        with pytest.raises(Mine) as caught:
            stream.wait()
        assert caught.value is mine
    with pytest.raises(clferry.Error, match="Mine: my words"):
        engine.join(stream).wait()


@pytest.mark.parametrize("count, error", [(None, TypeError), (-1, clferry.Error),
                                          (2**64, clferry.Error)])
def test_a_producer_must_return_a_count_that_fits(engine, launch_triple, count, error):
    with pytest.raises(error, match=r"inputs\[0\]"):
        engine.stream(launch_triple, [clferry.producer(lambda _: count, 4)],
                      [clferry.consumer(len, 4)]).wait()


def test_a_bad_stream_is_refused_by_the_call(engine, launch_triple):
    with pytest.raises(clferry.Error, match=r"inputs\[0\].*only contiguous"):
        engine.stream(launch_triple, [VALUES[::2]], [np.zeros(500, np.uint32)])
    with pytest.raises(clferry.Error, match=r"outputs\[0\] is read-only"):
        engine.stream(launch_triple, [VALUES], [VALUES.tobytes()])
    with pytest.raises(TypeError, match=r"inputs=\[array\]"):
        engine.stream(launch_triple, VALUES.reshape(2, 500))
    with pytest.raises(TypeError, match="not a function"):
        engine.stream([VALUES], launch_triple)
