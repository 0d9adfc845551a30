// Random programs against the host model, on whatever driver the run has.

#include <future>

#include "hostile_test.hpp"
#include "scenarios/random_copies.hpp"
#include "scenarios/random_stream.hpp"

namespace clferry::hostile {
namespace {

using Program = Outcome (*)(const Engine&, const Mixer&, const Trial&);

void expect_right(Program program, const Engine& engine, const Mixer& mixer, const Trial& trial) {
  try {
    EXPECT_EQ(program(engine, mixer, trial).error, "") << "seed " << trial.seed;
  } catch (const Mismatch& mismatch) {
    ADD_FAILURE() << "seed " << trial.seed << ": " << mismatch.what();
  }
}

void expect_right_for_seeds(Program program, const Options& options, std::uint64_t first_seed,
                            std::uint64_t seeds) {
  const Engine engine = Engine::open({}, options);
  const Mixer mixer(engine);
  for (std::uint64_t seed = first_seed; seed < first_seed + seeds; ++seed) {
    expect_right(program, engine, mixer, {seed, seed % 4 == 0 ? 2 * kMiB : 96 * kKiB});
  }
}

TEST(Properties, GraphsOfCopiesMatchTheModel) {
  expect_right_for_seeds(run_random_copies, always_staging({}), 0, 24);
  expect_right_for_seeds(run_random_copies, {}, 24, 8);
}

TEST(Properties, StreamsMatchTheModel) {
  expect_right_for_seeds(run_random_stream, always_staging({}), 0, 96);
}

TEST(Properties, OneQueueAndOneThreadMatchTheModel) {
  const Options narrow = always_staging({.queues = QueueMode::single, .threads = 1});
  expect_right_for_seeds(run_random_copies, narrow, 100, 8);
  expect_right_for_seeds(run_random_stream, narrow, 100, 16);
}

TEST(Properties, ManyThreadsWithLittlePinnedMemoryMatchTheModel) {
  const Options starved =
      always_staging({.threads = 6, .pinned_limit_bytes = kMiB, .log = LogLevel::error});
  expect_right_for_seeds(run_random_copies, starved, 200, 8);
  expect_right_for_seeds(run_random_stream, starved, 200, 16);
}

TEST(Properties, NoPinnedMemoryAtAllMatchesTheModel) {
  const Options unpinned = always_staging({.pinned_limit_bytes = 0, .log = LogLevel::error});
  expect_right_for_seeds(run_random_copies, unpinned, 700, 12);
  expect_right_for_seeds(run_random_stream, unpinned, 700, 8);
}

TEST(Properties, TheZeroCopyPathMatchesTheModelOnAnyDevice) {
  const Options in_place{.path = PathMode::zero_copy};
  expect_right_for_seeds(run_random_copies, in_place, 400, 8);
  expect_right_for_seeds(run_random_stream, in_place, 400, 16);
}

TEST(Properties, SeveralEnginesMatchTheModel) {
  if (select_device().queues == QueueMode::single) GTEST_SKIP() << "two engines have two queues";
  expect_right_for_seeds(run_random_copies_on_three_engines, {}, 500, 12);
}

TEST(Properties, WhatSurvivesCancellationMatchesTheModel) {
  const Engine engine = Engine::open();
  const Mixer mixer(engine);
  int cancelled_graphs = 0;
  for (std::uint64_t seed = 600; seed < 624; ++seed) {
    SCOPED_TRACE(seed);
    const Trial trial{seed, seed % 4 == 0 ? 2 * kMiB : 96 * kKiB, 40, true};
    const std::string error = run_random_copies(engine, mixer, trial).error;
    if (error.empty()) continue;
    EXPECT_THAT(error, HasSubstr("cancelled"));
    ++cancelled_graphs;
  }
  EXPECT_GT(cancelled_graphs, 0);
}

TEST(Properties, SixteenThreadsShareOneEngine) {
  const Engine engine = Engine::open();
  const Mixer mixer(engine);
  std::vector<std::future<void>> threads;
  for (std::uint64_t seed = 300; seed < 316; ++seed) {
    threads.push_back(std::async(std::launch::async, [&, seed] {
      const Trial trial{seed, seed % 4 == 0 ? kMiB : 64 * kKiB, 20};
      expect_right(run_random_copies, engine, mixer, trial);
      expect_right(run_random_stream, engine, mixer, trial);
    }));
  }
  for (auto& thread : threads) thread.get();
}

using Model = HostileTest;

TEST_F(Model, NoticesADriverThatDropsTransfers) {
  const Engine engine = Engine::open({}, {.path = PathMode::staged});
  const Mixer mixer(engine);
  for (const Program program : {run_random_copies, run_random_stream}) {
    strict::inject({.drop_from = 1});
    EXPECT_THROW(program(engine, mixer, {1, 64 * kKiB}), Mismatch);
  }
}

}  // namespace
}  // namespace clferry::hostile
