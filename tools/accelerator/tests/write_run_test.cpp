// Runs of non-blocking writes that are staged through pinned memory.

#include "fixture.hpp"

#include <utility>

namespace clferry::accelerator::test {
namespace {

constexpr std::size_t kPiece = std::size_t{256} << 10;

class AcceleratedRun : public Accelerated {
 protected:
  Owned<cl_event> write_piece(const Bytes& source, std::size_t offset) {
    cl_event done = nullptr;
    check(clEnqueueWriteBuffer(queue_.get(), buffer_.get(), CL_FALSE, offset, kPiece,
                               &source[offset], 0, nullptr, &done),
          "clEnqueueWriteBuffer");
    return Owned<cl_event>(done);
  }

  void write_in_pieces(const Bytes& source) {
    for (std::size_t offset = 0; offset < kLarge; offset += kPiece) write_piece(source, offset);
  }

  /// Which writes are staged depends on how soon the device takes the first ones.
  void write_until_staged(const Bytes& source, std::uint64_t writes) {
    const std::uint64_t wanted = copies(Decision::taken_over) + writes;
    for (int round = 0; round < 100 && copies(Decision::taken_over) < wanted; ++round) {
      write_in_pieces(source);
      clFinish(queue_.get());
    }
    ASSERT_GE(copies(Decision::taken_over), wanted);
  }
};

TEST_F(AcceleratedRun, PutsEveryPieceInItsPlace) {
  Bytes source(kLarge);
  Bytes back(kLarge);
  for (std::uint8_t round = 1; round <= 3; ++round) {
    for (std::size_t index = 0; index < kLarge; index += 1000)
      source[index] = static_cast<std::uint8_t>(index / 997 + round);
    write_until_staged(source, 16);
    copy(clEnqueueReadBuffer, back, CL_TRUE);
    EXPECT_TRUE(back == source);
  }
}

TEST_F(AcceleratedRun, GivesTheEventOfAWrite) {
  const Bytes source(kLarge, 1);
  write_until_staged(source, 1);
  const std::uint64_t before = copies(Decision::taken_over);
  Owned<cl_event> done;
  for (int tries = 0; tries < 1000 && copies(Decision::taken_over) == before; ++tries)
    done = write_piece(source, 0);

  ASSERT_EQ(copies(Decision::taken_over), before + 1);
  EXPECT_EQ(wait(done), CL_SUCCESS);
  EXPECT_EQ(event_info<cl_command_type>(done.get(), CL_EVENT_COMMAND_TYPE),
            CL_COMMAND_WRITE_BUFFER);
  EXPECT_EQ(event_info<cl_command_queue>(done.get(), CL_EVENT_COMMAND_QUEUE), queue_.get());
}

TEST_F(AcceleratedRun, DoesNotReadMemoryThatAnEarlierReadHasYetToFill) {
  Bytes bytes(kLarge, 1);
  write_until_staged(bytes, 1);
  fill(2);
  const Owned<cl_event> gate = session_.user_event();
  const Owned<cl_event> read = copy(clEnqueueReadBuffer, bytes, CL_FALSE, gate.get());
  const std::uint64_t before = copies(Decision::taken_over);
  const Owned<cl_mem> first = std::exchange(buffer_, session_.buffer(kLarge));
  write_in_pieces(bytes);
  EXPECT_EQ(copies(Decision::taken_over), before);

  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  EXPECT_TRUE(buffer_is_all(2));
}

TEST_F(AcceleratedRun, LeavesAnInvalidWriteToTheDriver) {
  const Bytes source(kLarge, 1);
  write_until_staged(source, 1);
  EXPECT_EQ(clEnqueueWriteBuffer(queue_.get(), buffer_.get(), CL_FALSE, kLarge - 1, kPiece,
                                 source.data(), 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_TRUE(buffer_is_all(1));
}

}  // namespace
}  // namespace clferry::accelerator::test
