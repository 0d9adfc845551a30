// The CAL layer against the host model, and under every fault.

#include "scenarios/random_cal.hpp"
#include "sweep.hpp"

namespace clferry::hostile {
namespace {

TEST(CalProperties, RandomCallsMatchTheModel) {
  const CalSession session;
  for (std::uint64_t seed = 0; seed < 32; ++seed) {
    try {
      const Trial trial{seed, seed % 4 == 0 ? 2 * kMiB : 256 * kKiB};
      EXPECT_EQ(run_random_cal(session, trial).error, "") << "seed " << seed;
    } catch (const Mismatch& mismatch) {
      ADD_FAILURE() << "seed " << seed << ": " << mismatch.what();
    }
  }
}

class CalSweep : public FaultSweep {
 protected:
  // The first program of this length, from `seed` on, that launches a kernel.
  static Trial trial_with_a_launch(std::uint64_t seed, int steps) {
    const CalSession session;
    for (Trial trial{seed, 96 * kKiB, steps};; ++trial.seed) {
      strict::reset_counters();
      EXPECT_EQ(run_random_cal(session, trial).error, "");
      if (strict::counters().kernels != 0 || HasFailure()) return trial;
    }
  }
};

TEST_F(CalSweep, CopiesAndLaunches) {
  const Trial trial = trial_with_a_launch(100 * static_cast<int>(strict::settings().model), 16);
  const CalSession session;
  sweep([&] { return run_random_cal(session, trial); }, Caches::shared);
}

// Every run builds the kernel anew, which is too slow to repeat in each model.
using CalLife = CalSweep;

TEST_F(CalLife, FromInitToShutdownUnderEveryFault) {
  const Trial trial = trial_with_a_launch(0, 1);
  sweep([&] { return run_random_cal(CalSession(), trial); });
}

}  // namespace
}  // namespace clferry::hostile
