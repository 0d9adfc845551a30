// Runs on three ranks, each with all the tests.

#include <clferry/mpi.hpp>

#include "boxes.hpp"

namespace clferry::test {
namespace {

class Mpi : public EngineTest {
 protected:
  static void SetUpTestSuite() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  }

  static void TearDownTestSuite() { MPI_Finalize(); }

  void SetUp() override {
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    ASSERT_EQ(ranks, 3);
    // Backwards, so that using the world's ranks by mistake would show.
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    rank = ranks - 1 - rank;
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &communicator);
  }

  void TearDown() override { MPI_Comm_free(&communicator); }

  [[nodiscard]] MpiPeer peer(int other, int tag = 5) const { return {communicator, other, tag}; }

  /// After a failure, the same tag must still carry data from rank 0 to rank 1.
  void expect_tag_usable() {
    const Bytes data = noise(kMiB + 1, 9);
    if (rank == 0) mpi_send(engine, filled(data), peer(1));
    if (rank != 1) return;
    const Buffer buffer = engine.allocate(data.size());
    mpi_receive(engine, buffer, peer(0));
    EXPECT_TRUE(same_bytes(contents<Bytes>(buffer), data));
  }

  MPI_Comm communicator = MPI_COMM_NULL;
  int rank = 0;
};

TEST_F(Mpi, ARingExchangesAnySizeAndTouchesNothingElse) {
  const int previous = (rank + 2) % 3;
  for (const std::size_t bytes : {0 * kKiB, std::size_t{1}, 512 * kKiB, 9 * kMiB + 3}) {
    const Bytes before = noise(bytes + 20, 7);
    const Buffer destination = filled(before);
    const MpiReceipt receipt = mpi_exchange(engine, destination.slice(7, bytes + 5), peer(previous),
                                            filled(noise(bytes, rank)), peer((rank + 1) % 3));
    EXPECT_EQ(receipt.bytes, bytes);
    Bytes expected = before;
    std::ranges::copy(noise(bytes, previous), expected.begin() + 7);
    EXPECT_TRUE(same_bytes(contents<Bytes>(destination), expected));
  }
}

TEST_F(Mpi, AReceiverOfAnySourceKeepsTwoSendersApart) {
  constexpr std::size_t kBytes = 5 * kMiB;
  if (rank != 0) return mpi_send(engine, filled(noise(kBytes, rank)), peer(0, 10 + rank));
  const Buffer buffer = engine.allocate(kBytes);
  int sum_of_senders = 0;
  for (int count = 0; count < 2; ++count) {
    const MpiPeer sender = mpi_receive(engine, buffer, peer(MPI_ANY_SOURCE, MPI_ANY_TAG)).sender;
    EXPECT_EQ(sender.tag, 10 + sender.rank);
    EXPECT_TRUE(same_bytes(contents<Bytes>(buffer), noise(kBytes, sender.rank)));
    sum_of_senders += sender.rank;
  }
  EXPECT_EQ(sum_of_senders, 3);
}

TEST_F(Mpi, ARankMaySendToItselfAfterItsWaitList) {
  const Bytes data = noise(4 * kMiB, 1);
  const Buffer buffer = engine.allocate(2 * data.size());
  const BufferView first = buffer.slice(0, data.size());
  const BufferView second = buffer.slice(data.size(), data.size());
  const Event sent = engine.upload(first, data);
  mpi_exchange(engine, second, peer(rank), first, peer(rank), {sent});
  EXPECT_TRUE(same_bytes(contents<Bytes>(second), data));
  EXPECT_TRUE(rejects("overlap", [&] {
    return mpi_exchange(engine, buffer.slice(9, 9), peer(rank), first, peer(rank));
  }));
  EXPECT_EQ(mpi_receive(engine, second, peer(MPI_PROC_NULL)).bytes, 0);
}

TEST_F(Mpi, ADestinationThatIsTooSmallIsNamedAndLeftAlone) {
  if (rank == 0) mpi_send(engine, filled(noise(5 * kMiB, 1)), peer(1));
  if (rank == 1) {
    const Buffer small = filled(Bytes(kMiB));
    EXPECT_TRUE(rejects("from rank 0: 5242880 bytes were sent but the destination has 1048576",
                        [&] { return mpi_receive(engine, small, peer(0)); }));
    EXPECT_TRUE(same_bytes(contents<Bytes>(small), Bytes(kMiB)));
  }
  expect_tag_usable();
}

TEST_F(Mpi, AFailureOnTheSenderThrowsOnBothSides) {
  const Buffer buffer = engine.allocate(5 * kMiB);
  if (rank == 0) {
    Gate gate(engine);
    gate.open(CL_OUT_OF_RESOURCES);
    EXPECT_THROW(mpi_send(engine, buffer, peer(1), {gate.event()}), Error);
  }
  if (rank == 1) {
    EXPECT_TRUE(throws(ErrorCode::driver, "sender could not read",
                       [&] { return mpi_receive(engine, buffer, peer(0)); }));
  }
  expect_tag_usable();
}

TEST_F(Mpi, AFailureOnTheReceiverDoesNotHangTheSender) {
  const Buffer buffer = filled(Bytes(5 * kMiB));
  if (rank == 0) mpi_send(engine, buffer, peer(1));
  if (rank == 1) {
    const Mapping mapping = buffer.map();
    EXPECT_TRUE(rejects("mapped", [&] { return mpi_receive(engine, buffer, peer(0)); }));
  }
  expect_tag_usable();
}

TEST_F(Mpi, APlainMessageIsNotMistakenForATransfer) {
  for (const int bytes : {0, 24, 25, 1 << 20}) {
    const Bytes plain(bytes, 1);
    if (rank == 0) MPI_Send(plain.data(), bytes, MPI_BYTE, 1, 5, communicator);
    if (rank == 1) {
      EXPECT_TRUE(rejects("not sent by mpi_send",
                          [&] { return mpi_receive(engine, engine.allocate(64), peer(0)); }));
    }
    expect_tag_usable();
  }
}

}  // namespace
}  // namespace clferry::test
