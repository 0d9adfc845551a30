#pragma once

#include "exports.hpp"
#include "kernel_timing.hpp"
#include "operation.hpp"

#include <chrono>
#include <deque>
#include <memory>
#include <vector>

namespace clferry::cal {

/// What a CALcounter stands for.
class Counter {
 public:
  explicit Counter(CALuint type);

  void begin();
  void end();

  /// Whether launches should be timed and given to `add`.
  [[nodiscard]] bool wants_timings() const {
    return state_ == State::running && type_ == CAL_COUNTER_IDLE;
  }
  void add(OperationPtr kernel, std::shared_ptr<const KernelTiming> timing);

  /// The kernels to wait for before `result`. Both throw a `Refusal` if there can be no result.
  [[nodiscard]] std::vector<OperationPtr> pending() const;
  [[nodiscard]] CALfloat result();

 private:
  using Clock = std::chrono::steady_clock;
  enum class State { unused, running, ended };

  struct Watched {
    OperationPtr kernel;
    std::shared_ptr<const KernelTiming> timing;
  };

  void check_readable() const;
  void sum_ended_kernels();

  CALuint type_;
  State state_ = State::unused;
  Clock::time_point begun_;
  Clock::time_point ended_;
  std::chrono::nanoseconds busy_{};
  bool lost_a_kernel_ = false;
  std::deque<Watched> watched_;
};

}  // namespace clferry::cal
