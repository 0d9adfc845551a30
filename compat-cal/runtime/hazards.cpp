#include "hazards.hpp"

#include <utility>

namespace clferry::cal {
namespace {

bool is_pending(const OperationPtr& operation) {
  return operation && operation->known_state() == Operation::State::pending;
}

void add_pending(const std::vector<OperationPtr>& operations, WaitList& after) {
  for (const OperationPtr& operation : operations) {
    if (is_pending(operation)) after.add(operation->event());
  }
}

}  // namespace

Hazards::~Hazards() {
  for (const OperationPtr& operation : earlier_) operation->wait();
  for (const OperationPtr& operation : reads_) operation->wait();
  if (last_write_) last_write_->wait();
}

void Hazards::order(Access access, WaitList& after) const {
  const Operation::State written =
      last_write_ ? last_write_->known_state() : Operation::State::succeeded;
  if (written == Operation::State::failed && access == Access::overwrite) {
    add_pending(earlier_, after);
  } else if (written != Operation::State::succeeded) {
    after.add(last_write_->event());
  }
  if (access != Access::read) add_pending(reads_, after);
}

void Hazards::record(Access access, OperationPtr operation) {
  if (reads_.size() + earlier_.size() >= forget_at_size_) forget_ended();
  if (access == Access::read) {
    reads_.push_back(std::move(operation));
    return;
  }
  for (OperationPtr& read : reads_) {
    if (is_pending(read)) earlier_.push_back(std::move(read));
  }
  reads_.clear();
  if (is_pending(last_write_)) earlier_.push_back(std::move(last_write_));
  last_write_ = std::move(operation);
}

void Hazards::collect_pending(std::vector<OperationPtr>& operations) const {
  for (const std::vector<OperationPtr>* list : {&earlier_, &reads_}) {
    for (const OperationPtr& operation : *list) {
      if (is_pending(operation)) operations.push_back(operation);
    }
  }
  if (is_pending(last_write_)) operations.push_back(last_write_);
}

void Hazards::forget_ended() {
  const auto has_ended = [](const OperationPtr& operation) { return !is_pending(operation); };
  std::erase_if(reads_, has_ended);
  std::erase_if(earlier_, has_ended);
  // Doubling keeps the cost of an operation constant however many are in flight.
  forget_at_size_ = 2 * (reads_.size() + earlier_.size()) + 1;
}

}  // namespace clferry::cal
