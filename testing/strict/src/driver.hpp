#pragma once

#include <CL/cl_icd.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "strict/control.hpp"

namespace clferry::strict {

using Clock = std::chrono::steady_clock;

/// Thrown inside the layer to make the call in progress return `status`.
struct Refusal {
  cl_int status;
};

inline void require(bool condition, cl_int status) {
  if (!condition) throw Refusal{status};
}

inline void require_success(cl_int status) { require(status == CL_SUCCESS, status); }

/// State that every part of the layer shares. One mutex guards it and all the layer's objects, and
/// code in the layer holds that mutex unless it says otherwise.
struct Driver {
  Driver();

  /// Records a violation and prints it.
  void report(Rule rule, const std::string& message);

  /// Counts the call in progress, and refuses it if it is the one to fail.
  void count_call();
  /// Counts a command that `call` enqueued and that starts now. True if it is the one to fail.
  bool count_command(std::string_view call);
  /// Counts a transfer that starts now. True if it is to be dropped.
  bool count_transfer(std::string_view call);

  /// The next number of the seeded sequence, below `bound`.
  std::uint64_t random_below(std::uint64_t bound);
  /// A moment slightly ahead, for something that is to happen late.
  Clock::time_point late();

  /// Both give up the mutex while they sleep.
  void sleep(std::condition_variable& signal);
  void sleep_until(std::condition_variable& signal, Clock::time_point deadline);

  std::mutex mutex;
  /// The driver underneath.
  const cl_icd_dispatch* real = nullptr;
  Settings settings;
  Counters counters;
  /// Its numbers count down.
  Fault fault;
  std::string injected;
  std::vector<Violation> violations;
  std::uint64_t random_state = 0;
  bool shut_down = false;
  bool forked = false;
};

/// Never destroyed, because the layer's threads and the program's may outlive `main`.
Driver& driver();

/// The name of the OpenCL function that this thread is in.
inline thread_local const char* current_call = "";

/// Gives up the driver's mutex for a scope.
class Unlocked {
 public:
  Unlocked() { driver().mutex.unlock(); }
  ~Unlocked() { driver().mutex.lock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
};

/// Writes one line to standard error.
void print(const std::string& message);

}  // namespace clferry::strict
