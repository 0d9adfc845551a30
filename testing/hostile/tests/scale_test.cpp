// Very large copies, and very many.

#include <strict/heap.hpp>

#include <array>
#include <cstring>
#include <numeric>

#include "hostile_test.hpp"

namespace clferry::hostile {
namespace {

using Scale = HostileTest;

TEST_F(Scale, ACopyPastFourGibibytesIsSplitAndArrives) {
  constexpr std::size_t kBytes = (std::size_t{4} << 30) + 1;
  const Engine engine = Engine::open();
  const auto memory_bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * getpagesize());
  if (engine.info().max_allocation_bytes < kBytes || memory_bytes < 3 * kBytes) {
    GTEST_SKIP() << "this machine has too little memory for two ranges of 4 GiB";
  }
  const auto unmap = [](std::byte* start) { munmap(start, kBytes); };
  const std::unique_ptr<std::byte, decltype(unmap)> storage(fresh_pages(kBytes).data(), unmap);
  madvise(storage.get(), kBytes, MADV_HUGEPAGE);
  const std::span host(storage.get(), kBytes);
  // A block of its own seed for each part, so that checking needs no second copy.
  constexpr std::size_t kPartBytes = 16 * kMiB;
  const auto part = [&](std::size_t at) {
    return host.subspan(at, std::min(kPartBytes, kBytes - at));
  };
  for (std::size_t at = 0; at < kBytes; at += kPartBytes) Dice(at).fill(part(at));

  const Buffer buffer = engine.allocate(kBytes);
  engine.upload(buffer, host).wait();
  EXPECT_TRUE(same_bytes(contents_of(engine, buffer.slice(kBytes - 9, 9)), host.last(9)));
  std::memset(host.data(), 0, kBytes);
  engine.download(host, buffer).wait();
  Bytes expected(kPartBytes);
  for (std::size_t at = 0; at < kBytes; at += kPartBytes) {
    expected.resize(part(at).size());
    Dice(at).fill(expected);
    ASSERT_TRUE(same_bytes(part(at), expected)) << "in the part at " << at;
  }
}

TEST_F(Scale, AMillionChainedCopiesLeaveMemoryFlat) {
  constexpr std::size_t kCopies = 1'000'000;
  constexpr std::size_t kChains = 2000;
  set(&Settings::delay, std::chrono::microseconds(0));
  const Engine engine = Engine::open();
  const PinnedMemory pinned = engine.allocate_pinned(kChains * sizeof(std::size_t));
  const std::span<std::size_t> values = pinned.as<std::size_t>().first(kChains);
  const Buffer buffer = engine.allocate(values.size_bytes());

  // In each round, every value moves one place along, by way of the device. The chains run from
  // round to round, so an event that kept its predecessor would keep them all.
  std::iota(values.begin(), values.end(), std::size_t{0});
  std::vector<Event> sent(kChains);
  std::vector<Event> fetched(kChains);
  std::vector<std::size_t> heap_bytes;
  const std::size_t rounds = kCopies / 2 / kChains;
  const auto cell = [&](std::size_t i) {
    return buffer.slice(i % kChains * sizeof(std::size_t), sizeof(std::size_t));
  };
  for (std::size_t round = 1; round <= rounds; ++round) {
    // Dropped only once this round is under way, which keeps the device one round behind.
    const std::array last_round{sent, fetched};
    // A small copy with nothing to wait for would be done inside its call, and join no chain.
    cl_event gate = clCreateUserEvent(engine.context(), nullptr);
    const Event opened = engine.copy({}, {}, {gate});
    for (std::size_t i = 0; i < kChains; ++i) {
      const Event& cell_read = fetched[(i + kChains - 1) % kChains];
      sent[i] = engine.upload(cell(i), values.subspan(i, 1), {fetched[i], cell_read, opened});
    }
    for (std::size_t i = 0; i < kChains; ++i) {
      const Event& cell_written = sent[(i + 1) % kChains];
      fetched[i] = engine.download(values.subspan(i, 1), cell(i + 1), {sent[i], cell_written});
    }
    ASSERT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_SUCCESS);
    clReleaseEvent(gate);
    if (round != rounds / 10 && round != rounds) continue;
    for (const Event& event : fetched) event.wait();
    for (std::size_t i = 0; i < kChains; ++i) ASSERT_EQ(values[i], (i + round) % kChains);
    heap_bytes.push_back(strict::heap_bytes_in_use());
  }
  EXPECT_LT(heap_bytes.back(), heap_bytes.front() + kMiB);
  EXPECT_LE(strict::counters().peak_events, 4 * kChains);
}

}  // namespace
}  // namespace clferry::hostile
