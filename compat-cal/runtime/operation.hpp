#pragma once

#include <clferry/event.hpp>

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

  explicit Operation(Event event) : event_(std::move(event)) {}

  [[nodiscard]] const Event& event() const { return event_; }

  /// As of the latest `poll` or `wait`.
  [[nodiscard]] State known_state() const { return state_; }

  State poll() noexcept;
  State wait() noexcept;

  /// What went wrong, once the operation has failed.
  [[nodiscard]] std::string failure() const;

 private:
  Event event_;
  std::atomic<State> state_ = State::pending;
};

using OperationPtr = std::shared_ptr<Operation>;

/// The first that is known to have failed, or null.
[[nodiscard]] const Operation* first_failed(const std::vector<OperationPtr>& operations);

/// Polls them.
[[nodiscard]] bool have_succeeded(const std::vector<OperationPtr>& operations);

}  // namespace clferry::cal
