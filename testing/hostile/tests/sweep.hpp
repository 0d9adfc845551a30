#pragma once

#include <functional>

#include "hostile_test.hpp"

namespace clferry::hostile {

/// Breaks a program at every point in turn.
class FaultSweep : public HostileTest {
 protected:
  /// Whether a program leaves objects in the caches of something that outlives it. Leaks then show
  /// only at the end of the test.
  enum class Caches { none, shared };

  /// Runs `program` with its Nth call failing, then its Nth command, for every N that it reaches.
  /// Each run must give the right bytes or an error, break no rule and leave nothing behind.
  static void sweep(const std::function<Outcome()>& program, Caches caches = Caches::none) {
    // Drivers differ in this, and so do the models' sweeps.
    set(&Settings::run_after_failure, static_cast<int>(strict::settings().model) % 2 == 1);
    sweep_one_kind(&strict::Fault::call, program, caches);
    sweep_one_kind(&strict::Fault::command, program, caches);
  }

 private:
  static void sweep_one_kind(std::uint64_t strict::Fault::*kind,
                             const std::function<Outcome()>& program, Caches caches) {
    const std::vector<std::string> alive_before = strict::live_objects();
    for (std::uint64_t n = 1; !HasFailure(); ++n) {
      strict::Fault fault;
      fault.*kind = n;
      strict::inject(fault);
      Outcome outcome;
      std::string mismatch;
      try {
        outcome = program();
      } catch (const Mismatch& wrong) {
        mismatch = wrong.what();
      } catch (const std::runtime_error& reported) {
        outcome.error = reported.what();
      }
      strict::wait_until_idle();
      const std::string broken = strict::injected();
      strict::inject({});

      SCOPED_TRACE("fault " + std::to_string(n) + ", " + broken + "; error: " + outcome.error);
      EXPECT_EQ(mismatch, "");
      for (const auto& violation : strict::take_violations()) ADD_FAILURE() << violation.message;
      if (caches == Caches::none) {
        EXPECT_EQ(strict::live_objects(), alive_before);
      }
      if (!broken.empty()) continue;
      EXPECT_GT(n, 1U) << "the sweep injected no fault";
      EXPECT_EQ(outcome.error, "") << "nothing was broken";
      EXPECT_GT(outcome.checked_bytes, 0U);
      return;
    }
  }
};

}  // namespace clferry::hostile
