#include "operation.hpp"

#include <algorithm>
#include <exception>

namespace clferry::cal {

Operation::State Operation::poll() noexcept {
  try {
    if (state_ == State::pending && !event_.ready()) return State::pending;
  } catch (const std::exception&) {
    return fail();
  }
  return wait();
}

Operation::State Operation::wait() noexcept {
  if (state_ != State::pending) return state_;
  try {
    event().wait();
    return state_ = State::succeeded;
  } catch (const std::exception&) {
    return fail();
  }
}

Operation::State Operation::fail() noexcept {
  ++failure_count_;
  return state_ = State::failed;
}

std::string Operation::failure() const {
  try {
    event_.wait();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "the driver could not say how the command ended";
}

WaitList wait_list(const Dependencies& dependencies) {
  WaitList list;
  for (const OperationPtr& operation : dependencies) {
    if (operation->known_state() != Operation::State::succeeded) list.add(operation->event());
  }
  return list;
}

const Operation* first_failed(const std::vector<OperationPtr>& operations) {
  const auto found =
      std::ranges::find(operations, Operation::State::failed, &Operation::known_state);
  return found != operations.end() ? found->get() : nullptr;
}

bool have_succeeded(const std::vector<OperationPtr>& operations) {
  return std::ranges::all_of(operations, [](const OperationPtr& operation) {
    return operation->poll() == Operation::State::succeeded;
  });
}

}  // namespace clferry::cal
