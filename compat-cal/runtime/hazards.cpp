#include "hazards.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

namespace clferry::cal {
namespace {

bool is_pending(const OperationPtr& operation) {
  return operation->known_state() == Operation::State::pending;
}

void add_pending(const std::vector<OperationPtr>& operations, Dependencies& after) {
  for (const OperationPtr& operation : operations) {
    if (is_pending(operation)) after.push_back(operation);
  }
}

void move_pending(std::vector<OperationPtr>& from, std::vector<OperationPtr>& to) {
  for (OperationPtr& operation : from) {
    if (is_pending(operation)) to.push_back(std::move(operation));
  }
  from.clear();
}

/// Several rows may be staged, and two copy threads must not write the same bytes at once.
bool commute(const CopyFootprint& one, const CopyFootprint& other) {
  return one.end_bytes <= other.begin_bytes || other.end_bytes <= one.begin_bytes ||
         (one == other && one.source_version != 0 && one.rows == 1);
}

}  // namespace

Hazards::~Hazards() {
  for (const std::vector<OperationPtr>* list : {&earlier_, &reads_, &writes_}) {
    for (const OperationPtr& operation : *list) operation->wait();
  }
}

void Hazards::order(Access access, Dependencies& after) const {
  bool repairs = false;
  for (const OperationPtr& write : writes_) {
    const Operation::State state = write->known_state();
    if (state == Operation::State::failed && access == Access::overwrite) {
      repairs = true;
    } else if (state != Operation::State::succeeded) {
      after.push_back(write);
    }
  }
  if (repairs) add_pending(earlier_, after);
  if (access != Access::read) add_pending(reads_, after);
}

void Hazards::record(Access access, OperationPtr operation) {
  end_copy_run();
  forget_ended();
  if (access == Access::read) {
    reads_.push_back(std::move(operation));
    return;
  }
  move_pending(reads_, earlier_);
  move_pending(writes_, earlier_);
  writes_.push_back(std::move(operation));
}

void Hazards::order_copy(Access access, const CopyFootprint& copy, Dependencies& after) {
  // A copy that follows a failure may be meant to repair the memory, so it starts a new run.
  if (run_ && (!commute(run_->all, copy) || Operation::failure_count() != run_->failure_count))
    end_copy_run();
  if (!run_) return order(access, after);
  after.insert(after.end(), run_->after.begin(), run_->after.end());
}

void Hazards::record_copy(Access access, const CopyFootprint& copy, OperationPtr operation) {
  if (!run_) {
    CopyRun run{.all = copy, .failure_count = Operation::failure_count()};
    order(access, run.after);
    record(access, std::move(operation));
    run_ = std::move(run);
    return;
  }
  if (run_->all != copy) {
    run_->all = {std::min(run_->all.begin_bytes, copy.begin_bytes),
                 std::max(run_->all.end_bytes, copy.end_bytes)};
  }
  forget_ended();
  writes_.push_back(std::move(operation));
}

void Hazards::record_revocable_write(OperationPtr operation) {
  end_copy_run();
  forget_ended();
  writes_.push_back(std::move(operation));
}

void Hazards::collect_pending(std::vector<OperationPtr>& operations) const {
  for (const std::vector<OperationPtr>* list : {&earlier_, &reads_, &writes_})
    std::ranges::copy_if(*list, std::back_inserter(operations), is_pending);
}

void Hazards::forget_ended() {
  const auto size = [this] { return reads_.size() + earlier_.size() + writes_.size(); };
  if (size() < forget_at_size_) return;
  std::erase_if(reads_, std::not_fn(is_pending));
  std::erase_if(earlier_, std::not_fn(is_pending));
  std::erase_if(writes_, [](const OperationPtr& write) {
    return write->known_state() == Operation::State::succeeded;
  });
  // Doubling keeps the cost of an operation constant however many are in flight.
  forget_at_size_ = 2 * size() + 1;
}

}  // namespace clferry::cal
