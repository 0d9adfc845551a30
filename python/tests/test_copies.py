"""What counts as an array, and that none is misread."""

import array
import ctypes
import gc
import mmap
import os
import pathlib
import random

import numpy as np
import pytest

import clferry

CUBE = np.arange(4 * 5 * 6, dtype=np.uint16).reshape(4, 5, 6)


@pytest.mark.parametrize("source", [
    b"abc", bytearray(b"abc"), memoryview(b"abcdef")[1::2], array.array("d", [1.5, 2]),
    (ctypes.c_int * 2)(1, 2), mmap.mmap(-1, 10), np.float32(3), np.array(7), np.zeros((0, 3)), b"",
    np.array([(1, 2.5)], dtype=[("Odd", "i1"), ("b", "f8")]), CUBE,
], ids=lambda source: type(source).__name__)
def test_anything_with_the_buffer_protocol_arrives(filled, contents, source):
    assert contents(filled(source)) == memoryview(source).tobytes()


def test_dates_go_there_and_back(engine):
    dates = np.arange("2020-01-01", "2020-01-05", dtype="datetime64[D]")
    buffer, back = engine.allocate(dates.nbytes), np.zeros_like(dates)
    engine.download(back, buffer, engine.upload(buffer, dates)).wait()
    assert np.array_equal(back, dates)


def test_slices_give_the_offsets(engine, filled, contents):
    first, second = filled(bytes(8)), filled(bytes(8))
    sent = engine.upload(first.slice(1, 6).slice(1, 4), b"abc")
    copied = engine.copy(second.slice(4, 4), first.slice(3, 2), [sent])
    back = bytearray(b"....")
    engine.download(back, second.slice(5, 1), [copied]).wait()
    assert (contents(first), contents(second)) == (b"\0\0abc\0\0\0", b"\0\0\0\0bc\0\0")
    assert back == b"c..."


@pytest.mark.parametrize("index", [
    np.s_[::2], np.s_[::-1], np.s_[:, 1:4], np.s_[1:3, 1:4, 2:5], np.s_[..., ::2], np.s_[:, 2, 3],
    np.s_[::-1, ::-1, ::-1], np.s_[:, None, ::-2], np.s_[2, :, ::-1],
], ids=str)
def test_a_strided_array_moves_in_c_order_and_its_gaps_stay(engine, filled, contents, index):
    buffer = filled(CUBE[index])
    assert contents(buffer) == CUBE[index].tobytes()
    back, wanted = np.zeros_like(CUBE), np.zeros_like(CUBE)
    wanted[index] = CUBE[index]
    engine.download(back[index], buffer).wait()
    assert np.array_equal(back, wanted)


def test_any_view_is_either_right_or_refused(filled, contents):
    generator, outcomes = random.Random(1), []
    for _ in range(200):
        index = tuple(slice(generator.choice([None, 1]), None, generator.choice([1, 1, 2, -1, 9]))
                      for _ in range(3))
        view = CUBE[index].transpose(generator.choice([(0, 1, 2), (0, 1, 2), (1, 0, 2), (2, 1, 0)]))
        try:
            assert contents(filled(view)) == view.tobytes(), (view.shape, view.strides)
            outcomes.append("right")
        except clferry.Error as error:
            assert "ascontiguousarray" in str(error)
            outcomes.append("refused")
    assert min(outcomes.count("right"), outcomes.count("refused")) > 20


@pytest.mark.parametrize("source, message", [
    (np.asfortranarray(CUBE), r"Fortran order; pass its \.T"),
    (np.broadcast_to(CUBE[0, 0], (3, 6)), "repeated or interleaved"),
    (CUBE[::2, ::2, :5:2], "two axes at most"),
    (np.array([1, "a"], dtype=object), "Python objects"),
    (np.zeros(2, dtype=[("a", "i4"), ("b", object)]), "Python objects"),
    (bytes(1001), "1001 bytes, but the destination has only 1000"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_source_that_cannot_be_copied_is_refused_with_the_reason(engine, source, message):
    with pytest.raises(clferry.Error, match=message):
        engine.upload(engine.allocate(1000), source)


def test_a_destination_that_cannot_be_filled_is_refused_with_the_reason(engine):
    buffer = engine.allocate(8)
    for destination, message in [(bytes(8), "read-only"), (bytearray(7), "has only 7"),
                                 (np.zeros(4)[::2], "must equal")]:
        with pytest.raises(clferry.Error, match=message):
            engine.download(destination, buffer)
    with pytest.raises(TypeError, match="buffer protocol, but is of type list"):
        engine.download([0] * 8, buffer)
    with pytest.raises(TypeError, match="destination must be of type Buffer, not ndarray"):
        engine.upload(np.zeros(1), buffer)


def test_a_batch_moves_its_pieces_and_keeps_them_alive(engine, filled, contents):
    buffer, back = filled(bytes(200)), np.zeros((50, 2), np.uint8)
    sent = engine.upload_batch((buffer.slice(4 * i + 1, 3), bytearray([i, i + 100]))
                               for i in range(50))
    engine.download_batch([(back[49 - i], buffer.slice(4 * i + 1, 2)) for i in range(50)],
                          after=sent).wait()
    assert contents(buffer) == b"".join(bytes([0, i, i + 100, 0]) for i in range(50))
    assert back[::-1].tolist() == [[i, i + 100] for i in range(50)]
    assert engine.upload_batch([]).route.path == "none"


@pytest.mark.parametrize("offset, source, message", [
    (2, b"abc", "source of piece 1 has 3 bytes"), (1, b"ab", "pieces 0 and 1 overlap"),
    (2, memoryview(b"abc")[::2], "source of piece 1 has shape")])
def test_a_bad_piece_is_named_and_nothing_moves(engine, filled, contents, offset, source, message):
    buffer = filled(bytes(4))
    with pytest.raises(clferry.Error, match=message):
        engine.upload_batch([(buffer, b"xy"), (buffer.slice(offset, 2), source)])
    assert contents(buffer) == bytes(4)


@pytest.mark.parametrize("kind", [str, os.fsencode, pathlib.Path])
def test_files_are_copied_at_an_offset(engine, filled, contents, tmp_path, kind):
    path, buffer = tmp_path / "\u00e9t\u00e9 1", filled(b"abcde")
    with pytest.raises(clferry.Error, match="cannot read .*\u00e9t\u00e9 1") as caught:
        engine.upload_file(buffer, kind(path)).wait()
    assert caught.value.code == "file"
    with pytest.raises(clferry.Error, match="offset_bytes is -1"):
        engine.upload_file(buffer, kind(path), -1)
    written = engine.download_file(kind(path), buffer.slice(1, 3), 2)
    engine.upload_file(buffer.slice(0, 2), kind(path), 3, after=written).wait()
    assert (path.read_bytes(), contents(buffer)) == (b"\0\0bcd", b"cdcde")


def test_a_peer_copy_reaches_another_engines_buffer(engine, filled, contents):
    here, there = filled(b"abcde"), clferry.Engine.open().allocate(8)
    went = engine.copy_peer(there.slice(4, 4), here.slice(2, 3))
    engine.copy_peer(here, there.slice(5, 2), after=went).wait()
    assert contents(here) == b"decde"


def test_a_pinned_array_goes_by_dma_and_lasts_as_long_as_any_view(engine, contents):
    gc.collect()
    used = engine.statistics().pool_used_bytes
    pinned = engine.allocate_pinned((4, 2**18), np.float32)
    assert (pinned.shape, pinned.dtype) == ((4, 2**18), np.float32)
    row = pinned[3]
    del pinned
    gc.collect()
    assert engine.statistics().pool_used_bytes >= used + 2**22
    row[:] = 1.5
    buffer = engine.allocate(row.nbytes)
    sent = engine.upload(buffer, row)
    sent.wait()
    assert sent.route.path == "pinned"
    assert contents(buffer) == row.tobytes()
    del row
    assert engine.statistics().pool_used_bytes == used
    assert engine.allocate_pinned(0).size == 0


def test_an_array_is_pinned_for_a_block(engine):
    values = np.ones(2**20)
    buffer = engine.allocate(values.nbytes)
    with engine.pin(values) as pin:
        inside = engine.upload(buffer, values)
        inside.wait()
        assert pin.is_pinned
    outside = engine.upload(buffer, values)
    outside.wait()
    assert inside.route.path == "pinned" != outside.route.path
