#pragma once

#include <clferry/wait_list.hpp>

#include <boost/container/small_vector.hpp>

#include <atomic>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace clferry::cal {

/// One piece of the engine's work, which remembers how it ended so that asking again costs no call
/// to the driver. Thread-safe.
class Operation {
 public:
  enum class State { pending, succeeded, failed };

  Operation() = default;
  explicit Operation(Event event) : event_(std::move(event)) {}
  Operation(const Operation&) = delete;
  virtual ~Operation() = default;

  /// For one that was made with no event, before another thread can ask for it.
  void set_event(Event event) { event_ = std::move(event); }
  [[nodiscard]] virtual const Event& event() { return event_; }

  /// As of the latest `poll` or `wait`.
  [[nodiscard]] State known_state() const { return state_; }

  virtual State poll() noexcept;
  State wait() noexcept;

  /// What went wrong, once the operation has failed.
  [[nodiscard]] std::string failure() const;

  /// How many operations of the process have been seen to fail.
  [[nodiscard]] static unsigned failure_count() { return failure_count_; }

  /// Of a kernel that has reached the driver, its in-order queue; otherwise null.
  std::atomic<cl_command_queue> queue = nullptr;

 protected:
  void set_state(State state) { state_ = state; }

 private:
  State fail() noexcept;

  static inline std::atomic<unsigned> failure_count_ = 0;
  Event event_;
  std::atomic<State> state_ = State::pending;
};

using OperationPtr = std::shared_ptr<Operation>;

/// What must have succeeded before an operation starts.
using Dependencies = boost::container::small_vector<OperationPtr, 4>;

[[nodiscard]] WaitList wait_list(const Dependencies& dependencies);

/// The first that is known to have failed, or null.
[[nodiscard]] const Operation* first_failed(const std::vector<OperationPtr>& operations);

/// Polls them.
[[nodiscard]] bool have_succeeded(const std::vector<OperationPtr>& operations);

}  // namespace clferry::cal
